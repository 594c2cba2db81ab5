from typing import Literal, cast

Role = Literal["admin", "agent", "member", "viewer"]


def check_role(value: str) -> Role:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Role, value)
