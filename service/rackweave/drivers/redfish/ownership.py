"""Reads a service in one style, and marks as foreign what any part of its model gives to others.

Resource blocks, zones and connections can each give hardware to someone, and a service may have
all three. They are compared by the processors and drives that they name.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import FabricUnavailable
from rackweave.drivers.redfish import connections, zones
from rackweave.drivers.redfish.blocks import Composition
from rackweave.drivers.redfish.config import RedfishConfig
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.state import ZONES, Device, FabricState, Host


def read_state(reader: Reader, config: RedfishConfig, context: DriverContext) -> FabricState:
    service = reader.one(reader.root(), "CompositionService")
    composition = None
    if service and service.flag("ServiceEnabled") is not False:
        composition = Composition(reader, context, service, config.client or config.username)
    # Choose the style by the link and not by its members: a service that is starting has none.
    offers_blocks = service is not None and service.link("ResourceBlocks") is not None
    if config.style == "zones" or (config.style == "auto" and not offers_blocks):
        found = zones.read_zones(reader, context, config.memory_unit_gib)
    elif composition:
        found = composition.state()
    else:
        raise FabricUnavailable("the composition service is absent or off; try style=zones")

    taken = zones.parts_in_use(reader)
    reserved = composition.reserved_systems() if composition else set()
    taken |= composition.parts_in_use() if composition else set()
    fabrics = reader.members(reader.root(), "Fabrics")
    host_of = {port.resource.uri: ref for ref, host in found.hosts.items() for port in host.ports}
    grants = {
        part: {host_of.get(initiator, initiator) for initiator in initiators}
        for part, initiators in connections.grants(connections.read(reader, fabrics)).items()
    }
    connected = _hosts_with_unzoned_devices(found, grants)

    def is_given_away(device: Device) -> bool:
        if not device.hosts:
            return any(part in taken or part in grants for part in device.parts)
        # A connection names endpoints, so only where hosts are endpoints can we tell whose it is.
        users = set[str]().union(*(grants.get(part, ()) for part in device.parts))
        return found.style is ZONES and not users <= device.hosts

    def is_in_others_use(host: Host) -> bool:
        is_reserved = host.system is not None and host.system.uri in reserved
        return found.style is ZONES and (is_reserved or host.ref in connected)

    foreign = {ref for ref, host in found.hosts.items() if host.foreign or is_in_others_use(host)}
    hosts = {ref: replace(host, foreign=ref in foreign) for ref, host in found.hosts.items()}
    # We never change a foreign host, so a release would wait for ever for its devices to leave.
    devices = {
        ref: replace(d, foreign=d.foreign or bool(d.hosts & foreign) or is_given_away(d))
        for ref, d in found.devices.items()
    }
    return replace(found, hosts=hosts, devices=devices)


def _hosts_with_unzoned_devices(found: FabricState, grants: Mapping[str, set[str]]) -> set[str]:
    """Hosts that have a device through a connection alone. Only memory is ours to give so."""
    zoned_with: dict[str, set[str]] = defaultdict(set)
    for device in found.devices.values():
        for part in grants.keys() & device.parts:
            zoned_with[part] |= device.hosts
    return {host for part, hosts in zoned_with.items() for host in grants[part] - hosts}
