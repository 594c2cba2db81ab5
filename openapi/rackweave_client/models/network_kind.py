from typing import Literal, cast

NetworkKind = Literal["rdma", "tcp"]


def check_network_kind(value: str) -> NetworkKind:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(NetworkKind, value)
