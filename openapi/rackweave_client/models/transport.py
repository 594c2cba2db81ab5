from typing import Literal, cast

Transport = Literal["rdma", "tcp"]


def check_transport(value: str) -> Transport:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Transport, value)
