from typing import Literal, cast

ProjectRole = Literal["lead", "member"]


def check_project_role(value: str) -> ProjectRole:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(ProjectRole, value)
