from typing import Literal, cast

Severity = Literal["critical", "notice", "warning"]


def check_severity(value: str) -> Severity:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Severity, value)
