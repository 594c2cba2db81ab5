"""Turns a director's devices and topology into an observation."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from rackweave.common.director import DirectorState, Refused
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import Health
from rackweave.drivers.base import Observation, ObservedDevice, ObservedHost, ObservedSwitch
from rackweave.drivers.liqid import values
from rackweave.drivers.liqid.client import LiqidClient, kind_of
from rackweave.drivers.liqid.values import Item
from rackweave.drivers.tenant import Tenant

# By a kind's name in URL paths: our kind, and its name under `device/info/`.
_POOLED = {
    "gpu": (DeviceKind.GPU, "gpu"),
    "storage": (DeviceKind.NVME, "ssd"),
    "network": (DeviceKind.NIC, "link"),
    "fpga": (DeviceKind.FPGA, "fpga"),
    "memory": (DeviceKind.MEMORY, "mem"),
}
_NOT_SWITCHES = ("HOST", "MGMT")


def describe(
    client: LiqidClient, state: DirectorState, tenant: Tenant, host_names: Mapping[str, str]
) -> Observation:
    owners = tenant.ownership(state, client.computes())
    switches = _switches(client)
    infos: dict[str | None, Item] = {}
    for kind in sorted({kind_of(s) or "" for s in client.statuses.values()} & _POOLED.keys()):
        for info in client.session.items(f"device/info/{_POOLED[kind][1]}"):
            infos[values.text(info.get("name"))] = info
    hosts, devices = [], []
    for name, status in client.statuses.items():
        machine = state.machine_by_device.get(name)
        gid = values.hardware_id(status.get("swit_gid"))
        if gid is not None and gid not in switches:
            switches[gid] = ObservedSwitch(name=f"switch-{gid:x}")
        switch = None if gid is None else switches[gid].name
        if kind_of(status) == "compute":
            hosts.append(
                ObservedHost(
                    ref=name,
                    name=host_names.get(name, name),
                    switch=switch,
                    p2p=machine is not None and tenant.has_p2p(machine, name),
                    machine=machine.name if machine else None,
                    foreign=name in owners.foreign,
                )
            )
            continue
        info, kind = infos.get(name, {}), _POOLED[kind_of(status) or ""][0]
        megabytes = values.number(status.get("capacity(MB)"))
        devices.append(
            ObservedDevice(
                ref=name,
                name=name,
                kind=kind,
                model=values.text(info.get("model")) or _pci_id(status),
                serial=values.text(info.get("serial_num")),
                memory_gib=values.memory_gib(info.get("dram_size")),
                capacity_gib=round(megabytes * 10**6 / 2**30) if megabytes else None,
                link_generation=values.digits(info.get("busgen"))
                or values.digits(status.get("fabric_type")),
                link_lanes=values.digits(status.get("lanes"))
                or values.digits(info.get("buswidth")),
                switch=switch,
                health=_health(status),
                attached_to=owners.host_of.get(name),
                foreign=name in owners.foreign,
            )
        )
    return Observation(switches=list(switches.values()), hosts=hosts, devices=devices)


def _pci_id(status: Item) -> str:
    return ":".join(f"{values.hardware_id(status.get(key)) or 0:04x}" for key in ("vid", "did"))


def _health(status: Item) -> Health:
    if not (words := values.states(status)):
        return Health.WARNING
    return Health.OK if words <= {"active", "online", "ok"} else Health.FAILED


def _switches(client: LiqidClient) -> dict[int, ObservedSwitch]:
    """The switches by id. No real reply to this call is published, so any field may be missing."""
    items: list[Item] = []
    with suppress(Refused):
        for part in client.session.read("fabric/topology"):
            listed = part if isinstance(part, list) else [part]
            items += [item for item in listed if isinstance(item, dict)]
    found: dict[int, Item] = {}
    for item in items:
        component = item.get("hardwareComponent")
        if isinstance(component, dict) and str(component.get("type")).upper() not in _NOT_SWITCHES:
            gid = values.hardware_id(component.get("swit_gid"))
            if gid is not None:
                found.setdefault(gid, item)
    given = [values.text(item.get("name")) for item in found.values()]
    uses = Counter(given)
    names = {
        gid: name if name and uses[name] == 1 else f"switch-{gid:x}"
        for gid, name in zip(found, given, strict=True)
    }
    by_id = {values.text(item.get("id")): names[gid] for gid, item in found.items()}
    by_id.pop(None, None)
    switches = {}
    for gid, item in found.items():
        parent = by_id.get(values.text(item.get("parentId")))
        switches[gid] = ObservedSwitch(
            name=names[gid], parent=None if parent == names[gid] else parent
        )
    return switches
