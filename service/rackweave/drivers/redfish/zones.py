"""Reads zoned fabrics, where a host has the endpoints that share a zone with its own."""

from collections import Counter, defaultdict
from dataclasses import replace

from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import FabricUnavailable
from rackweave.drivers.redfish import servers, volumes
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.state import ZONES, Device, FabricState, Host, Port
from rackweave.drivers.redfish.zone_layout import Layout, is_host
from rackweave.drivers.redfish.zone_targets import Targets

_ZONED_TYPES = ("PCIe", "CXL", None)


def read_zones(reader: Reader, context: DriverContext, memory_unit_gib: int) -> FabricState:
    if reader.root().link("Fabrics") is None:
        raise FabricUnavailable("the service offers neither Fabrics nor resource blocks to use")
    layouts, storage_fabrics, skipped = [], [], {}
    for fabric in reader.members(reader.root(), "Fabrics"):
        if (kind := fabric.text("FabricType")) == "NVMeOverFabrics":
            storage_fabrics.append(fabric)
        elif kind in _ZONED_TYPES:
            layouts.append(Layout(reader, fabric))
        else:
            skipped[fabric.uri] = f"it is a fabric of type {kind}, not PCIe or CXL"

    hosts = _hosts(reader, context, layouts)
    devices: dict[str, Device] = {}
    for layout in layouts:
        found = Targets(reader, context, layout, hosts, memory_unit_gib)
        devices |= found.devices
        skipped |= found.skipped
        hosts |= {ref: replace(hosts[ref], foreign=True) for ref in found.hosts_with_unknown_memory}
    for fabric in storage_fabrics:
        for each in filter(is_host, reader.members(fabric, "Endpoints")):
            hosts[each.uri] = Host(ref=each.uri, ports=(Port(resource=each),), foreign=True)
    if storage_fabrics:
        zoned = {drive.uri for device in devices.values() for drive in device.hardware.drives}
        drives = volumes.read_drives(reader, storage_fabrics)
        devices |= {uri: drive for uri, drive in drives.items() if uri not in zoned}
    return FabricState(ZONES, hosts, devices, skipped)


def parts_in_use(reader: Reader) -> set[str]:
    """The endpoints that are in a zone, whoever has them, and the hardware behind them."""
    return {
        part
        for fabric in reader.members(reader.root(), "Fabrics")
        if fabric.text("FabricType") in _ZONED_TYPES
        for part in Layout(reader, fabric).parts_in_use()
    }


def _hosts(reader: Reader, context: DriverContext, layouts: list[Layout]) -> dict[str, Host]:
    host_of = servers.host_refs(context, (e for each in layouts for e in each.initiators.values()))
    ports, sharing = defaultdict(list), set()
    for layout in layouts:
        shared = layout.shared_zones(host_of)
        for uri in sorted(layout.initiators):
            ports[host_of[uri]].append(layout.port(context, uri))
            # What we put in a shared zone would go to the other hosts too.
            if shared.intersection(layout.zones_of[uri]):
                sharing.add(host_of[uri])
    systems = {ref: servers.system_of(own[0].resource) for ref, own in ports.items()}
    reader.fetch(list(filter(None, systems.values())))
    # Where two ports of a server are still two hosts, switching one off would stop the other.
    uses = Counter(systems.values())
    return {
        ref: Host(
            ref=ref,
            ports=tuple(sorted(ports[ref], key=lambda port: port.resource.uri != ref)),
            foreign=ref in sharing,
            system=reader.part(system) if system and uses[system] == 1 else None,
        )
        for ref, system in systems.items()
    }
