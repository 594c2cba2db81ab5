"""The `volume` commands."""

from pathlib import PurePosixPath
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.options import (
    AsJson,
    ForProject,
    InFabric,
    InProject,
    Waiting,
    WaitTimeout,
    expand_options,
    name_or_id,
    names,
)
from rackweave.cli.options.owners import Whose
from rackweave.cli.output import progress, prompts
from rackweave.cli.output.volumes import ATTACHMENT, VOLUME, print_arrays, print_volume
from rackweave.cli.request import connect, given
from rackweave.domain.common import sizes
from rackweave.domain.states import AttachmentState, VolumeState
from rackweave.domain.volumes.storage_orders import Protection, VolumeFormat
from rackweave.domain.volumes.volumes import Access
from rackweave.remote import Json, Remote, RemoteError

app = typer.Typer()

Existing = Annotated[str, name_or_id("volume", names.volumes)]
Compositions = Annotated[
    list[str], typer.Argument(metavar="COMPOSITION...", autocompletion=names.compositions)
]


def _gib(text: str) -> float:
    try:
        return sizes.volume_gib(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


Size = Annotated[float, typer.Option(parser=_gib, metavar="GIB", help="Usable size; or as in 2T.")]
Source = Annotated[
    str | None,
    typer.Option("--from", metavar="FOLDER", help="Copy this folder of the writer's host into it."),
]
Node = Annotated[int | None, typer.Option(help="Only this node, counted from 0.")]

_is_settled = progress.in_state(*(s for s in (*VolumeState, *AttachmentState) if s.settled))
_USABLE = (VolumeState.READY, VolumeState.DEGRADED)


@app.command()
def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name for the volume.")],
    size: Size,
    protection: Annotated[
        Protection, typer.Option(help="Against failing drives.")
    ] = Protection.RAID5,
    drives: Annotated[int | None, typer.Option(help="Stripe over so many.")] = None,
    on: Annotated[
        str | None,
        typer.Option(
            metavar="COMPOSITION",
            help="Attach it to this one, to write.",
            autocompletion=names.compositions,
        ),
    ] = None,
    source: Source = None,
    node: Node = None,
    raw: Annotated[bool, typer.Option("--raw", help="With no file system.")] = False,
    multi_writer: Annotated[
        bool, typer.Option("--multi-writer", help="With --raw, for a cluster file system.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="For admins: destroy unknown data on new drives.")
    ] = False,
    host: Annotated[
        str | None,
        typer.Option(help="For admins: serve it from this host.", autocompletion=names.hosts),
    ] = None,
    fabric: InFabric = None,
    project: ForProject = None,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Create a volume and, with --from and --on, fill it."""
    if on is None and (source is not None or node is not None):
        raise typer.BadParameter("also say which composition is to write to it, with --on")
    _require_absolute(source)
    remote = connect()
    if on is not None:  # Look it up first, so that a mistyped name creates no volume.
        writer = remote.call("GET", "compositions", on, project=project)
        on, project = writer["id"], writer["project"]
        node = node if node is not None or multi_writer else 0
        fabric = fabric or (None if host else next((n["fabric"] for n in writer["nodes"]), None))
    body = given(
        name=name,
        size_gib=size,
        protection=protection,
        drives=drives,
        format=VolumeFormat.RAW if raw else None,
        multi_writer=multi_writer,
        overwrite=overwrite,
        host=host,
        fabric=fabric,
        project=project,
    )
    volume = remote.call("POST", "volumes", body=body)
    if on is not None:
        spec = given(composition=on, access=Access.READ_WRITE, fill_from=source, node=node)
        try:
            attachment = remote.call("POST", "volumes", volume["id"], "attachments", body=spec)
        except RemoteError:
            # Delete the empty volume, so that the corrected command can reuse its name.
            _follow(remote, remote.call("DELETE", "volumes", volume["id"]), wait_timeout)
            raise
        if wait:
            _require(_follow(remote, volume, wait_timeout), *_USABLE)
            _require(_follow(remote, attachment, wait_timeout), AttachmentState.ATTACHED)
        volume = remote.call("GET", "volumes", volume["id"])
    _wait_and_print(remote, volume, wait, wait_timeout, as_json)


@app.command()
def attach(
    name: Existing,
    compositions: Compositions,
    write: Annotated[bool, typer.Option("--write", help="As its writer, not to read.")] = False,
    source: Source = None,
    node: Node = None,
    project: InProject = None,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Mount a volume on compositions: one that writes, or any number that read."""
    _require_absolute(source)
    remote = connect()
    access = Access.READ_WRITE if write or source else Access.READ_ONLY
    spec = given(access=access, fill_from=source, node=node)
    owner = remote.call("GET", "volumes", name, project=project)["project"]
    for each in compositions:  # Check all names first, so that a mistyped one changes nothing.
        remote.call("GET", "compositions", each, project=owner)
    attachments = []
    for each in compositions:
        body = {**spec, "composition": each}
        attachments.append(
            remote.call("POST", "volumes", name, "attachments", body=body, project=project)
        )
        output.note(f"attaching {each}")
    _wait_and_print_attachments(
        remote, attachments, AttachmentState.ATTACHED if wait else None, wait_timeout, as_json
    )


@app.command()
def detach(
    name: Existing,
    compositions: Compositions,
    fence: Annotated[
        bool,
        typer.Option("--fence", help="Cut off hosts that do not let go. They lose unwritten data."),
    ] = False,
    project: InProject = None,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Unmount a volume from compositions, and disconnect them."""
    remote = connect()
    for each in compositions:  # Check all names first, so that a mistyped one changes nothing.
        remote.call("GET", "volumes", name, "attachments", each, project=project)
    attachments = [
        remote.call("DELETE", "volumes", name, "attachments", each, fence=fence, project=project)
        for each in compositions
    ]
    _wait_and_print_attachments(
        remote, attachments, AttachmentState.DETACHED if wait else None, wait_timeout, as_json
    )


@app.command()
def seal(
    name: Existing,
    project: InProject = None,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Detach a volume's writer, and let nothing write to it again."""
    _change(name, {"sealed": True}, project, wait, wait_timeout, as_json)


@app.command()
def unseal(name: Existing, project: InProject = None, as_json: AsJson = False) -> None:
    """Let a sealed volume be written, grown or deleted again. Its readers stay."""
    _change(name, {"sealed": False}, project, False, None, as_json)


@app.command()
def grow(
    name: Existing,
    size: Size,
    project: InProject = None,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    """Grow a volume to a new size, on the drives that it has."""
    _change(name, {"size_gib": size}, project, wait, wait_timeout, as_json)


@app.command()
def delete(
    name: Existing,
    abandon: Annotated[
        bool, typer.Option("--abandon", help="For admins: its storage host is gone for good.")
    ] = False,
    project: InProject = None,
    wait: Waiting = True,
    wait_timeout: WaitTimeout = None,
    yes: prompts.Yes = False,
    as_json: AsJson = False,
) -> None:
    """Delete a volume. Its data is zeroed."""
    remote = connect()
    if not yes and prompts.is_at_a_terminal():
        found = remote.call("GET", "volumes", name, project=project)
        prompts.confirm(f"Delete all data on {found['name']}, of the project {found['project']}?")
        name = found["id"]
    volume = remote.call("DELETE", "volumes", name, abandon=abandon, project=project)
    volume = _follow(remote, volume, wait_timeout) if wait else volume
    output.print_state(volume, as_json)


@app.command("list")
@expand_options
def list_volumes(
    whose: Whose, project: InProject = None, fabric: InFabric = None, as_json: AsJson = False
) -> None:
    """List volumes."""
    items = connect().items("volumes", project=project, fabric=fabric, owner=whose.person)
    output.table(items, VOLUME, as_json, "no volumes; make one with `rackweave volume create`")


@app.command()
def show(name: Existing, project: InProject = None, as_json: AsJson = False) -> None:
    """Show a volume, and what it is attached to."""
    print_volume(connect().call("GET", "volumes", name, project=project), as_json)


@app.command()
def arrays(fabric: InFabric = None, as_json: AsJson = False) -> None:
    """List the drives that serve volumes, and the room on them."""
    print_arrays(list(connect().items("arrays", fabric=fabric)), as_json)


def _require_absolute(source: str | None) -> None:
    if source is not None and not PurePosixPath(source).is_absolute():
        raise typer.BadParameter("--from takes an absolute path on the writer's host")


def _change(
    name: str,
    body: Json,
    project: str | None,
    wait: bool,
    wait_timeout: float | None,
    as_json: bool,
) -> None:
    remote = connect()
    volume = remote.call("PATCH", "volumes", name, body=body, project=project)
    _wait_and_print(remote, volume, wait, wait_timeout, as_json)


def _wait_and_print(
    remote: Remote, volume: Json, wait: bool, wait_timeout: float | None, as_json: bool
) -> None:
    volume = _follow(remote, volume, wait_timeout) if wait else volume
    print_volume(volume, as_json)
    if wait:
        _require(volume, *_USABLE)


def _wait_and_print_attachments(
    remote: Remote,
    attachments: list[Json],
    goal: str | None,
    wait_timeout: float | None,
    as_json: bool,
) -> None:
    ended = [_follow(remote, each, wait_timeout) if goal else each for each in attachments]
    output.table(ended, ATTACHMENT, as_json, "")
    for each in ended if goal else ():
        _require(each, str(goal))


def _follow(remote: Remote, resource: Json, wait_timeout: float | None) -> Json:
    path = f"volumes/{resource['volume_id']}/attachments" if "volume_id" in resource else "volumes"
    return progress.follow(remote, path, resource, _status, _is_settled, wait_timeout)


def _title(resource: Json) -> str:
    return resource.get("name") or f"{resource['volume']} on {resource['composition']}"


def _status(resource: Json) -> progress.Status:
    text = f"{_title(resource)}: {resource['state']}"
    if resource["state"] == AttachmentState.FILLING:
        text += f", {resource['fill']['files']:,} files"
    return text + (f" ({resource['reason']})" if resource["reason"] else ""), 0, None


def _require(resource: Json, *states: str) -> None:
    if resource["state"] not in states:
        raise Unsuccessful(f"{_title(resource)}: {resource['reason'] or resource['state']}")
