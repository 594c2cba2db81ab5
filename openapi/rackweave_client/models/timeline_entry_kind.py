from typing import Literal, cast

TimelineEntryKind = Literal["lease", "maintenance", "reservation"]


def check_timeline_entry_kind(value: str) -> TimelineEntryKind:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(TimelineEntryKind, value)
