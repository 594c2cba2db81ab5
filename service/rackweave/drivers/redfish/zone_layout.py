"""Reads which endpoints of one Redfish fabric are in which zones."""

from collections import defaultdict
from collections.abc import Mapping

from rackweave.drivers.base import DriverContext
from rackweave.drivers.redfish import connections, hardware
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.resource import Resource
from rackweave.drivers.redfish.state import Machine, Port, machine_name


class Layout:
    """The endpoints, zones and connections of one Redfish fabric."""

    def __init__(self, reader: Reader, fabric: Resource) -> None:
        self.fabric = fabric
        self._endpoints = {e.uri: e for e in reader.members(fabric, "Endpoints")}
        self.connections = connections.read(reader, [fabric])
        # The collection may leave out an initiator that only a connection names.
        named = sorted({uri for each in self.connections for uri in each.initiators})
        for endpoint in map(reader.part, reader.fetch(named)):
            if endpoint.uri.startswith(f"{fabric.uri}/") and is_host(endpoint):
                self._endpoints[endpoint.uri] = endpoint
        zones = reader.members(fabric, "Zones")
        for endpoint in self._endpoints.values():
            zones += reader.each(endpoint, "Links", "Zones")
        # The default zone is where unused endpoints are kept, and it connects nothing.
        self._zones = {zone.uri: zone for zone in zones if not _is_default(zone)}
        members = {
            # Intel RSD lists them outside Links up to version 2.2.
            uri: {*zone.links("Links", "Endpoints"), *zone.links("Endpoints")}
            for uri, zone in self._zones.items()
        }
        for uri, endpoint in self._endpoints.items():
            for zone_uri in self._zones.keys() & endpoint.links("Links", "Zones"):
                members[zone_uri].add(uri)
        self._members = {zone: frozenset(endpoints) for zone, endpoints in members.items()}
        self.zones_of: dict[str, list[str]] = defaultdict(list)
        for zone_uri in sorted(members):
            for uri in members[zone_uri]:
                self.zones_of[uri].append(zone_uri)
        for uri in sorted(self.zones_of):
            self._endpoints[uri] = reader.get(uri)
        self.initiators = {uri: e for uri, e in self._endpoints.items() if is_host(e)}
        self.targets = [e for uri, e in self._endpoints.items() if uri not in self.initiators]
        self._ports_in = {zone: uris & self.initiators.keys() for zone, uris in members.items()}

    def ports_zoned_with(self, endpoint: str) -> set[str]:
        return {port for zone in self.zones_of[endpoint] for port in self._ports_in[zone]}

    def parts_in_use(self) -> set[str]:
        zoned = set[str]().union(*self._members.values())
        # The same hardware may have a second port. Only one of the two endpoints may say so.
        parts = {part for uri in zoned for part in hardware.entities(self._endpoints[uri])}
        for uri, endpoint in self._endpoints.items():
            other_ports = endpoint.links("Links", "MutuallyExclusiveEndpoints")
            if uri in zoned:
                parts.update(other_ports)
            elif zoned.intersection(other_ports):
                parts.add(uri)
        return zoned | parts

    def port(self, context: DriverContext, uri: str) -> Port:
        # Delete only zones that we created: on some switches a port cannot get a new one.
        name = machine_name(context, uri)
        machines = tuple(
            Machine(
                resource=self._zones[zone],
                members=self._members[zone],
                disposable=self._zones[zone].text("Name") == name,
            )
            for zone in self.zones_of[uri]
        )
        return Port(
            resource=self._endpoints[uri],
            fabric=self.fabric.uri,
            machines=machines,
            collection=self.fabric.link("Zones"),
        )

    def shared_zones(self, host_of: Mapping[str, str]) -> set[str]:
        """The zones that reach several hosts, directly or as routed by a zone of zones."""
        hosts_in = {zone: {host_of[uri] for uri in uris} for zone, uris in self._ports_in.items()}
        routed = {
            uri: self._zones.keys() & zone.links("Links", "ContainsZones")
            for uri, zone in self._zones.items()
            if zone.flag("DefaultRoutingEnabled")
        }
        for uri, zone in self._zones.items() if routed else ():
            for outer in routed.keys() & zone.links("Links", "ContainedByZones"):
                routed[outer].add(uri)
        reached = {zone: set(hosts) for zone, hosts in hosts_in.items()}
        for inner in routed.values():
            # Two hosts are enough to make a zone shared.
            hosts = sorted({host for zone in inner for host in hosts_in[zone]})[:2]
            for uri in inner:
                reached[uri].update(hosts)
        return {zone for zone, hosts in reached.items() if len(hosts) > 1}


def _is_default(zone: Resource) -> bool:
    return zone.text("ZoneType") == "Default"


def is_host(endpoint: Resource) -> bool:
    return any(
        entity.text("EntityRole") == "Initiator" or entity.text("EntityType") == "RootComplex"
        for entity in endpoint.parts("ConnectedEntities")
    )
