from typing import Literal, cast

Strategy = Literal["parameter_server_cpu", "parameter_server_gpu", "replicated", "sharded"]


def check_strategy(value: str) -> Strategy:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Strategy, value)
