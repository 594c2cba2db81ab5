"""Laying out the timeline: where its marks and bars go, in percent of its width."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

from rackweave.domain.reservations.timeline import TimelineEntry, TimelineEntryKind
from rackweave.domain.reservations.windows import MaintenanceWindow

_NARROWEST_BAR = 0.5
_NARROWEST_BAR_WITH_TEXT = 7.0


class Span(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"

    @property
    def length(self) -> timedelta:
        return timedelta(days={"day": 1, "week": 7, "month": 31}[self])


@dataclass(frozen=True)
class Column:
    """An hour of a day's timeline, or a day of a longer one."""

    left: float
    width: float
    label: str | None
    is_shaded: bool
    """Whether it is at night or on a weekend."""


@dataclass(frozen=True)
class Bar:
    entry: TimelineEntry
    lane: int
    """Bars that overlap are drawn one below the other."""
    left: float
    right: float
    text_left: float
    text_right: float


@dataclass(frozen=True)
class Period:
    """Whole days in the reader's zone. A day on which the clocks change is shorter or longer."""

    first_day: date
    span: Span
    zone: tzinfo

    @property
    def last_day(self) -> date:
        return self.first_day + self.span.length - timedelta(days=1)

    @cached_property
    def since(self) -> datetime:
        return self._start_of(self.first_day)

    @cached_property
    def until(self) -> datetime:
        return self._start_of(self.first_day + self.span.length)

    def position(self, moment: datetime) -> float:
        share = (moment - self.since) / (self.until - self.since)
        return round(100 * min(max(share, 0), 1), 3)

    @cached_property
    def columns(self) -> list[Column]:
        if self.span is Span.DAY:
            hours = range((self.until - self.since) // timedelta(hours=1))
            starts = [self.since + timedelta(hours=hour) for hour in hours]
        else:
            days = range(self.span.length.days)
            starts = [self._start_of(self.first_day + timedelta(days=day)) for day in days]
        return [self._column(*edges) for edges in pairwise([*starts, self.until])]

    def bars(self, entries: Iterable[TimelineEntry]) -> list[Bar]:
        """Lay out one row. The bars are in order of time, which is the order for the keyboard."""
        shown = (each for each in entries if (each.ends_at or self.until) > self.since)
        lanes: list[list[TimelineEntry]] = []
        for entry in sorted(shown, key=lambda each: each.starts_at):
            free = (lane for lane in lanes if (lane[-1].ends_at or self.until) <= entry.starts_at)
            if lane := next(free, None):
                lane.append(entry)
            else:
                lanes.append([entry])
        bars = [bar for number, lane in enumerate(lanes) for bar in self._lane(number, lane)]
        return sorted(bars, key=lambda bar: bar.entry.starts_at)

    def _lane(self, number: int, entries: list[TimelineEntry]) -> Iterator[Bar]:
        lefts = [min(self.position(each.starts_at), 100 - _NARROWEST_BAR) for each in entries]
        for entry, left, next_left in zip(entries, lefts, [*lefts[1:], 100], strict=True):
            right = max(self.position(entry.ends_at or self.until), left + _NARROWEST_BAR)
            # A short bar's text goes after it, if there is more room there.
            if right - left < min(_NARROWEST_BAR_WITH_TEXT, next_left - right):
                yield Bar(entry, number, left, right, right, next_left)
            else:
                yield Bar(entry, number, left, right, left, right)

    def _start_of(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.zone).astimezone(UTC)

    def _column(self, start: datetime, end: datetime) -> Column:
        local, left = start.astimezone(self.zone), self.position(start)
        is_shaded = local.weekday() >= 5
        if self.span is Span.DAY:
            label = None if local.hour % 3 else f"{local:%R}"
            is_shaded = not 6 <= local.hour < 18
        elif self.span is Span.WEEK:
            label = f"{local:%a} {local.day}"
        else:
            label = None if local.weekday() else f"{local.day} {local:%b}"
        return Column(left, round(self.position(end) - left, 3), label, is_shaded)


def chassis_entries(windows: Iterable[MaintenanceWindow]) -> dict[str, list[TimelineEntry]]:
    """The windows of each chassis. One that holds only devices is in no host's row."""
    found: dict[str, list[TimelineEntry]] = {}
    for window in windows:
        if window.switch:
            entry = TimelineEntry(
                kind=TimelineEntryKind.MAINTENANCE,
                starts_at=window.starts_at,
                ends_at=window.ends_at,
                id=window.id,
                name=window.note,
            )
            found.setdefault(window.switch, []).append(entry)
    return found
