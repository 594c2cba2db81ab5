from typing import Literal, cast

Backend = Literal["gloo", "nccl"]


def check_backend(value: str) -> Backend:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Backend, value)
