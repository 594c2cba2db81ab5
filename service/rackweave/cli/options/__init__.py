"""The options that many commands share."""

import dataclasses
import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from rackweave.cli.options import names


def name_or_id(noun: str, complete: names.Completer) -> Any:
    """The argument that names an existing composition, fabric, volume and so on."""
    return typer.Argument(metavar="NAME", help=f"A {noun}'s name or id.", autocompletion=complete)


AsJson = Annotated[bool, typer.Option("--json", help="Print the API's own JSON.")]
Existing = Annotated[str, name_or_id("composition", names.compositions)]
InFabric = Annotated[
    str | None, typer.Option("--fabric", help="Only in this fabric.", autocompletion=names.fabrics)
]
InProject = Annotated[
    str | None,
    typer.Option("--project", help="Only in this project.", autocompletion=names.projects),
]
ForProject = Annotated[
    str | None,
    typer.Option(
        "--project",
        envvar="RACKWEAVE_PROJECT",
        help="For this project, if you are in several.",
        autocompletion=names.projects,
    ),
]
Waiting = Annotated[bool, typer.Option("--wait/--no-wait", help="Wait until it has settled.")]
ListenAddress = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0: any free one.")]
WaitTimeout = Annotated[
    float | None,
    typer.Option(
        "--wait-timeout",
        min=0,
        metavar="SECONDS",
        help="Stop waiting after this long (exit 8). The work goes on.",
    ),
]


def in_panel(panel: str) -> Callable[..., Any]:
    """A shorthand for `typer.Option`, for options that `--help` shows under this heading."""
    return lambda text, *flags, **more: typer.Option(
        *flags, help=text, rich_help_panel=panel, **more
    )


def expand_options(command: Callable[..., None]) -> Callable[..., None]:
    """Expand each dataclass parameter of a command into one option for each of its fields.

    The command receives the filled dataclass, so a list of options is written only once.
    """
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in own.items() if dataclasses.is_dataclass(p.annotation)
    }

    @wraps(command)
    def gather(**options: Any) -> None:
        for name, kind in groups.items():
            options[name] = kind(
                **{field.name: options.pop(field.name) for field in dataclasses.fields(kind)}
            )
        command(**options)

    flat = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, one in own.items()
        for each in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [one]
        )
    ]
    gather.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return gather
