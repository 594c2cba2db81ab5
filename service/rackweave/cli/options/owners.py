"""The options that limit a list to one person's work."""

from dataclasses import dataclass
from typing import Annotated

import typer

from rackweave.cli.options import names


@dataclass(frozen=True)
class Whose:
    mine: Annotated[bool, typer.Option("--mine", help="Only your own.")] = False
    owner: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only this person's.", autocompletion=names.users),
    ] = None

    @property
    def person(self) -> str | None:
        """The value for the API's `owner` parameter."""
        if self.mine and self.owner is not None:
            raise typer.BadParameter("give either --mine or --owner")
        return "me" if self.mine else self.owner
