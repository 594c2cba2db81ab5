"""Printing. Results go to standard output; progress and errors go to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rackweave.domain.common.printable import printable
from rackweave.remote import Json

Columns = Mapping[str, str | Callable[[Json], Any]]
"""For each heading, a field's name or a function of the item."""

_STATES_BY_COLOUR = {
    "green": "ready free succeeded ok online attached sent",
    "yellow": "composing releasing claimed cleaning queued running warning skipped creating "
    "attaching detaching fencing stopping",
    "red": "failed failing degraded missing unavailable offline",
}
_STYLES = {word: colour for colour, words in _STATES_BY_COLOUR.items() for word in words.split()}
_UNWRAPPED = 10_000
_SENTENCES = ("reason", "message")
"""The fields in which the server may write a time, in UTC."""


def console(stderr: bool = False, width: int | None = None) -> Console:
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def plain(value: Any) -> str:
    """A value as text, with control characters replaced so that it cannot drive the terminal."""
    if value is None or value == "":
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return printable(str(value))


def say(message: str) -> None:
    """Print a result, to standard output."""
    print(plain(message), flush=True)


def note(message: str) -> None:
    """Print progress, a warning or an error, to standard error."""
    print(plain(message), file=sys.stderr, flush=True)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2), flush=True)


def print_state(resource: Json, as_json: bool) -> None:
    say(json.dumps(resource, indent=2) if as_json else f"{resource['name']} is {resource['state']}")


def _cell(value: Any) -> Text:
    return Text(plain(value), style=_STYLES.get(str(value), ""))


def _value(item: Json, column: str | Callable[[Json], Any]) -> Any:
    if not isinstance(column, str):
        return column(item)
    value = item[column]
    return with_local_times(value) if value and column in _SENTENCES else value


def _print(table: Table) -> None:
    # Never wrap: a wrapped id cannot be copied, and a wrapped row cannot be searched with grep.
    out = console(width=_UNWRAPPED)
    with out.capture() as captured:
        out.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def table(items: Iterable[Json], columns: Columns, as_json: bool, empty: str) -> None:
    """Print a listing, or the message `empty` if there are no items."""
    rows = list(items)
    if as_json:
        print_json(rows)
    elif not rows:
        note(empty)
    else:
        if "owner" in columns and not any(_value(item, columns["owner"]) for item in rows):
            # Work that service tokens made has no owner, and some sites have no other.
            columns = {heading: each for heading, each in columns.items() if heading != "owner"}
        grid = Table(box=None, pad_edge=False, header_style="bold")
        for heading in columns:
            grid.add_column(heading.upper())
        for item in rows:
            grid.add_row(*(_cell(_value(item, column)) for column in columns.values()))
        _print(grid)


def sparse_table(items: list[Json], columns: Columns) -> None:
    """A table without the columns that are empty in every row."""
    filled = {h: c for h, c in columns.items() if any(_value(i, c) is not None for i in items)}
    table(items, filled, False, "")


def details(item: Json, columns: Columns, as_json: bool = False) -> None:
    """Print one item, with each field on its own line. Empty fields are left out."""
    if as_json:
        print_json(item)
        return
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold")
    grid.add_column()
    for heading, column in columns.items():
        if (value := _value(item, column)) not in (None, ""):
            grid.add_row(heading, _cell(value))
    _print(grid)


def number(value: float) -> str:
    return f"{value:,.{1 if value >= 100 else 3}f}"


def local_time(field: str) -> Callable[[Json], str | None]:
    """A column that shows a time in the local zone, and names the zone."""
    return lambda item: (
        item[field] and f"{datetime.fromisoformat(item[field]).astimezone():%F %T %Z}"
    )


def deadline(field: str) -> Callable[[Json], str | None]:
    """Like `local_time`, followed by how far off that is, such as `(in 3h59m)`."""
    return lambda item: item[field] and f"{local_time(field)(item)} ({_from_now(item[field])})"


def seconds_until(moment: str) -> float:
    return (datetime.fromisoformat(moment) - datetime.now(UTC)).total_seconds()


def _from_now(moment: str) -> str:
    seconds = seconds_until(moment)
    hours, minutes = divmod(int(abs(seconds)) // 60, 60)
    parts = (
        [(hours // 24, "d"), (hours % 24, "h")] if hours >= 24 else [(hours, "h"), (minutes, "m")]
    )
    length = "".join(f"{count}{unit}" for count, unit in parts if count) or f"{int(abs(seconds))}s"
    return f"in {length}" if seconds > 0 else f"{length} ago"


def with_local_times(message: str) -> str:
    """A message of the server's, with its times in the local zone."""
    if " UTC" not in message:
        return message
    from rackweave.domain.common import times  # Loads pydantic, so only when needed.

    return times.localize(message, None)


def duration(field: str) -> Callable[[Json], str | None]:
    """A column that shows a number of seconds as, for example, `1h30m`."""

    def show(item: Json) -> str | None:
        if not item[field]:
            return None if item[field] is None else "0"
        from rackweave.domain.common import durations  # Loads pydantic, so only when needed.

        return durations.humanize(item[field])

    return show


def fields(*names: str) -> dict[str, str]:
    """Columns whose headings are the names of the fields that they show."""
    return {name: name for name in names}
