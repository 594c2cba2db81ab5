"""device erase and device declare-blank."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.options import AsJson, InFabric, Waiting, WaitTimeout, names
from rackweave.cli.output import progress, prompts
from rackweave.cli.request import connect
from rackweave.domain.common.name_lists import ranges
from rackweave.domain.states import Contents, DeviceState
from rackweave.remote import Json, Remote

app = typer.Typer()

Drives = Annotated[
    list[str] | None,
    typer.Argument(metavar="[NAME]...", help="Drives' names or ids.", autocompletion=names.devices),
]
All = Annotated[bool, typer.Option("--all", help="Every held, pooled drive of the --fabric.")]

_COLUMNS: output.Columns = output.fields("name", "fabric", "model", "state", "contents")
_NONE = "no drive there is held"


@app.command()
def erase(
    drives: Drives = None,
    fabric: InFabric = None,
    everything: All = False,
    yes: prompts.Yes = False,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Erase held drives, so that they can be given out (for admins). Their data is lost.

    A member can erase a drive that is kept for them, or for their whole project.
    """
    remote = connect()
    chosen = _chosen(remote, drives, fabric, everything)
    if chosen and not yes:
        prompts.confirm_at_a_terminal(f"All data on {_names(chosen)} will be erased.")
    erasing = [remote.call("POST", "devices", drive["id"], "erase", body=None) for drive in chosen]
    if wait:
        erasing = [_follow(remote, drive, wait_timeout) for drive in erasing]
    output.table(erasing, _COLUMNS, as_json, _NONE)
    if wait and (failed := [drive for drive in erasing if drive["contents"] != Contents.BLANK]):
        raise Unsuccessful("; ".join(f"{d['name']} is held: {d['hold_reason']}" for d in failed))


@app.command()
def declare_blank(
    drives: Drives = None,
    fabric: InFabric = None,
    everything: All = False,
    yes: prompts.Yes = False,
    as_json: AsJson = False,
) -> None:
    """Say that held drives are empty, so that they can be given out unerased (for admins)."""
    remote = connect()
    chosen = _chosen(remote, drives, fabric, everything)
    if chosen and not yes:
        prompts.confirm_at_a_terminal(
            f"Whatever is on {_names(chosen)} can be read by the next user, and is erased after."
        )
    freed = [remote.call("POST", "devices", d["id"], "declare-blank", body=None) for d in chosen]
    output.table(freed, _COLUMNS, as_json, _NONE)


def _chosen(
    remote: Remote, named: list[str] | None, fabric: str | None, everything: bool
) -> list[Json]:
    """Look up all the drives before any is changed, so that a mistyped name changes nothing."""
    if everything == bool(named) or (everything and fabric is None):
        raise typer.BadParameter("name the drives, or give --fabric with --all")
    if named:
        found = (remote.call("GET", "devices", name, fabric=fabric) for name in named)
        return list({drive["id"]: drive for drive in found}.values())
    held = remote.items("devices", fabric=fabric, state=DeviceState.HELD)
    return [drive for drive in held if not drive["built_in"]]


def _names(drives: list[Json]) -> str:
    return ranges([drive["name"] for drive in drives])


def _follow(remote: Remote, drive: Json, wait_timeout: float | None) -> Json:
    status = (f"erasing {drive['name']}", 0, None)
    return progress.follow(remote, "devices", drive, lambda _: status, _is_done, wait_timeout)


def _is_done(drive: Json) -> bool:
    return bool(drive["state"] != DeviceState.CLEANING)
