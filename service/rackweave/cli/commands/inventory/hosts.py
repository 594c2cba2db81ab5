"""The `host` commands."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from rackweave.cli import output
from rackweave.cli.commands.inventory.deleting import add_delete
from rackweave.cli.commands.inventory.maintenance import SERVICE_COLUMNS, SomeHosts, add_commands
from rackweave.cli.options import AsJson, InFabric, expand_options, name_or_id, names
from rackweave.cli.output import exports
from rackweave.cli.output.exports import InFormat, ToFile
from rackweave.cli.request import connect, given
from rackweave.domain.inventory.inventory import HostLinks, HostRole, NetworkKind
from rackweave.domain.states import HostState
from rackweave.remote import Json

app = typer.Typer()

Host = Annotated[str, name_or_id("host", names.hosts)]


def _agent(host: Json) -> str | None:
    return host["agent"] and ("online" if host["agent"]["online"] else "offline")


_COLUMNS: output.Columns = {
    **output.fields("name", "fabric", "switch", "state", "composition"),
    "agent": _agent,
    "role": "role",
    "agent version": lambda host: host["agent"] and host["agent"]["version"],
}


def _data_roots(agent: Json) -> str:
    owned = agent["project_data_roots"]
    return ", ".join(
        f"{root} ({', '.join(p for p in owned if root in owned[p]) or 'shared'})"
        for root in agent["data_roots"]
    )


_DETAILS: output.Columns = {
    **_COLUMNS,
    "missing from the fabric": lambda host: not host["present"] or None,
    "data roots": lambda host: host["agent"] and _data_roots(host["agent"]),
    "max devices": "max_devices",
    "hot-plug": "hot_plug",
    "agentless": "agentless",
    "has an uncleaned drive": lambda host: host["has_uncleaned_drive"] or None,
    "links": lambda host: ", ".join(
        f"{name}={value}" for name, value in host["links"].items() if value is not None
    ),
    **SERVICE_COLUMNS,
}


@app.command("list")
def list_hosts(
    fabric: InFabric = None,
    state: Annotated[HostState | None, typer.Option(help="Only in this state.")] = None,
    switch: Annotated[
        str | None, typer.Option(help="Only on this switch.", autocompletion=names.switches)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List hosts."""
    items = connect().items("hosts", fabric=fabric, state=state, switch=switch)
    output.table(items, _COLUMNS, as_json, "no hosts match")


add_commands(app, "host", _DETAILS, Host, SomeHosts)
add_delete(
    app,
    "host",
    names.hosts,
    lambda host: not host["present"],
    "settings, built-in devices, maintenance windows and agents' tokens",
)


def _link_option(field: str) -> Any:
    return typer.Option(help=HostLinks.model_fields[field].description, rich_help_panel="Links")


@dataclass(frozen=True)
class LinkOptions:
    network: Annotated[str | None, _link_option("network")] = None
    network_gbits_per_s: Annotated[float | None, _link_option("network_gbits_per_s")] = None
    network_kind: Annotated[NetworkKind | None, _link_option("network_kind")] = None
    edge_switch: Annotated[str | None, _link_option("edge_switch")] = None
    blocking_factor: Annotated[float | None, _link_option("blocking_factor")] = None
    host_link_gbytes_per_s: Annotated[float | None, _link_option("host_link_gbytes_per_s")] = None
    local_disk_gbytes_per_s: Annotated[float | None, _link_option("local_disk_gbytes_per_s")] = None


@app.command()
@expand_options
def configure(
    name: Host,
    *,
    hot_plug: Annotated[
        bool | None,
        typer.Option("--hot-plug/--no-hot-plug", help="Whether devices can move while it runs."),
    ] = None,
    agentless: Annotated[
        bool | None,
        typer.Option(
            "--agentless/--no-agentless",
            help="Move devices with no agent to check. Detaching one in use can crash the host.",
        ),
    ] = None,
    max_devices: Annotated[
        int | None, typer.Option(help="How many it can take; 0 for no limit.")
    ] = None,
    role: Annotated[HostRole | None, typer.Option(help="`storage` keeps it for volumes.")] = None,
    link_options: LinkOptions,
    forget_links: Annotated[
        bool,
        typer.Option(
            "--forget-links", help="Take back all that was stated before.", rich_help_panel="Links"
        ),
    ] = False,
    fabric: InFabric = None,
    as_json: AsJson = False,
) -> None:
    """Say what a host can do, and how it is connected."""
    links = given(**vars(link_options))
    if forget_links:
        links = dict.fromkeys(HostLinks.model_fields) | links
    body = given(
        hot_plug=hot_plug,
        agentless=agentless,
        max_devices=max_devices,
        role=role,
        links=links or None,
    )
    output.details(
        connect().call("PATCH", "hosts", name, body=body, fabric=fabric), _DETAILS, as_json
    )


@app.command()
def forget_agent(name: Host, fabric: InFabric = None, as_json: AsJson = False) -> None:
    """Say that a host has no agent any more, as after reinstalling it."""
    output.details(
        connect().call("DELETE", "hosts", name, "agent", fabric=fabric), _DETAILS, as_json
    )


@app.command("export")
def export_hosts(fabric: InFabric = None, chosen: InFormat = None, file: ToFile = None) -> None:
    """Write hosts as CSV or JSON."""
    exports.export("hosts", chosen, file, fabric=fabric)
