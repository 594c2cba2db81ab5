"""The `fabric` commands, except for `fabric import`, which is in `sheets.py`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.errors import files
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.cli.options import AsJson, InProject, name_or_id, names, times
from rackweave.cli.output import progress, prompts
from rackweave.cli.request import connect, given, with_settings
from rackweave.documents import Document
from rackweave.documents.sending import body_of
from rackweave.domain.common.name_lists import first_few
from rackweave.remote import Json, Remote
from rackweave.simulator.topology import Topology, bundled_files

app = typer.Typer()

Existing = Annotated[str, name_or_id("fabric", names.fabrics)]
TopologyOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME_OR_FILE",
        help="For mock: a bundled name, or a YAML or JSON file.",
        autocompletion=names.topologies,
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A driver setting: JSON, or text. Repeatable."),
]
BurnIn = Annotated[
    int | None, times.length(help="New and repaired GPUs wait for a burn-in this long, or none.")
]
CheckEvery = Annotated[int | None, times.length(help="Check each free GPU this often, or none.")]
ObserveSeconds = Annotated[
    int | None,
    typer.Option("--observe-seconds", help="How often to look for drift; 0 for never."),
]

_TOPOLOGY = ("config", "topology")
_COLUMNS: output.Columns = {
    "name": "name",
    "driver": "driver",
    "observed": output.local_time("observed_at"),
    "paused": lambda fabric: fabric["paused"] or None,
    "error": "error",
    "id": "id",
}


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="A name for the fabric.")],
    driver: Annotated[
        str, typer.Option(help="liqid, redfish or mock.", autocompletion=names.drivers)
    ],
    topology: TopologyOption = None,
    settings: Settings = None,
    observe_seconds: ObserveSeconds = None,
    burn_in: BurnIn = None,
    check_every: CheckEvery = None,
    as_json: AsJson = False,
) -> None:
    """Register a fabric, and discover what is on it."""
    config, file = _config_and_file(topology, settings)
    body = given(name=name, driver=driver, config=config, observe_seconds=observe_seconds)
    body |= given(burn_in_seconds=burn_in, check_interval_seconds=check_every)
    remote = connect()
    with files.with_error_location(file, body, _TOPOLOGY):
        fabric = remote.call("POST", "fabrics", body=body)
    _print(remote, fabric, as_json)


@app.command("list")
def list_fabrics(as_json: AsJson = False) -> None:
    """List fabrics."""
    empty = "no fabrics; register one with `rackweave fabric add`"
    output.table(connect().items("fabrics"), _COLUMNS, as_json, empty)


@app.command()
def show(name: Existing, as_json: AsJson = False) -> None:
    """Show a fabric, with its hosts and switches, and what discovery skipped."""
    remote = connect()
    _print(remote, remote.call("GET", "fabrics", name), as_json)


@app.command()
def configure(
    name: Existing,
    topology: TopologyOption = None,
    settings: Settings = None,
    observe_seconds: ObserveSeconds = None,
    burn_in: BurnIn = None,
    check_every: CheckEvery = None,
    as_json: AsJson = False,
) -> None:
    """Change driver settings, or how GPUs are checked. KEY=null restores a default."""
    config, file = _config_and_file(topology, settings)
    body = given(config=config or None, observe_seconds=observe_seconds)
    body |= given(burn_in_seconds=burn_in, check_interval_seconds=check_every)
    if not body:
        flags = "--set, --topology, --observe-seconds, --burn-in or --check-every"
        raise typer.BadParameter(f"give {flags}")
    remote = connect()
    with files.with_error_location(file, body, _TOPOLOGY):
        fabric = remote.call("PATCH", "fabrics", name, body=body)
    _await_discovery(remote, fabric, as_json)


@app.command()
def discover(name: Existing, as_json: AsJson = False) -> None:
    """Read the fabric again, to find new, failed and moved devices."""
    remote = connect()
    _await_discovery(remote, remote.call("POST", "fabrics", name, "discover"), as_json)


@app.command()
def pause(name: Existing, as_json: AsJson = False) -> None:
    """Change nothing on a fabric, and place nothing on it, until it is resumed."""
    remote = connect()
    fabric = remote.call("PATCH", "fabrics", name, body={"paused": True})
    _report(_discovered(remote, fabric), "paused", as_json)


@app.command()
def differences(name: Existing, as_json: AsJson = False) -> None:
    """List where the records and the fabric disagree, and what resuming would do."""
    columns: output.Columns = {
        **output.fields("disruptive", "kind", "subject"),
        "difference": "message",
        "on resuming": "on_resume",
    }
    remote = connect()
    _discovered(remote, remote.call("POST", "fabrics", name, "discover"))
    output.table(remote.items("fabrics", name, "differences"), columns, as_json, "no differences")


@app.command()
def forget(
    composition: Annotated[
        str, typer.Argument(help="A composition's name or id.", autocompletion=names.compositions)
    ],
    project: InProject = None,
    as_json: AsJson = False,
) -> None:
    """End a composition on a paused fabric in the records alone. The hardware is not touched."""
    ended = connect().call("POST", "compositions", composition, "forget", project=project)
    output.details(ended, {"name": "name", "state": "state", "reason": "reason"}, as_json)


@app.command()
def resume(
    name: Existing,
    force: Annotated[
        bool, typer.Option("--force", help="After a restore: in spite of disruptive differences.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Let a paused fabric be changed again."""
    remote = connect()
    fabric = remote.call("PATCH", "fabrics", name, body={"paused": False}, force=force)
    _report(fabric := _discovered(remote, fabric), "resumed", as_json)
    _require_discovered(fabric)


