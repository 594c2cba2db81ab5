"""`show`, `disable` and `enable`, which are the same for devices and for hosts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from rackweave.cli import output
from rackweave.cli.errors.exits import Exit, Unsuccessful
from rackweave.cli.options import AsJson, InFabric, expand_options, names
from rackweave.cli.request import connect, given
from rackweave.domain.inventory import chassis as whole_chassis
from rackweave.remote import Json, Remote

SERVICE_COLUMNS: output.Columns = {"in service": "in_service", **output.fields("note", "id")}


@dataclass(frozen=True)
class SomeHosts:
    hosts: Annotated[
        list[str],
        typer.Argument(metavar="NAME...", help="Hosts' names or ids.", autocompletion=names.hosts),
    ]
    fabric: InFabric = None

    def changes(self, remote: Remote, body: Json) -> dict[str, Json]:
        return dict.fromkeys(_ids(remote, "hosts", self.hosts, self.fabric), body)

    @property
    def is_one(self) -> bool:
        return len(self.hosts) == 1


@dataclass(frozen=True)
class SomeDevices:
    devices: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...", help="Devices' names or ids.", autocompletion=names.devices
        ),
    ] = None
    chassis: Annotated[
        str | None,
        typer.Option(
            "--chassis",
            "--switch",
            help="The devices in this chassis and below it, except those that are out of service "
            "for another reason.",
            autocompletion=names.switches,
        ),
    ] = None
    fabric: InFabric = None

    def changes(self, remote: Remote, body: Json) -> dict[str, Json]:
        """The body to send to each device, by its id."""
        if bool(self.devices) == (self.chassis is not None):
            raise typer.BadParameter("give either devices' names or --chassis")
        if self.chassis is None:
            return dict.fromkeys(_ids(remote, "devices", self.devices or (), self.fabric), body)
        name, inside = _chassis(remote, self.chassis, self.fabric)
        if not body["in_service"]:
            body = body | {"note": whole_chassis.marked(name, body.get("note"))}
        changes = {}
        for device in inside:
            if why := whole_chassis.why_it_stays_out(name, device["in_service"], device["note"]):
                output.note(f"{device['name']} stays out of service: {why}")
            else:
                changes[device["id"]] = body
        return changes

    @property
    def is_one(self) -> bool:
        return len(self.devices or ()) == 1


def _ids(remote: Remote, path: str, typed: Sequence[str], fabric: str | None) -> list[str]:
    """Look every name up first, so that nothing has changed if one is misspelt."""
    return [remote.call("GET", path, name, fabric=fabric)["id"] for name in typed]


def _chassis(remote: Remote, typed: str, fabric: str | None) -> tuple[str, list[Json]]:
    """A chassis's name, and the devices in it and in the switches below it."""
    switches = list(remote.items("switches", fabric=fabric))
    found = [each for each in switches if typed in (each["name"], each["id"])]
    if not found:
        from rackweave.documents import spelling  # Loads pydantic, so only on this error.

        hint = spelling.suggestion(typed, (each["name"] for each in switches))
        raise Unsuccessful(f"there is no chassis '{typed}'{hint}", Exit.NOT_FOUND)
    if len(found) > 1:
        message = (
            f"several fabrics have a chassis '{typed}'; add --fabric, such as {found[0]['fabric']}"
        )
        raise Unsuccessful(message, Exit.BAD_INPUT)
    name, fabric_id = found[0]["name"], found[0]["fabric_id"]
    parents = {each["name"]: each["parent"] for each in switches if each["fabric_id"] == fabric_id}
    below = whole_chassis.with_those_below(name, parents)
    return name, [d for d in remote.items("devices", fabric=fabric_id) if d["switch"] in below]


def add_commands(
    commands: typer.Typer, noun: str, columns: output.Columns, existing: Any, several: Any
) -> None:
    def change(chosen: SomeHosts | SomeDevices, body: Json, as_json: bool) -> None:
        remote = connect()
        changes = chosen.changes(remote, body).items()
        changed = [remote.call("PATCH", f"{noun}s", key, body=each) for key, each in changes]
        if chosen.is_one:
            output.details(changed[0], columns, as_json)
        else:
            brief = {**output.fields("name", "fabric", "state", "composition"), **SERVICE_COLUMNS}
            output.table(changed, brief, as_json, "nothing was changed")

    @commands.command(help=f"Show a {noun}.")
    def show(name: existing, fabric: InFabric = None, as_json: AsJson = False) -> None:
        output.details(connect().call("GET", f"{noun}s", name, fabric=fabric), columns, as_json)

    @commands.command(help=f"Take {noun}s out of service. Work that has them now goes on.")
    @expand_options
    def disable(
        chosen: several,
        note: Annotated[str | None, typer.Option(help="Why.")] = None,
        as_json: AsJson = False,
    ) -> None:
        change(chosen, given(in_service=False, note=note), as_json)

    @commands.command(help=f"Return {noun}s to service.")
    @expand_options
    def enable(chosen: several, as_json: AsJson = False) -> None:
        change(chosen, {"in_service": True}, as_json)
