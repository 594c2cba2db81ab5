"""Splitting a typed time, such as `Tue, 5 Jan at 9am CET`, into its parts. They may come in any
order. `times` decides which moment the parts mean.
"""

import re
from dataclasses import dataclass
from datetime import timedelta

# Not from `calendar`, whose names follow the locale.
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
EXAMPLES = "write it like `tue 9am`, `tomorrow 14:30`, `5 Jan 09:00`, `2027-01-05 09:00` or `in 2h`"
_DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}


def _any_prefix(names: tuple[str, ...]) -> str:
    return "|".join(name[:length] for name in names for length in range(len(name), 2, -1))


def _index(names: tuple[str, ...], prefix: str) -> int:
    return [name[:3] for name in names].index(prefix[:3])


_MONTH = rf"(?P<month>{_any_prefix(MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"


@dataclass
class Parts:
    clock: timedelta | None = None  # Since the start of the day, so that 24:00 has a value.
    may_be_evening: bool = False  # Such as 8:00, which has no am, pm or leading zero.
    midnight: bool = False  # The word, which does not say which end of the day it means.
    days_from_today: int | None = None
    weekday: int | None = None
    which: str | None = None  # "this", "next" or "last", before the weekday.
    year: int | None = None
    month_and_day: tuple[int, int] | None = None
    offset: timedelta | None = None
    zone: str | None = None  # A name or an abbreviation.

    @property
    def has_day(self) -> bool:
        return (self.days_from_today, self.weekday, self.month_and_day) != (None, None, None)


class _Text:
    """The text that is still to be read."""

    def __init__(self, text: str) -> None:
        self.left = text

    def take(self, pattern: str) -> re.Match[str] | None:
        """Remove the first match that is not part of a longer word or number."""
        found = re.search(rf"(?<![\w:/.+])(?:{pattern})(?![\w:/]|\.\d)", self.left, re.ASCII)
        if found:
            self.left = f"{self.left[: found.start()]} {self.left[found.end() :]}"
        return found


def split(text: str) -> Parts:
    """Split lower-case text. Raises ValueError unless each word has exactly one meaning."""
    parts = Parts()
    # Set apart what is written as one word: 2027-01-05T09:00Z, and 09:00:00+01:00.
    text = re.sub(r"(?<=\d)t(?=\d\d:)|(?<=:\d\d)(?=z\b|\+)|(?<=:\d\d:\d\d)(?=-)", " ", text)
    rest = _Text(re.sub(r"[,()@]", " ", text))
    _take_offset(rest, parts)
    if found := rest.take(r"[a-z]+(?:/[a-z][\w+-]*)+"):
        parts.zone = found[0]
    _take_clock(rest, parts)
    _take_date(rest, parts)
    if found := rest.take(rf"(?:(this|next|last) +)?({_any_prefix(WEEKDAYS)}|weds)\.?"):
        parts.which, parts.weekday = found[1], _index(WEEKDAYS, found[2])
    if not parts.month_and_day and (found := rest.take("|".join(_DAYS_FROM_TODAY))):
        parts.days_from_today = _DAYS_FROM_TODAY[found[0]]

    words = [w for w in re.findall(r"[^ .-]+", rest.left) if w not in ("at", "on", "the")]
    if parts.clock is None and len(words) == 1 and re.fullmatch(r"0?[1-9]|1[0-2]", words[0]):
        hour = int(words[0])
        if hour == 12:
            raise ValueError("12 could be noon or midnight; write `noon` or `midnight`")
        raise ValueError(f"{hour} could be morning or evening; write `{hour}am` or `{hour}pm`")
    if {"to", "until", "till"} & set(words):
        raise ValueError("give the start and the end separately, such as `tue 9am` and `12:00`")
    says_when = parts.clock is not None or parts.has_day
    has_zone = parts.zone or parts.offset is not None
    if says_when and not has_zone and len(words) == 1 and re.fullmatch("[a-z]{1,5}", words[0]):
        parts.zone = words.pop()
    if words or not says_when or (parts.zone and parts.offset is not None):
        raise ValueError(f"this is not one date and time; {EXAMPLES}")
    return parts


def _take_offset(rest: _Text, parts: Parts) -> None:
    # A bare minus must follow a time of day and a space: 09:00-12:00 is more likely a period.
    sign = r"(?:utc|gmt) ?[+-]|\+|(?<=:\d\d )-|(?<=[\d ][ap]m )-"
    if found := rest.take(rf"({sign})(0?\d|1[0-4])(?::?([0-5]\d))?"):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        parts.offset = -offset if found[1].endswith("-") else offset


def _take_clock(rest: _Text, parts: Parts) -> None:
    if found := rest.take(r"(?:12(?::00)? ?)?(noon|midday|midnight)"):
        parts.midnight = found[1] == "midnight"
        parts.clock = timedelta(hours=0 if parts.midnight else 12)
        return
    if found := rest.take(r"(0?[1-9]|1[0-2])(?:[:.]([0-5]\d))?(?::([0-5]\d))? ?([ap])\.? ?m\.?"):
        hour = int(found[1]) % 12 + (12 if found[4] == "p" else 0)
    elif found := rest.take(r"([01]?\d|2[0-3]|24(?=:00(?!:))):([0-5]\d)(?::([0-5]\d))?"):
        hour = int(found[1])
        parts.may_be_evening = hour < 12 and not found[1].startswith("0")
        # Few who write 2:30 mean the night, but 9:00 is the morning on either clock.
        if len(found[1]) == 1 and 1 <= hour <= 6:
            raise ValueError(
                f"{found[0]} could be night or afternoon; "
                f"write `0{found[0]}` or `{hour + 12}{found[0][1:]}`"
            )
    else:
        return
    parts.clock = timedelta(hours=hour, minutes=int(found[2] or 0), seconds=int(found[3] or 0))


def _take_date(rest: _Text, parts: Parts) -> None:
    if found := rest.take(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"):
        parts.year, parts.month_and_day = int(found[1]), (int(found[2]), int(found[3]))
        return
    if found := rest.take(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})") or rest.take(r"(\d\d?)/(\d\d?)()"):
        first, second = int(found[1]), int(found[2])
        if first != second and 1 <= first <= 12 and 1 <= second <= 12:
            one, other = (
                f"{day} {MONTHS[month - 1][:3].title()} {found[3]}".strip()
                for day, month in ((first, second), (second, first))
            )
            raise ValueError(f"{found[0]} could be either of two days; write `{one}` or `{other}`")
        parts.year = int(found[3]) if found[3] else None
        parts.month_and_day = min(first, second), max(first, second)
        return
    day_first, month_first = rf"{_DAY}[ -]*(?:of +)?{_MONTH}", rf"{_MONTH}[ -]*{_DAY}"
    if found := rest.take(day_first) or rest.take(month_first):
        parts.month_and_day = _index(MONTHS, found["month"]) + 1, int(found["day"])
        if year := rest.take(r"(?:19|2\d)\d\d"):
            parts.year = int(year[0])
