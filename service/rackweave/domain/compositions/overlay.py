"""Lays the values that someone typed over the `devices` of a profile or a composition.

The CLI and the console both use it. It works on plain dictionaries, so that the CLI can start
without loading pydantic.
"""

from collections.abc import Mapping, Sequence
from typing import Any

Line = dict[str, Any]
"""The fields of a `DeviceRequest`."""

_HOW_MUCH = ("count", "total_gib")


class SeveralWays(ValueError):
    """The request has lines with different conditions for the kind that is to change."""

    def __init__(self, kind: str) -> None:
        self.kind = kind


class NoAmount(ValueError):
    """Conditions were given for a kind, but nothing says how many of it are wanted."""

    def __init__(self, kind: str) -> None:
        self.kind = kind


def overlaid(
    request: Sequence[Line], changes: Mapping[str, Line], kinds_by_id: Mapping[str, str]
) -> list[Line]:
    """The request's lines, with one line in place of those of each kind in `changes`.

    That line keeps the earlier count and conditions, unless the change has its own. None removes a
    condition, an empty value removes a label, and a count of 0 removes the kind. A device that the
    request names is counted with its kind if `kinds_by_id` has it, and otherwise stays named.
    """
    lines = [_without_none(line) for line in request]
    for kind, change in changes.items():
        old = of_kind(kind, lines, kinds_by_id)
        place = lines.index(old[0]) if old else len(lines)
        lines = [line for line in lines if line not in old]
        is_removed = change.keys() & _HOW_MUCH and not any(map(change.get, _HOW_MUCH))
        if not is_removed:
            lines.insert(place, _changed(kind, as_one(kind, old), change))
    return lines


def of_kind(kind: str, lines: Sequence[Line], kinds_by_id: Mapping[str, str]) -> list[Line]:
    return [
        line
        for line in lines
        if (line.get("kind") or kinds_by_id.get(line.get("device", ""))) == kind
    ]


def count_of(lines: Sequence[Line]) -> int:
    return sum(1 if line.get("device") else line.get("count") or 0 for line in lines)


def as_one(kind: str, lines: Sequence[Line]) -> Line:
    """One line that asks for as many devices as these lines of one kind do together."""
    conditions = [_without_none(line | {"count": None}) for line in lines if line.get("kind")]
    if any(each != conditions[0] for each in conditions):
        raise SeveralWays(kind)
    return {"kind": kind, **(conditions[0] if conditions else {}), "count": count_of(lines) or None}


def _changed(kind: str, earlier: Line, change: Line) -> Line:
    if change.keys() & _HOW_MUCH:  # A count replaces an amount, and the reverse.
        earlier = earlier | dict.fromkeys(_HOW_MUCH)
    labels = earlier.get("labels", {}) | change.get("labels", {})
    line = earlier | change | {"labels": {k: v for k, v in labels.items() if v} or None}
    if not any(map(line.get, _HOW_MUCH)):
        raise NoAmount(kind)
    return _without_none(line)


def _without_none(line: Line) -> Line:
    return {name: value for name, value in line.items() if value is not None}
