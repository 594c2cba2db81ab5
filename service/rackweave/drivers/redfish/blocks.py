"""Reads a composition service, where a host has the resource blocks that are in its system."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rackweave.drivers.base import DriverContext
from rackweave.drivers.redfish import hardware
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.resource import Resource
from rackweave.drivers.redfish.state import (
    BLOCKS,
    Device,
    FabricState,
    Host,
    Machine,
    Port,
    is_ours,
    machine_name,
)

_LISTS = ("ResourceBlocks", "FreePool", "ActivePool")
_IN_USE = ("Composing", "Composed", "ComposedAndAvailable")


class Composition:
    def __init__(
        self, reader: Reader, context: DriverContext, service: Resource, client: str | None
    ) -> None:
        """`client` is the name under which the service assigns blocks to us."""
        self._reader = reader
        self._context = context
        self._systems = {s.uri: s for s in reader.members(reader.root(), "Systems")}
        self._compose_action = service.action("CompositionService.Compose")
        self._offers_creation = _offers_creation(reader.one(reader.root(), "Systems"))
        zones = reader.members(service, "ResourceZones")
        # A service may leave a block out of any one list, so read them all.
        found = [block for name in _LISTS for block in reader.members(service, name)]
        for holder in (*zones, *self._systems.values()):
            found += reader.each(holder, "Links", "ResourceBlocks")
        self.blocks = {block.uri: block for block in found}
        # Fetch the parts together. Those of a block that says it is a host are not needed.
        unknown = (block for block in self.blocks.values() if not _says_it_is_a_host(block))
        reader.fetch([part for block in unknown for part in hardware.part_links(block)])
        self._zones_of = self._holders(zones, "Zones")
        self._has_zones = any(self._zones_of.values())
        self._users_of = self._holders(list(self._systems.values()), "ComputerSystems")
        self._members: dict[str, set[str]] = defaultdict(set)
        for uri, users in self._users_of.items():
            for user in users:
                self._members[user].add(uri)
        self._reserved = {uri for uri, b in self.blocks.items() if _is_reserved(b, client)}
        for reservation in reader.members(service, "CompositionReservations"):
            self._reserved.update(reservation.links("ReservedResourceBlocks"))
        for uri, block in self.blocks.items():
            # A block may be made from other blocks. Only one of the two may have the link.
            self._reserved.update(block.links("Links", "SupplyingResourceBlocks"))
            if block.links("Links", "ConsumingResourceBlocks"):
                self._reserved.add(uri)

        self.hosts = {uri: block for uri, block in self.blocks.items() if self._is_host(block)}
        self._hosts_in: dict[str, set[str]] = defaultdict(set)
        for uri, block in self.hosts.items():
            # A block that is a whole server may list its system as a part, with no link.
            self._users_of[uri] |= self._systems.keys() & block.links("ComputerSystems")
            for user in self._users_of[uri]:
                self._hosts_in[user].add(uri)
        for uri, system in self._systems.items():
            # A server that accepts blocks is a host, even if it has no block of its own.
            if _is_physical(system) and _is_expandable(system) and not self._hosts_in[uri]:
                self.hosts[uri] = system
                self._users_of[uri], self._hosts_in[uri] = {uri}, {uri}
        self._hosts_by_zones: dict[frozenset[str], frozenset[str]] = {}

    def state(self) -> FabricState:
        hosts = {uri: self._host(uri) for uri in self.hosts}
        devices = {uri: self._device(uri, hosts) for uri in self.blocks if uri not in hosts}
        unused = (self.blocks[uri] for uri, device in devices.items() if device is None)
        return FabricState(
            BLOCKS,
            hosts,
            {uri: device for uri, device in devices.items() if device},
            {block.uri: hardware.why_unused(self._reader, block) for block in unused},
            self._compose_action,
            self._offers_creation,
        )

    def parts_in_use(self) -> set[str]:
        """The parts of every block that is in a system or reserved, whoever has it."""
        return {
            part
            for uri, block in self.blocks.items()
            if self._users_of[uri] or uri in self._reserved or _is_composed(block)
            for part in hardware.parts_of_block(self._reader, block)
        }

    def reserved_systems(self) -> set[str]:
        return {
            system for uri in self._reserved & self.hosts.keys() for system in self._users_of[uri]
        }

    def _host(self, uri: str) -> Host:
        block = self.hosts[uri]
        collection = self._reader.root().link("Systems")
        systems = [self._systems[s] for s in sorted(self._users_of[uri]) if s in self._systems]
        composed = [system for system in systems if not _is_physical(system)]
        usable = composed or [system for system in systems if self._takes_blocks(system, uri)]
        unlisted = any(system not in self._systems for system in self._users_of[uri])
        is_reserved = uri in self._reserved
        is_broken = _state(block) not in (None, "Unused", *_IN_USE)
        if not usable:
            unavailable = is_reserved or is_broken or _is_composed(block)
            return Host(
                ref=uri,
                ports=(Port(resource=block, collection=collection),),
                foreign=unavailable or unlisted,
                system=next(iter(systems), None),
            )
        system = usable[0]
        ours = is_ours(self._context, uri, system)
        shared = len(usable) > 1 or len(self._hosts_in[system.uri]) > 1 or unlisted
        unavailable = bool(composed) or is_reserved or is_broken
        # A system of no stated type may be a real server, unless we composed it ourselves.
        created = system.text("Name") == machine_name(self._context, uri)
        kind = system.text("SystemType") or ("Composed" if created else None)
        machine = Machine(
            resource=system,
            members=frozenset(self._members[system.uri]),
            disposable=ours and kind == "Composed",
        )
        foreign = shared or (unavailable and not ours)
        port = Port(resource=block, machines=(machine,), collection=collection)
        return Host(ref=uri, ports=(port,), foreign=foreign, system=system)

    def _takes_blocks(self, system: Resource, host: str) -> bool:
        """Whether devices are added to this physical system, rather than to a composed one.

        NEC's systems do not say so. They list their own block, and no other way is offered.
        """
        blocks = system.links("Links", "ResourceBlocks")
        can_compose = self._offers_creation or self._compose_action
        return _is_expandable(system) or (host in blocks and (len(blocks) > 1 or not can_compose))

    def _device(self, uri: str, hosts: Mapping[str, Host]) -> Device | None:
        block, users = self.blocks[uri], self._users_of[uri]
        found = hardware.of_block(self._reader, block)
        if found is None:
            return None
        holders = frozenset(host for user in users for host in self._hosts_in[user])
        reachable = self._hosts_that_reach(frozenset(self._zones_of[uri]))
        device = Device(
            ref=uri,
            resource=block,
            hardware=found,
            parts=hardware.parts_of_block(self._reader, block),
            hosts=holders,
            foreign=True,
            reachable_from=reachable if holders <= reachable else holders | reachable,
            in_transit=_state(block) == "Composing",
        )
        if not users:
            return replace(device, foreign=uri in self._reserved or _is_composed(block))
        if len(users) > 1 or _compositions(block) > 1 or len(holders) != 1:
            return device
        host = hosts[min(holders)]
        if host.foreign or not host.machines or uri not in host.machines[0].members:
            return device
        # We never reserve a block, but an adopted machine may come with reserved ones.
        ours = is_ours(self._context, host.ref, host.machines[0].resource)
        return replace(device, foreign=uri in self._reserved and not ours)

    def _holders(self, holders: Sequence[Resource], back_link: str) -> dict[str, set[str]]:
        """For each block, the holders that it is in. The link may be on either side alone."""
        found = {uri: set(block.links("Links", back_link)) for uri, block in self.blocks.items()}
        for holder in holders:
            for uri in holder.links("Links", "ResourceBlocks"):
                found[uri].add(holder.uri)
        return found

    def _is_host(self, block: Resource) -> bool:
        if block.words("ResourceBlockType") or _says_it_is_a_host(block):
            return _says_it_is_a_host(block)
        processors = self._reader.parts(block, "Processors")
        return any(processor.text("ProcessorType") == "CPU" for processor in processors)

    def _hosts_that_reach(self, zones: frozenset[str]) -> frozenset[str]:
        """The hosts that can use a block in these resource zones. Many blocks share the answer."""
        if zones not in self._hosts_by_zones:
            self._hosts_by_zones[zones] = frozenset(
                host
                for host in self.hosts
                if not self._has_zones or host not in self.blocks or self._zones_of[host] & zones
            )
        return self._hosts_by_zones[zones]


def _says_it_is_a_host(block: Resource) -> bool:
    types = block.words("ResourceBlockType")
    return bool(types & {"Compute", "ComputerSystem"} if types else block.links("ComputerSystems"))


def _offers_creation(systems: Resource | None) -> bool:
    """Whether the collection of systems says that a POST to it composes one."""
    if systems is None or systems.allows("POST") is not None:
        return bool(systems and systems.allows("POST"))
    offered = systems.parts("@Redfish.CollectionCapabilities", "Capabilities")
    # NEC's emulator refuses the POST, and has an entry with `useCase` in lower case.
    return any(entry.text("UseCase") == "ComputerSystemComposition" for entry in offered)


def _state(block: Resource) -> str | None:
    return block.text("CompositionStatus", "CompositionState")


def _compositions(block: Resource) -> float:
    """How many systems use the block, including those that our account cannot see."""
    return block.size("CompositionStatus", "NumberOfCompositions") or 0


def _is_composed(block: Resource) -> bool:
    return _state(block) in _IN_USE or block.text("Pool") == "Active" or _compositions(block) > 0


def _is_reserved(block: Resource, client: str | None) -> bool:
    is_assigned_elsewhere = block.text("Client") not in (None, client)
    return is_assigned_elsewhere or bool(block.flag("CompositionStatus", "Reserved"))


def _is_physical(system: Resource) -> bool:
    return system.text("SystemType") == "Physical"


def _is_expandable(system: Resource) -> bool:
    offers_action = system.action("ComputerSystem.AddResourceBlock") is not None
    return offers_action or "ExpandableSystem" in system.words("Composition", "UseCases")
