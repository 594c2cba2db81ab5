"""`delete`, which is the same for devices and for hosts."""

from collections.abc import Callable
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.cli.options import AsJson, InFabric
from rackweave.cli.output import prompts
from rackweave.cli.request import connect
from rackweave.domain.common.name_lists import ranges
from rackweave.remote import Json, RemoteError


def add_delete(
    commands: typer.Typer,
    noun: str,
    complete: Callable[..., object],
    is_missing: Callable[[Json], bool],
    loss: str,
) -> None:
    """`loss` says what goes with the deleted things, for the confirmation."""

    @commands.command(help=f"Delete {noun}s that the fabric no longer lists. History is kept.")
    def delete(
        named: Annotated[
            list[str] | None,
            typer.Argument(metavar="[NAME]...", help="Names or ids.", autocompletion=complete),
        ] = None,
        fabric: InFabric = None,
        everything: Annotated[
            bool, typer.Option("--all", help=f"Every missing {noun} of the --fabric.")
        ] = False,
        yes: prompts.Yes = False,
        as_json: AsJson = False,
    ) -> None:
        if everything == bool(named) or (everything and fabric is None):
            raise typer.BadParameter(f"name the {noun}s, or give --fabric with --all")
        remote = connect()
        if named:  # Look all of them up first, so that a mistyped name changes nothing.
            found = (remote.call("GET", f"{noun}s", name, fabric=fabric) for name in named)
            chosen = list({each["id"]: each for each in found}.values())
        else:
            chosen = list(filter(is_missing, remote.items(f"{noun}s", fabric=fabric)))
        if present := [each["name"] for each in chosen if not is_missing(each)]:
            message = f"not missing: {ranges(present)}; nothing was deleted"
            raise Unsuccessful(message, Exit.CONFLICT)
        if chosen and not yes:
            names = ranges([each["name"] for each in chosen])
            prompts.confirm_at_a_terminal(f"{names} will be deleted, with {loss}.")
        deleted, refusals = [], []
        for each in chosen:
            try:
                remote.call("DELETE", f"{noun}s", each["id"])
                deleted.append(each)
            except RemoteError as error:
                if error.code not in ("in_use", "wrong_state"):
                    raise
                refusals.append(str(error))
        columns: output.Columns = {"deleted": "name", **output.fields("fabric", "id")}
        output.table(deleted, columns, as_json, f"no {noun} was deleted")
        if refusals:
            raise Unsuccessful("; ".join(refusals), Exit.CONFLICT)
