from typing import Literal, cast

SearchKind = Literal[
    "composition",
    "device",
    "fabric",
    "host",
    "job",
    "notification_route",
    "profile",
    "project",
    "sweep",
    "switch",
    "token",
    "user",
    "volume",
]


def check_search_kind(value: str) -> SearchKind:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(SearchKind, value)
