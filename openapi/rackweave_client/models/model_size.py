from typing import Literal, cast

ModelSize = Literal["1b", "3b", "8b"]


def check_model_size(value: str) -> ModelSize:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(ModelSize, value)
