from typing import Literal, cast

MappedRole = Literal["admin", "lead", "member"]


def check_mapped_role(value: str) -> MappedRole:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(MappedRole, value)
