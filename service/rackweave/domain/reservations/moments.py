"""The times at which reservations and maintenance windows start and end."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime

from rackweave.domain.errors import Refusal

FURTHEST_AHEAD = timedelta(days=366)


def _in_utc(moment: datetime) -> datetime:
    if not 1970 < moment.year < 9999:
        raise ValueError("the year is out of range")
    return moment.astimezone(UTC)


Moment = Annotated[datetime, AwareDatetime, AfterValidator(_in_utc)]
"""An RFC 3339 time with an offset. It is converted to UTC, since SQLite stores no zone."""


def require_ahead(field: str, moment: datetime, now: datetime) -> None:
    """Refuse a time that has passed, or that is too far ahead."""
    if moment <= now:
        raise Refusal.of_field(field, f"must be in the future; it is now {show(now)}")
    if moment > now + FURTHEST_AHEAD:
        raise Refusal.of_field(field, f"must be at most {FURTHEST_AHEAD.days} days ahead")


def show(moment: datetime | float) -> str:
    """Write a time for a message. The CLI and the console convert it to the reader's zone."""
    utc = moment if isinstance(moment, datetime) else datetime.fromtimestamp(moment, UTC)
    return f"{utc:%F %T} UTC"
