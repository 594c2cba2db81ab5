"""Points in time: RFC 3339 in the API, and `tue 9am` for people.

A text that people would read in different ways is refused, with a ValueError that says how to write
each reading. The libraries for this job pick one reading instead, which is why none is used.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone

from rackweave.domain.common import durations, time_words, zones
from rackweave.domain.common.time_words import EXAMPLES, MONTHS, WEEKDAYS, Parts
from rackweave.domain.common.zones import Zone

LONGEST_TEXT = 100
_YEARS = range(1970, 3000)
_DAY = timedelta(days=1)


def parse(
    text: str, now: datetime, zone: Zone, *, past: bool = False, whole_day: bool = False
) -> datetime:
    """Read a typed time, and return it in UTC.

    `tue`, `9am` and `2h` look ahead from `now`, or back from it if `past` is set. A day with no
    time means its start, or its last moment if `whole_day` is set.
    """
    return _Reader(now, zone, past=past, whole_day=whole_day).read(text)


def parse_period(start: str, end: str, now: datetime, zone: Zone) -> tuple[datetime, datetime]:
    """Read a start and an end. An end like `12:00` or `3h` counts from the start, in its zone."""
    first = _Reader(now, zone)
    starts_at = first.read(start)
    ends_at = _Reader(now, first.zone, start=starts_at).read(end)
    if ends_at <= starts_at:
        raise ValueError(
            f"the end, {show(ends_at, zone)}, is not after the start, {show(starts_at, zone)}"
        )
    return starts_at, ends_at


def show(moment: datetime, zone: Zone) -> str:
    """Write a time as `parse` reads it, such as `Tue 5 Jan 2027 09:00 CET`."""
    local = moment.astimezone(zone)
    clock = f"{local:%T}".removesuffix(":00")
    return f"{_show_day(local)} {clock} {local:%Z}"


def localize(message: str, zone: Zone) -> str:
    """Rewrite the times in a message of the server's, which does not know the reader's zone."""

    def local(found: re.Match[str]) -> str:
        try:
            return show(datetime.fromisoformat(f"{found[1]}Z"), zone)
        except (ValueError, OverflowError):
            return found[0]

    return re.sub(r"\b(\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)?) UTC\b", local, message)


def _show_day(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()][:3]} {day.day} {MONTHS[day.month - 1][:3]} {day.year}".title()


def _either(*readings: str) -> str:
    return "write " + " or ".join(f"`{reading}`" for reading in readings)


def _tidy(text: str) -> str:
    """Undo what mail, calendars and word processors do to spaces, dashes and quotes."""
    text = re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text))
    text = re.sub("[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]", "", text)
    return " ".join(re.sub("[\"'`\u2018\u2019\u201c\u201d\u00b7\u22c5]", " ", text).lower().split())


class _Reader:
    """Reads one text. Afterwards, `zone` is the zone that the text was in."""

    def __init__(
        self,
        now: datetime,
        zone: Zone,
        *,
        past: bool = False,
        whole_day: bool = False,
        start: datetime | None = None,
    ) -> None:
        self.whole_day = whole_day
        # A lease is in whole seconds, so it could not end at 12:00 if it began within a second.
        self.now = (now if past else now.replace(microsecond=0)).astimezone(UTC)
        self.zone = zone
        self.is_end = start is not None
        self.origin = start or self.now  # What `9am`, `tue` and `2h` count from.
        self.direction = -1 if past else 1

    def read(self, text: str) -> datetime:
        if len(text) > LONGEST_TEXT:
            raise ValueError(f"a time has at most {LONGEST_TEXT} characters; {EXAMPLES}")
        own_zone = self.zone
        try:
            tidy = _tidy(text)
            moment = self._relative(tidy) or self._iso(tidy) or self._words(time_words.split(tidy))
            year = moment.astimezone(own_zone).year
            # A report may ask for everything up to 9999. In a plan, such a year is a slip.
            if self.direction > 0 and year not in _YEARS:
                raise OverflowError
        except OverflowError:
            raise ValueError(f"{text!r}: the year must be {_YEARS[0]} to {_YEARS[-1]}") from None
        except ValueError as error:
            raise ValueError(f"{text!r}: {error}") from None
        return moment

    def _relative(self, text: str) -> datetime | None:
        if text == "now":
            return self.now
        length = text.removeprefix("in ").removesuffix(" ago")
        try:
            seconds = durations.parse(re.sub(r"^an? ", "1 ", length))
        except ValueError:
            return None
        if not seconds:
            return None
        if text.endswith(" ago"):
            return self.now - timedelta(seconds=seconds)
        if text.startswith("in "):
            return self.now + timedelta(seconds=seconds)
        return self.origin + self.direction * timedelta(seconds=seconds)

    def _iso(self, text: str) -> datetime | None:
        # Python would also read the period `2027-01-05 09:00-12:00`, as a time with an offset.
        if not re.fullmatch(r"[\dw-]+(t\S+| \d\d:\d\d:\d\d\S*)|\d{8}", text):
            return None
        try:
            moment = datetime.fromisoformat(text.upper())
        except ValueError:
            return None
        if moment.tzinfo is None:
            return self._only_reading(moment, None)
        self.zone = moment.tzinfo
        return moment.astimezone(UTC)

    def _words(self, parts: Parts) -> datetime:
        abbreviation = self._choose_zone(parts)
        day = self._day(parts)
        clock = datetime.combine(day, time()) + (parts.clock or timedelta())
        if (parts.midnight and parts.has_day) or (parts.clock is None and self.is_end):
            ends = _either(f"{_show_day(day)} 00:00", f"{_show_day(day)} 24:00")
            raise ValueError(f"this could be the start of that day or its end; {ends}")
        if self.is_end and parts.may_be_evening and not parts.has_day:
            self._refuse_if_evening_is_sooner(clock)
        if parts.clock is None and self.whole_day:
            return zones.readings(datetime.combine(day, time.max), self.zone)[-1]
        if parts.clock is None:
            return zones.readings(clock, self.zone)[-1 if self._is_skipped(clock) else 0]
        return self._only_reading(clock, abbreviation)

    def _refuse_if_evening_is_sooner(self, morning: datetime) -> None:
        """After a start of 6pm, an end of 8:00 may well mean that same evening."""
        if zones.readings(morning - _DAY / 2, self.zone)[-1] > self.origin:
            readings = _either(*(f"{morning.hour}:{morning:%M}{half}" for half in ("pm", "am")))
            raise ValueError(f"this could be that evening or the next morning; {readings}")

    def _choose_zone(self, parts: Parts) -> str | None:
        """Switch to the zone that the text names. Returns its abbreviation, if it gave one."""
        name = (parts.zone or "").upper()
        year = parts.year if parts.year and parts.year in _YEARS else self.now.year
        if parts.offset is not None:
            self.zone = timezone(parts.offset)
        elif name and zones.uses(self.zone, name, year):
            return name  # To people in Chicago, CST has one meaning.
        elif name in ("UTC", "GMT", "Z"):
            self.zone = UTC
        elif "/" in name and (zone := zones.named(name)):
            self.zone = zone
        elif name:
            meanings = zones.abbreviated(name, year)
            if not meanings:
                raise ValueError(
                    f"{parts.zone!r} is no day, month or time zone; {EXAMPLES}, "
                    "and a zone like `Europe/Berlin` or `UTC`"
                )
            if len(meanings) > 1:
                places = _either(*(zone.key for zone in meanings))
                raise ValueError(f"{name} is the name of several time zones; {places}")
            self.zone = meanings[0]
            return name
        return None

    def _day(self, parts: Parts) -> date:
        today = self.origin.astimezone(self.zone).date()
        if parts.month_and_day:
            day = self._date(parts.year, *parts.month_and_day, today)
        elif parts.days_from_today is not None:
            day = self.now.astimezone(self.zone).date() + parts.days_from_today * _DAY
        elif parts.weekday is not None:
            return self._weekday(parts, parts.weekday, today)
        else:
            days = (today + self.direction * step * _DAY for step in range(3))
            return next(day for day in days if self._is_to_come(day, parts))
        if parts.weekday not in (None, day.weekday()):
            assert parts.weekday is not None
            nearest = day + ((parts.weekday - day.weekday() + 3) % 7 - 3) * _DAY
            raise ValueError(
                f"that date is a {WEEKDAYS[day.weekday()].title()}; "
                + _either(_show_day(day), _show_day(nearest))
            )
        return day

    def _is_to_come(self, day: date, parts: Parts) -> bool:
        """Whether the time on that day lies beyond the origin, in the direction of the search."""
        clock = datetime.combine(day, time()) + (parts.clock or timedelta())
        readings = zones.readings(clock, self.zone)
        return readings[-1] > self.origin if self.direction > 0 else readings[0] <= self.origin

    def _date(self, year: int | None, month: int, day: int, today: date) -> date:
        years = (
            [year] if year is not None else [today.year + self.direction * n for n in (-1, 0, 1)]
        )
        days = []
        for each in years:
            with suppress(ValueError):
                days.append(date(each, month, day))
        if year is None:
            # A day that has only just gone by is more likely a slip than a plan for next year.
            days = [each for each in days if (each - today).days * self.direction >= -14]
            if len(days) > 1 and (days[0] - today).days * self.direction < 0:
                raise ValueError(f"the year is not clear; {_either(*map(_show_day, days[:2]))}")
        if not days:
            raise ValueError("there is no such date")
        return days[0]

    def _weekday(self, parts: Parts, weekday: int, today: date) -> date:
        direction = {"next": 1, "last": -1}.get(parts.which or "", self.direction)
        days = (weekday - today.weekday()) * direction % 7
        nearest = today + direction * days * _DAY
        further = nearest + direction * 7 * _DAY
        if parts.which in ("next", "last"):
            if days == 0:
                return further
            # People agree if that day is in another week, whichever day their weeks begin on.
            is_clear = days > 2 and all(
                (today + shift).isocalendar().week != (nearest + shift).isocalendar().week
                for shift in (timedelta(), _DAY)
            )
        elif days == 0 and not parts.which:
            if not self._is_to_come(today, parts) and parts.clock is not None and not self.is_end:
                return further
            is_clear = self.is_end and self._is_to_come(today, parts)
        else:
            is_clear = True
        if not is_clear:
            readings = _either(_show_day(nearest), _show_day(further))
            raise ValueError(
                f"this could be either of two {WEEKDAYS[weekday].title()}s; {readings}"
            )
        return nearest

    def _is_skipped(self, clock: datetime) -> bool:
        first = zones.readings(clock, self.zone)[0]
        return first.astimezone(self.zone).replace(tzinfo=None) != clock

    def _only_reading(self, clock: datetime, abbreviation: str | None) -> datetime:
        readings = zones.readings(clock, self.zone)
        if self._is_skipped(clock):
            around = _either(*(show(each, self.zone) for each in readings))
            raise ValueError(f"the clocks go forward then, and skip {clock:%R}; {around}")
        named = [r for r in readings if abbreviation in (None, r.astimezone(self.zone).tzname())]
        if not named:
            actual = readings[0].astimezone(self.zone)
            raise ValueError(
                f"the clocks there are on {actual:%Z} that day, not {abbreviation}; "
                f"{_either(show(actual, self.zone))}, or give the time in UTC"
            )
        if len(named) > 1:
            offsets = (f"{_show_day(clock)} {each.astimezone(self.zone):%R %z}" for each in named)
            raise ValueError(
                f"the clocks go back then, so {clock:%R} comes twice; {_either(*offsets)}"
            )
        return named[0]
