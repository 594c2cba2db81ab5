from typing import Literal, cast

Constraint = Literal[
    "free_devices",
    "free_hosts",
    "gpu_model",
    "host_limit",
    "p2p",
    "reach",
    "same_chassis",
    "same_socket",
]


def check_constraint(value: str) -> Constraint:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Constraint, value)
