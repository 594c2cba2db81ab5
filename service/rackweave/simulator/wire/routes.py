"""The routes of Liqid's REST API v2, answered by the simulated director."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rackweave import __version__
from rackweave.common.director import Machine, Refused
from rackweave.simulator.faults import Call
from rackweave.simulator.wire import SIMULATED_COMPONENT, objects
from rackweave.simulator.wire.fabric import Accepted, ServedFabric
from rackweave.simulator.wire.objects import Item, WireDevice


@dataclass(frozen=True)
class Request:
    query: dict[str, str]
    body: Any


Handler = Callable[..., list[Any] | Accepted]
_ROUTES: list[tuple[str, re.Pattern[str], Call | None, Handler]] = []
_KIND = "(compute|gpu|storage|network|fpga|memory|mem)"


def _route(method: str, path: str, call: Call | None = None) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        named = Call.SURVEY if method == "GET" else call
        _ROUTES.append((method, re.compile(path), named, handler))
        return handler

    return register


def find(method: str, path: str) -> tuple[Call | None, Handler, tuple[str, ...]] | None:
    """Return the route's name in faults, its handler, and the handler's arguments from the path."""
    for allowed, pattern, call, handler in _ROUTES:
        if allowed == method and (match := pattern.fullmatch(path)):
            return call, handler, match.groups()
    return None


def _of_kind(fabric: ServedFabric, kind: str) -> list[WireDevice]:
    devices = fabric.catalogue.devices.values()
    return [device for device in devices if kind in (device.kind.path, device.kind.info)]


def _device(fabric: ServedFabric, kind: str, relator: Item) -> str:
    status = relator["deviceStatus"]
    device = fabric.catalogue.find(status.get("name"), status.get("dev_id"))
    if kind not in (device.kind.path, device.kind.info):
        raise Refused(f"{device.name} is not of the kind {kind}")
    return device.key


def _machine(fabric: ServedFabric, number: Any) -> Machine:
    return fabric.director.machine(int(number))


@_route("GET", "(fabric/id|coordinates|version|fabric/topology|devices/count)")
def _fact(fabric: ServedFabric, request: Request, which: str) -> list[Any]:
    component = "director" if fabric.scenario.real_devices else SIMULATED_COMPONENT
    counts = Counter(device.kind.counter for device in fabric.catalogue.devices.values())
    counts["plx_cnt"] = len(fabric.scenario.topology.switches)
    facts = {
        "fabric/id": objects.FABRIC_ID,
        "coordinates": objects.COORDINATES,
        "version": {"component": component, "version": __version__, "branch": objects.NONE},
        "fabric/topology": fabric.catalogue.topology(),
        "devices/count": {
            f"{k}_cnt": counts[f"{k}_cnt"] for k in ("comp", "gpu", "targ", "link", "fpga", "plx")
        },
    }
    return [facts[which]]


@_route("GET", f"status(?:/{_KIND})?")
def _statuses(fabric: ServedFabric, request: Request, kind: str | None) -> list[Any]:
    devices = _of_kind(fabric, kind) if kind else list(fabric.catalogue.devices.values())
    if request.query.get("filter", "").lower() == "true":
        grouped = fabric.wiring.grouped()
        devices = [device for device in devices if device.key not in grouped]
    return [fabric.catalogue.status(device, fabric.shows_off(device.key)) for device in devices]


@_route("GET", "manager/network/ipmi/cpu")
def _bmc_settings(fabric: ServedFabric, request: Request) -> list[Any]:
    return [objects.bmc_settings(h) for h in _of_kind(fabric, "compute") if fabric.has_bmc(h.key)]


@_route("GET", "device/info/(cpu|gpu|ssd|link|fpga|mem)")
def _infos(fabric: ServedFabric, request: Request, kind: str) -> list[Any]:
    return [fabric.catalogue.info(device) for device in _of_kind(fabric, kind)]


@_route("GET", "(group|machine)/nextid")
def _next_id(fabric: ServedFabric, request: Request, of: str) -> list[Any]:
    return [
        fabric.wiring.next_group_id() if of == "group" else str(fabric.wiring.next_machine_id())
    ]


def _matching(items: list[Item], request: Request, *keys: str) -> list[Item]:
    wanted = {key: request.query[key] for key in keys if key in request.query}
    return [item for item in items if all(str(item[key]) == value for key, value in wanted.items())]


@_route("GET", "group")
def _groups(fabric: ServedFabric, request: Request) -> list[Any]:
    groups = [objects.group(group) for group in fabric.wiring.groups.values()]
    return _matching(groups, request, "grp_id", "group_name")


@_route("POST", "group", Call.CREATE_GROUP)
def _create_group(fabric: ServedFabric, request: Request) -> list[Any]:
    group = fabric.director.create_group(request.body["group_name"], int(request.body["grp_id"]))
    return [objects.group(group)]


@_route("DELETE", r"group/(\d+)", Call.DELETE_GROUP)
def _delete_group(fabric: ServedFabric, request: Request, number: str) -> list[Any]:
    gone = objects.group(fabric.director.group(int(number)))
    fabric.director.delete_group(int(number))
    return [gone]


@_route("GET", "predevice")
def _predevices(fabric: ServedFabric, request: Request) -> list[Any]:
    """Given only a group, list its free devices. Some directors also list those in machines."""
    group = fabric.director.group(int(request.query["grp_id"]))
    machine = _machine(fabric, request.query["mach_id"]) if "mach_id" in request.query else None
    held = (
        group.free if machine is None else machine.devices if machine.group == group.id else set()
    )
    found = [fabric.catalogue.predevice(d, group, machine) for d in fabric.catalogue.in_order(held)]
    return _matching(found, request, "dev_type")


@_route("GET", "machine")
def _machines(fabric: ServedFabric, request: Request) -> list[Any]:
    machines = [fabric.catalogue.machine(machine) for machine in fabric.wiring.machines.values()]
    return _matching(machines, request, "mach_id", "mach_name", "grp_id")


@_route("POST", "machine", Call.CREATE_MACHINE)
def _create_machine(fabric: ServedFabric, request: Request) -> list[Any]:
    body = request.body
    made = fabric.director.create_machine(
        int(body["grp_id"]), body["mach_name"], int(body["mach_id"])
    )
    return [fabric.catalogue.machine(made)]


@_route("DELETE", r"machine/(\d+)", Call.DELETE_MACHINE)
def _delete_machine(fabric: ServedFabric, request: Request, number: str) -> list[Any]:
    gone = fabric.catalogue.machine(_machine(fabric, number))
    fabric.director.delete_machine(int(number))
    return [gone]


def _edit_route(
    method: str, path: str, call: Call, arguments: Callable[..., tuple[Any, ...]]
) -> None:
    """Add the route for one step of an edit. Its reply repeats the body of the request."""

    @_route(method, path, call)
    def handle(fabric: ServedFabric, request: Request, *parts: str) -> list[Any]:
        fabric.refuse_while_reprogramming()
        getattr(fabric.director, call)(*arguments(fabric, request.body, *parts))
        return [request.body]


def _pool(fabric: ServedFabric, body: Item) -> tuple[int]:
    return (int(body["grp_id"]),)


def _pool_and_device(fabric: ServedFabric, body: Item, kind: str) -> tuple[int, str]:
    return int(body["group"]["grp_id"]), _device(fabric, kind, body)


def _target(fabric: ServedFabric, body: Item) -> tuple[int]:
    return (int(body["mach_id"]),)


def _target_and_device(fabric: ServedFabric, body: Item, kind: str) -> tuple[int, str]:
    return int(body["machine"]["mach_id"]), _device(fabric, kind, body["groupDeviceRelator"])


_edit_route("POST", "pool/edit", Call.EDIT_POOL, _pool)
_edit_route("POST", "pool/done", Call.FINISH_POOL_EDIT, _pool)
_edit_route("POST", "pool/cancel", Call.CANCEL_POOL_EDIT, _pool)
_edit_route("POST", f"predevice/{_KIND}", Call.ADD_TO_GROUP, _pool_and_device)
_edit_route("DELETE", f"predevice/{_KIND}", Call.REMOVE_FROM_GROUP, _pool_and_device)
_edit_route("POST", "fabric/edit", Call.EDIT_FABRIC, _target)
_edit_route("POST", "fabric/edit/cancel", Call.CANCEL_FABRIC_EDIT, _target)
_edit_route("POST", f"relate/{_KIND}", Call.CONNECT, _target_and_device)
_edit_route("DELETE", f"relate/{_KIND}", Call.DISCONNECT, _target_and_device)


@_route("POST", "fabric/reprogram", Call.REPROGRAM)
def _reprogram(fabric: ServedFabric, request: Request) -> list[Any] | Accepted:
    machine = _machine(fabric, request.body["mach_id"])
    return fabric.reprogram(machine.id) or [fabric.catalogue.machine(machine)]


@_route("GET", r"task/(\d+)")
def _task(fabric: ServedFabric, request: Request, number: str) -> list[Any]:
    return [{"command_execution_state": fabric.task_state(int(number))}]


@_route("POST", "machine/p2p", Call.SET_P2P)
def _set_p2p(fabric: ServedFabric, request: Request) -> list[Any]:
    machine = _machine(fabric, request.body["mach_id"])
    fabric.director.set_p2p(machine.id, {"on": True, "off": False}[request.body["p2p"]])
    return [fabric.catalogue.machine(machine)]


@_route("PUT", r"power/(start|shutdown|reboot|restart)/(\d+)/(\d+)", Call.SET_POWER)
def _power(fabric: ServedFabric, request: Request, verb: str, group: str, number: str) -> list[Any]:
    machine = _machine(fabric, number)
    if machine.group != int(group):
        raise Refused(f"machine {number} is not in group {group}")
    fabric.set_power(machine.id, verb)
    return [fabric.catalogue.machine(machine)]


@_route("PUT", "device/(0x[0-9a-fA-F]{8})", Call.ERASE)
def _erase(fabric: ServedFabric, request: Request, dev_id: str) -> list[Any]:
    device = fabric.catalogue.find(dev_id=dev_id)
    fabric.erase(device.key)
    return [{"async_id": str(fabric.wiring.erasures[device.key]), "device_id": device.dev_id}]


@_route("GET", "device/erase//?(0x[0-9a-fA-F]{8})")
def _erasure(fabric: ServedFabric, request: Request, dev_id: str) -> list[Any]:
    device = fabric.catalogue.find(dev_id=dev_id)
    began, state = fabric.erasure(device.key)
    return [{"device_id": device.dev_id, "execution_date": began, "command_execution_state": state}]


@_route("POST", "digest/([^/]+)")
def _issue_key(fabric: ServedFabric, request: Request, label: str) -> list[Any]:
    key = fabric.issue_key(label)
    return [{"digest_id": str(len(fabric.keys)), "digest_key": key, "digest_label": label}]


@_route("DELETE", "digest/([^/]+)")
def _revoke_key(fabric: ServedFabric, request: Request, label: str) -> list[Any]:
    if fabric.keys.pop(label, None) is None:
        raise Refused(f"there is no key labelled {label}")
    return [label]
