"""Lengths of time: seconds in the API, and `1h30m` for people."""

import re
from contextlib import suppress
from datetime import timedelta
from typing import Annotated

from pydantic import BeforeValidator

from rackweave.domain.common.values import whole

_UNITS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_UNIT = "w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?"
_PART = rf"(\d{{1,9}}(?:\.\d{{1,9}})?) *({_UNIT}) *"
_TEN_YEARS = 3653 * _UNITS["d"]

Seconds = Annotated[int, whole(1, _TEN_YEARS)]
SecondsOrZero = Annotated[int, whole(0, _TEN_YEARS)]
"""Seconds, where 0 means "no limit". Updates need this, since null means "unchanged" there."""


def parse(text: str) -> int:
    """Parse a duration such as `2d12h` into seconds. `0` and `none` give 0; others need a unit."""
    text = text.strip().lower()
    if text in ("0", "none"):
        return 0
    if not re.fullmatch(f"(?:{_PART})+", text):
        raise ValueError(f"{text[:40]!r} is no length of time; write 90m, 8h, 2d12h or none")
    seconds = sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(_PART, text))
    return max(round(seconds), 1) if seconds else 0


def _retention(value: object) -> object:
    if not isinstance(value, str):
        return value
    if value.strip().lower() == "forever":
        return None
    if re.search(r"\d *m\b", value, re.IGNORECASE):
        raise ValueError("m could mean minutes or months; write 30min or 180d")
    # Refuse `0` and `none`, which could mean either "keep nothing" or "no limit".
    with suppress(ValueError):
        if 0 < (seconds := parse(value)) <= _TEN_YEARS:
            return timedelta(seconds=seconds)
    raise ValueError("must be a time of up to ten years, such as 36h or 90d, or forever")


RetentionTime = Annotated[timedelta | None, BeforeValidator(_retention)]
"""How long something is kept. None means for ever."""


def humanize(seconds: float) -> str:
    """Write a length of time as `parse` reads it, such as `2d12h`."""
    left, parts = max(round(seconds), 0), []
    for unit in "dhms":
        count, left = divmod(left, _UNITS[unit])
        parts += [f"{count}{unit}"] if count else []
    return "".join(parts) or "0s"
