"""`reservations`, `timeline`, and the commands for maintenance windows."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson, InFabric, InProject, names, times
from rackweave.cli.output.compositions import describe_request
from rackweave.cli.request import connect, given
from rackweave.domain.common.name_lists import first_few, ranges
from rackweave.remote import Json, Remote

maintenance = typer.Typer()

Fabric = Annotated[
    str,
    typer.Argument(metavar="FABRIC", help="A fabric's name or id.", autocompletion=names.fabrics),
]
WindowId = Annotated[str, typer.Argument(metavar="ID", help="From `rackweave maintenance list`.")]

_WINDOW: output.Columns = {
    "fabric": "fabric",
    "covers": lambda window: window["host"] or window["switch"] or "everything",
    "starts": output.deadline("starts_at"),
    "ends": output.local_time("ends_at"),
    "note": "note",
    "affects": lambda window: first_few([each["name"] for each in window["affected"]]) or None,
    "id": "id",
}


def reservations(project: InProject = None, as_json: AsJson = False) -> None:
    columns: output.Columns = {
        **output.fields("name", "project", "owner"),
        "nodes": "node_count",
        "each node": lambda c: describe_request(c["request"]),
        "starts": output.deadline("starts_at"),
        "ends": output.local_time("expires_at"),
        "at risk": "reason",
    }
    found = connect().items("compositions", state="reserved", project=project)
    in_order = sorted(found, key=lambda composition: composition["starts_at"])
    empty = "no reservations; make one with `rackweave compose --start`"
    output.table(in_order, columns, as_json, empty)


def _only_fabric(remote: Remote) -> str:
    fabrics = [each["name"] for each in remote.call("GET", "fabrics", limit=4)["items"]]
    if len(fabrics) != 1:
        known = (
            f"there are {', '.join(fabrics[:3])}{' and more' * len(fabrics[3:])}"
            if fabrics
            else "none is registered"
        )
        raise typer.BadParameter(f"name a fabric; {known}")
    return str(fabrics[0])


def timeline(
    fabric: Annotated[
        str | None,
        typer.Argument(
            metavar="[FABRIC]",
            help="Needed only if there are several.",
            autocompletion=names.fabrics,
        ),
    ] = None,
    since: Annotated[str | None, times.moment(help="Default: now.")] = None,
    until: Annotated[str | None, times.moment(help="Default: a week later.")] = None,
    as_json: AsJson = False,
) -> None:
    remote = connect()
    found = remote.call(
        "GET", "fabrics", fabric or _only_fabric(remote), "timeline", since=since, until=until
    )
    if as_json:
        output.print_json(found)
        return
    rows = [e | {"host": host["host"]} for host in found["hosts"] for e in host["entries"]]
    # A window may cover a chassis with no hosts, so each gets one line of its own.
    rows = [row for row in rows if row["kind"] != "maintenance"]
    rows += map(_as_entry, found["windows"])
    columns: output.Columns = {
        "where": "host",
        "what": lambda row: row["kind"] + (" (at risk)" if row["at_risk"] else ""),
        "starts": output.local_time("starts_at"),
        "ends": output.local_time("ends_at"),
        **output.fields("name", "project"),
        "devices": lambda row: ranges(row["devices"]) or None,
    }
    in_order = sorted(rows, key=lambda row: row["starts_at"])
    output.table(in_order, columns, False, "no leases, reservations or maintenance in that period")


def _as_entry(window: Json) -> Json:
    where = window["host"] or window["switch"] or window["fabric"]
    unused: Json = {"project": None, "devices": [], "at_risk": False}
    return window | {"host": where, "kind": "maintenance", "name": window["note"], **unused}


@maintenance.command()
def add(
    fabric: Fabric,
    start: Annotated[str, times.period_part(help="Such as `tue 9am`, or `now`.")],
    until: Annotated[str, times.period_part(help="Such as 12:00, or 3h after the start.")],
    switch: Annotated[
        str | None, typer.Option(help="Only this chassis, and all that is below it.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="Only this host.", autocompletion=names.hosts)
    ] = None,
    note: Annotated[str | None, typer.Option(help="What will be done. Users see it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Schedule maintenance (for admins). Whoever already runs into it is told, not ended."""
    starts_at, ends_at = times.period(start, until)
    body = given(fabric=fabric, switch=switch, host=host, note=note)
    body |= {"starts_at": starts_at.isoformat(), "ends_at": ends_at.isoformat()}
    _print_window(connect().call("POST", "maintenance-windows", body=body), as_json)


@maintenance.command("list")
def list_windows(fabric: InFabric = None, as_json: AsJson = False) -> None:
    """List the maintenance windows that have not ended."""
    found = connect().items("maintenance-windows", fabric=fabric)
    in_order = sorted(found, key=lambda window: window["starts_at"])
    output.table(in_order, _WINDOW, as_json, "no maintenance is scheduled")


@maintenance.command()
def show(window: WindowId, as_json: AsJson = False) -> None:
    """Show a maintenance window, and what runs into it."""
    _print_window(connect().call("GET", "maintenance-windows", window), as_json)


@maintenance.command()
def remove(window: WindowId) -> None:
    """Call off a maintenance window, or end it early (for admins)."""
    connect().call("DELETE", "maintenance-windows", window)
    output.say(f"removed {window}")


def _print_window(window: Json, as_json: bool) -> None:
    output.details(window, {k: v for k, v in _WINDOW.items() if k != "affects"}, as_json)
    if window["affected"] and not as_json:
        output.say("\nThese run into it:")
        columns: output.Columns = {
            **output.fields("name", "project", "owner", "state"),
            "expires": output.deadline("expires_at"),
        }
        output.table(window["affected"], columns, False, "")
