"""Writing an export to a file, or to standard output."""

import itertools
import json
import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.remote import Json


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"


InFormat = Annotated[
    Format | None, typer.Option("--format", help="Default: json for a .json file, else csv.")
]
ToFile = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")
]


def is_json(chosen: Format | None, file: Path | None) -> bool:
    if file and file.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise typer.BadParameter(
            "an export is CSV or JSON; name a .csv file, which spreadsheets open"
        )
    return chosen is Format.JSON if chosen else bool(file and file.suffix.lower() == ".json")


def json_list(items: Iterable[Json]) -> Iterator[str]:
    """An item to a line, with only one page of them in memory."""
    opening = "[\n"
    for item in items:
        yield opening + json.dumps(item)
        opening = ",\n"
    yield "[]\n" if opening == "[\n" else "\n]\n"


def write(pieces: Iterator[str], file: Path | None) -> None:
    # The first piece comes before the file is opened, so that a refusal leaves it as it was.
    pieces = itertools.chain([next(pieces)], pieces)
    if file is not None:
        with file.open("w", encoding="utf-8", newline="") as stream:
            stream.writelines(pieces)
    elif sys.stdout.isatty():
        output.say("".join(pieces).replace("\r\n", "\n").rstrip())
    else:
        sys.stdout.writelines(pieces)
