from typing import Literal, cast

WorkKind = Literal["attachment", "benchmark", "composition", "drive", "job", "sweep", "volume"]


def check_work_kind(value: str) -> WorkKind:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(WorkKind, value)
