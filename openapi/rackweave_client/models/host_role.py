from typing import Literal, cast

HostRole = Literal["compute", "storage"]


def check_host_role(value: str) -> HostRole:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(HostRole, value)
