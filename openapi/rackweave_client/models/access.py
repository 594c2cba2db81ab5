from typing import Literal, cast

Access = Literal["read_only", "read_write"]


def check_access(value: str) -> Access:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Access, value)
