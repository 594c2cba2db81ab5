"""Options that take a length of time or a point in time."""

from datetime import UTC, datetime
from typing import Any

import typer


def _seconds(text: str) -> int:
    from rackweave.domain.common import durations  # Loads pydantic, so only if the option is given.

    try:
        return durations.parse(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _lease_seconds(text: str) -> int:
    seconds = _seconds(text)
    if not seconds and text.strip().lower() != "none":
        raise typer.BadParameter("0 could mean now or never; write `none` for a lease with no end")
    return seconds


def read(text: str, past: bool) -> str:
    """Read a typed time into RFC 3339, and tell the user what was read."""
    from rackweave.domain.common import times

    try:
        found = times.parse(text, datetime.now(UTC), None, past=past)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    _repeat(text, found)
    return found.isoformat()


def _repeat(text: str, read: datetime) -> None:
    from rackweave.cli import output
    from rackweave.domain.common import times

    output.note(f"{text.strip()!r} is {times.show(read, None)}")


def length(*flags: str, help: str, **more: Any) -> Any:
    """An option such as `8h`. Its value is in seconds, and is 0 for `none`."""
    return typer.Option(*flags, help=help, parser=_seconds, metavar="TIME", **more)


def lease(*flags: str, help: str, **more: Any) -> Any:
    """Like `length`, but only the word `none` gives 0."""
    return typer.Option(*flags, help=help, parser=_lease_seconds, metavar="TIME", **more)


def moment(*flags: str, help: str, past: bool = False, **more: Any) -> Any:
    """An option such as `tue 9am`, in the user's zone. Its value is in RFC 3339.

    `tue`, `9am` and `2h` look ahead, or back if `past` is set. The user is told what was read.
    """
    return typer.Option(
        *flags, help=help, parser=lambda text: read(text, past), metavar="WHEN", **more
    )


def period_part(*flags: str, help: str, **more: Any) -> Any:
    """The start or the end of a period. Its value is the text as typed, to give to `period`."""
    return typer.Option(*flags, help=help, metavar="WHEN", **more)


def period(start: str, end: str) -> tuple[datetime, datetime]:
    """Read a start and an end, such as `tue 9am` and `12:00`, and tell the user what was read."""
    from rackweave.domain.common import times

    try:
        starts_at, ends_at = times.parse_period(start, end, datetime.now(UTC), None)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    _repeat(start, starts_at)
    _repeat(end, ends_at)
    return starts_at, ends_at