@app.command()
def remove(
    name: Existing,
    abandon: Annotated[
        bool, typer.Option("--abandon", help="If it is unreachable, give up releases that wait.")
    ] = False,
    yes: prompts.Yes = False,
) -> None:
    """Forget a fabric that is not in use. The hardware is not touched."""
    if not yes:
        loss = f"The labels and notes of {name}'s devices, and its agents' tokens, are deleted."
        prompts.confirm_at_a_terminal(loss)
    connect().call("DELETE", "fabrics", name, abandon=abandon)
    output.say(f"removed {name}")


def driver_config(topology: str | None, settings: list[str] | None) -> Json:
    return _config_and_file(topology, settings)[0]


def _config_and_file(
    topology: str | None, settings: list[str] | None
) -> tuple[Json, Document[Topology] | None]:
    if topology is None or topology in bundled_files():
        return with_settings(given(topology=topology), settings), None
    if topology != "-" and not Path(topology).expanduser().exists():
        known = ", ".join(bundled_files())
        raise typer.BadParameter(f"{topology} is neither a file nor a bundled topology ({known})")
    file = Document(Path(topology), Topology)
    return with_settings({"topology": body_of(file)}, settings), file


def _discovered(remote: Remote, fabric: Json) -> Json:
    status = (f"{fabric['name']}: discovering", 0, None)
    return progress.follow(
        remote, "fabrics", fabric, lambda _: status, lambda latest: not latest["discovery_pending"]
    )


def _await_discovery(remote: Remote, fabric: Json, as_json: bool) -> None:
    fabric = _discovered(remote, fabric)
    _print(remote, fabric, as_json)
    _require_discovered(fabric)


def _require_discovered(fabric: Json) -> None:
    if fabric["error"]:
        raise Unsuccessful(f"discovery failed: {fabric['error']}", Exit.UNREACHABLE)


def _report(fabric: Json, done: str, as_json: bool) -> None:
    if as_json:
        output.print_json(fabric)
    else:
        output.say(f"{done} {fabric['name']}")


def _print(remote: Remote, fabric: Json, as_json: bool) -> None:
    shown = {
        k: v for k, v in (fabric["config"] or {}).items() if k != "topology" or isinstance(v, str)
    }
    settings = " ".join(
        f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in shown.items()
    )
    hosts = [host["name"] for host in remote.items("hosts", fabric=fabric["id"])]
    more: output.Columns = {"settings": lambda _: settings, "hosts": lambda _: first_few(hosts, 8)}
    failed = [name for name, was in fabric.get("trial_results", {}).items() if was == "failed"]
    more = {**more, "failed its trial": lambda _: ", ".join(failed)}
    lengths = {"burn-in": "burn_in_seconds", "check every": "check_interval_seconds"}
    checks = {name: output.duration(field) for name, field in lengths.items() if fabric.get(field)}
    output.details(fabric, {**_COLUMNS, **more, **checks}, as_json)
    # Only a note, because the fabric may not list a host that is switched off.
    for fabric_name, our_name in shown.get("host_names", {}).items():
        if our_name not in hosts:
            output.note(f"host_names: the fabric lists no host '{fabric_name}' to call {our_name}")
    if not as_json:
        print()
        columns: output.Columns = {
            "switch": "name",
            "parent": "parent",
            "uplink": lambda s: s["uplink_gbytes_per_s"] and f"{s['uplink_gbytes_per_s']:g} GB/s",
            "devices": "device_count",
        }
        output.table(remote.items("switches", fabric=fabric["id"]), columns, False, "no switches")
        _print_skipped(fabric)


def _print_skipped(fabric: Json) -> None:
    if skipped := fabric.get("skipped"):
        print()
        output.table(skipped, {"skipped": "ref", "reason": "reason"}, False, "")
        if more := fabric["skipped_count"] - len(skipped):
            output.say(f"and {more} more")
