"""What many commands share."""

from typing import Annotated

import typer

from rackweave.remote import Remote
from rackweave.settings import ClientSettings

AsJson = Annotated[bool, typer.Option("--json", help="Print the API's own JSON.")]
InFabric = Annotated[str | None, typer.Option("--fabric", help="Only in this fabric.")]
InProject = Annotated[str | None, typer.Option("--project", help="Only in this project.")]
Waiting = Annotated[bool, typer.Option("--wait/--no-wait", help="Wait until it has settled.")]
Patience = Annotated[
    float | None,
    typer.Option(
        "--wait-timeout",
        min=0,
        metavar="SECONDS",
        help="Stop waiting after this long (exit 8). The work goes on.",
    ),
]


def connect() -> Remote:
    return Remote.of(ClientSettings.load())


def group(description: str) -> typer.Typer:
    return typer.Typer(help=description, no_args_is_help=True)


def given(**fields: object) -> dict[str, object]:
    """A request body, without the options that were left out."""
    return {name: value for name, value in fields.items() if value is not None}
