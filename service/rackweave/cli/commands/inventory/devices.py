"""`capacity`, and the `device` commands. Those that free held drives are in `drives.py`."""

from dataclasses import dataclass
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.commands.inventory.deleting import add_delete
from rackweave.cli.commands.inventory.maintenance import SERVICE_COLUMNS, SomeDevices, add_commands
from rackweave.cli.options import AsJson, InFabric, expand_options, name_or_id, names, times
from rackweave.cli.options.choices import DeviceKind
from rackweave.cli.output import checks, exports
from rackweave.cli.output.exports import InFormat, ToFile
from rackweave.cli.request import connect, given
from rackweave.domain.states import DeviceState, Health
from rackweave.remote import Json

app = typer.Typer()

Device = Annotated[str, name_or_id("device", names.devices)]
OfKind = Annotated[DeviceKind | None, typer.Option(help="Only of this kind.", case_sensitive=False)]

_NO_FABRIC = "nothing found; is a fabric registered? See `rackweave fabric list`"


def _size(device: Json) -> str | None:
    size = device["memory_gib"] or device["capacity_gib"]
    return size and f"{size:g} GiB"


def _link(device: Json) -> str:
    generation, lanes = device["link"]["generation"], device["link"]["lanes"]
    return " ".join(filter(None, (generation and f"Gen{generation}", lanes and f"x{lanes}")))


_COLUMNS: output.Columns = {
    **output.fields("name", "fabric", "model"),
    "size": _size,
    **output.fields("switch", "state", "health", "composition"),
}
_DETAILS: output.Columns = {
    **_COLUMNS,
    **output.fields("host", "kind", "serial"),
    "built in": "built_in",
    "link": _link,
    **output.fields("socket", "contents"),
    "held because": "hold_reason",
    "kept for": "kept_for",
    "kept owner": "kept_owner",
    "kept until": output.deadline("kept_until"),
    "labels": lambda device: ", ".join(f"{k}={v}" for k, v in device["labels"].items()),
    **checks.DEVICE_COLUMNS,
    **SERVICE_COLUMNS,
}


def capacity(fabric: InFabric = None, kind: OfKind = None, as_json: AsJson = False) -> None:
    items = connect().items("capacity", fabric=fabric, kind=kind)
    output.table(items, output.fields("kind", "model", "free", "total"), as_json, _NO_FABRIC)


@dataclass(frozen=True)
class Filters:
    fabric: InFabric = None
    kind: OfKind = None
    state: Annotated[DeviceState | None, typer.Option(help="Only in this state.")] = None
    health: Annotated[Health | None, typer.Option(help="Only of this health.")] = None
    model: Annotated[
        str | None,
        typer.Option(help="Only of this model, such as a100.", autocompletion=names.models),
    ] = None
    switch: Annotated[
        str | None,
        typer.Option(help="Only in this switch or chassis.", autocompletion=names.switches),
    ] = None
    composition: Annotated[
        str | None,
        typer.Option(help="Only in this composition.", autocompletion=names.compositions),
    ] = None
    label: Annotated[
        str | None, typer.Option(metavar="KEY=VALUE", help="Only with this label.")
    ] = None
    host: Annotated[
        str | None,
        typer.Option(help="Only attached to this host, or in it.", autocompletion=names.hosts),
    ] = None
    built_in: Annotated[
        bool | None, typer.Option("--built-in/--pooled", help="Only devices of that sort.")
    ] = None
    in_service: Annotated[
        bool | None, typer.Option("--in-service/--out-of-service", help="Only those in that state.")
    ] = None


@app.command("list")
@expand_options
def list_devices(filters: Filters, as_json: AsJson = False) -> None:
    """List devices."""
    items = connect().items("devices", **vars(filters))
    hint = "; `rackweave capacity` lists the models" if filters.model else ""
    output.table(items, _COLUMNS, as_json, "no devices match" + hint)


add_commands(app, "device", _DETAILS, Device, SomeDevices)
add_delete(
    app,
    "device",
    names.devices,
    lambda device: device["health"] == Health.MISSING,
    "labels, notes and the results of checks",
)


@app.command()
def label(
    name: Device,
    labels: Annotated[list[str], typer.Argument(metavar="KEY=VALUE...", help="KEY= removes one.")],
    fabric: InFabric = None,
    as_json: AsJson = False,
) -> None:
    """Set or remove a device's labels."""
    if not all("=" in item for item in labels):
        raise typer.BadParameter("write each label as KEY=VALUE")
    body = {"labels": {key: value or None for key, value in (i.split("=", 1) for i in labels)}}
    changed = connect().call("PATCH", "devices", name, body=body, fabric=fabric)
    output.details(changed, _DETAILS, as_json)


@app.command("configure")
def configure_device(
    name: Device,
    socket: Annotated[int | None, typer.Option(help="The CPU socket that it hangs from.")] = None,
    forget_socket: Annotated[
        bool, typer.Option("--forget-socket", help="Go by the fabric again.")
    ] = False,
    fabric: InFabric = None,
    as_json: AsJson = False,
) -> None:
    """Say where a device sits, for estimates."""
    if (socket is not None) == forget_socket:
        raise typer.BadParameter("give either --socket or --forget-socket")
    changed = connect().call("PATCH", "devices", name, body={"socket": socket}, fabric=fabric)
    output.details(changed, _DETAILS, as_json)


@app.command("check")
def check_device(
    name: Device,
    burn_in: Annotated[int | None, times.length(help="Keep it under load this long.")] = None,
    cancel: Annotated[bool, typer.Option("--cancel", help="Cancel its pending check.")] = False,
    fabric: InFabric = None,
    as_json: AsJson = False,
) -> None:
    """Have the server check a GPU once it is free, also one that is out of service."""
    if cancel and burn_in is not None:
        raise typer.BadParameter("give either --burn-in or --cancel")
    method, body = ("DELETE", None) if cancel else ("POST", given(burn_in_seconds=burn_in))
    changed = connect().call(method, "devices", name, "check", body=body, fabric=fabric)
    output.details(changed, _DETAILS, as_json)


@app.command("export")
def export_devices(fabric: InFabric = None, chosen: InFormat = None, file: ToFile = None) -> None:
    """Write devices as CSV or JSON. The CSV has a column for each label, and can be imported."""
    exports.export("devices", chosen, file, fabric=fabric)
