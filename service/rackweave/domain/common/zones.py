"""Time zones: their names and abbreviations, and what a clock reading means in one."""

from datetime import UTC, datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

Zone = tzinfo | None
"""None is this machine's zone, as in `datetime.astimezone`. The variable TZ can set it."""

# One place for each meaning of the abbreviations that people use.
_PLACES = """
    Europe/London Europe/Dublin Europe/Lisbon Europe/Berlin Europe/Athens Europe/Moscow
    America/Halifax America/New_York America/Chicago America/Denver America/Los_Angeles
    America/Anchorage America/Havana Pacific/Honolulu Pacific/Auckland Africa/Johannesburg
    Asia/Jerusalem Asia/Karachi Asia/Kolkata Asia/Shanghai Asia/Hong_Kong Asia/Seoul Asia/Tokyo
    Australia/Perth Australia/Adelaide Australia/Sydney
"""


@cache
def _names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def named(name: str) -> ZoneInfo | None:
    """The zone with a name such as `Europe/Berlin`, in any case. None if there is none."""
    key = _names().get(name.lower())
    return ZoneInfo(key) if key else None


def uses(zone: Zone, abbreviation: str, year: int) -> bool:
    """Whether the zone goes by that abbreviation, in winter or in summer."""
    seasons = (datetime(year, month, 15, tzinfo=UTC).astimezone(zone) for month in (1, 7))
    return any(moment.tzname() == abbreviation for moment in seasons)


def abbreviated(abbreviation: str, year: int) -> list[ZoneInfo]:
    """A zone for each meaning of an abbreviation: one for `CET`, and three for `IST`."""
    return [zone for zone in map(ZoneInfo, _PLACES.split()) if uses(zone, abbreviation, year)]


def readings(clock: datetime, zone: Zone) -> list[datetime]:
    """What a naive date and time may mean in a zone, in UTC and in order.

    There are two readings if a change of the clocks repeats that time or skips it.
    """
    return sorted({clock.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)})
