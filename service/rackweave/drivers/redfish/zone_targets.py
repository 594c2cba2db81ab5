"""Finds the devices behind the endpoints of one zoned fabric, and which hosts have them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.drivers.base import DriverContext
from rackweave.drivers.redfish import hardware, memory
from rackweave.drivers.redfish.connections import Connection
from rackweave.drivers.redfish.hardware import Hardware
from rackweave.drivers.redfish.memory import Memory
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.resource import Resource
from rackweave.drivers.redfish.state import Device, Host, machine_name
from rackweave.drivers.redfish.zone_layout import Layout


class Targets:
    def __init__(
        self,
        reader: Reader,
        context: DriverContext,
        layout: Layout,
        hosts: Mapping[str, Host],
        memory_unit_gib: int,
    ) -> None:
        self._layout = layout
        self._host_of = {port.resource.uri: ref for ref, h in hosts.items() for port in h.ports}
        self._all_hosts = self._hosts_of(layout.initiators)
        self._naming: dict[str, list[Connection]] = defaultdict(list)
        for connection in layout.connections:
            # A connection that names no chunk grants all that is behind its targets.
            for uri in connection.chunks or connection.targets:
                self._naming[uri].append(connection)

        self._endpoints_of: dict[str, list[str]] = defaultdict(list)
        self.devices: dict[str, Device] = {}
        self.skipped: dict[str, str] = {}
        reader.fetch([uri for each in layout.targets for uri in sorted(hardware.entities(each))])
        for endpoint in layout.targets:
            found = hardware.of_endpoint(reader, endpoint)
            may_be_memory = found is None or found.kind is DeviceKind.MEMORY
            if may_be_memory and (units := memory.units(reader, endpoint, memory_unit_gib * 1024)):
                for unit in units:
                    self._add(unit.ref, endpoint, unit.hardware, unit.memory)
            elif found:
                # An accelerator may have memory of its own, which a connection grants with it.
                chunks = memory.named_chunks(reader, endpoint)
                own = Memory(chunk=chunks[0]) if len(chunks) == 1 else None
                self._add(endpoint.uri, endpoint, found, own)
            elif not _is_a_switch(endpoint):
                self.skipped[endpoint.uri] = hardware.why_unused(reader, endpoint)

        chunk_of = {
            r: d.memory.chunk.uri for r, d in self.devices.items() if d.memory and d.memory.chunk
        }
        # A chunk that another device already stands for must not be given out a second time.
        for ref, chunk in chunk_of.items():
            if ref != chunk:
                self.devices.pop(chunk, None)

        known = {*chunk_of.values(), *(part for d in self.devices.values() for part in d.parts)}
        self.hosts_with_unknown_memory = self._hosts_of(
            initiator
            for each in layout.connections
            if each.chunks - known
            and each.resource.text("Name")
            != machine_name(context, min(each.initiators, default=""))
            for initiator in each.initiators
        )

    def _hosts_of(self, initiators: Iterable[str]) -> frozenset[str]:
        return frozenset(self._host_of[uri] for uri in initiators if uri in self._host_of)

    def _add(self, ref: str, endpoint: Resource, found: Hardware, own: Memory | None) -> None:
        is_zoned = bool(self._layout.zones_of[endpoint.uri])
        zoned_with = self._hosts_of(self._layout.ports_zoned_with(endpoint.uri))
        chunks = {own.chunk.uri} if own and own.chunk else set()
        parts = {ref, *hardware.entities(endpoint), *found.volumes, *chunks}
        holders, reachable, is_taken = zoned_with, self._all_hosts, is_zoned and not zoned_with
        collection = self._layout.fabric.link("Connections")
        # A pool may have several ports. The last one is used, but any can give the unit away.
        ports = self._endpoints_of[ref]
        ports.append(endpoint.uri)
        if ref != endpoint.uri and collection:
            # A pool's zones say only who can reach it. Connections say who has each unit.
            holders, parts, is_taken = frozenset(), set(), False
            reachable = zoned_with if is_zoned else reachable
        elif ref != endpoint.uri:
            # Zones give a pool only as a whole, so we cannot give out one unit of it.
            holders = self._hosts_of(u for p in ports for u in self._layout.ports_zoned_with(p))
            is_taken = True
        if own:
            naming = {c.resource.uri: c for u in (*chunks, *ports) for c in self._naming[u]}
            granting = tuple(naming.values())
            own = replace(own, collection=collection, connections=granting)
            if found.kind is DeviceKind.MEMORY:
                holders |= self._hosts_of(uri for each in granting for uri in each.initiators)
            is_taken |= not all(self._grants_only(c, endpoint, ref, chunks) for c in granting)
        self.devices[ref] = Device(
            ref=ref,
            resource=endpoint,
            hardware=found,
            parts=frozenset(parts),
            hosts=holders,
            foreign=is_taken or len(holders) > 1,
            reachable_from=reachable if holders <= reachable else holders | reachable,
            fabric=self._layout.fabric.uri,
            memory=own,
        )

    def _grants_only(
        self, connection: Connection, endpoint: Resource, ref: str, chunks: set[str]
    ) -> bool:
        """Whether deleting the connection takes just this device, and only from hosts we know."""
        is_known = connection.initiators and connection.initiators <= self._host_of.keys()
        is_whole_pool = ref != endpoint.uri and not connection.chunks
        own = {endpoint.uri, *hardware.entities(endpoint), *chunks}
        is_only = connection.parts <= own and connection.chunks <= chunks and not is_whole_pool
        return bool(is_known) and is_only


def _is_a_switch(endpoint: Resource) -> bool:
    return any(each.text("EntityType") == "Switch" for each in endpoint.parts("ConnectedEntities"))
