"""Reads a service's switches and chassis into a tree, and finds each host and device in it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from rackweave.drivers.base import ObservedSwitch
from rackweave.drivers.redfish import hardware
from rackweave.drivers.redfish.names import name_all
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.resource import Resource
from rackweave.drivers.redfish.state import Device, FabricState

# Redfish calls these chassis too, but they are only what a card is packed in.
_CARRIERS = ("Module", "Card", "Cartridge", "Component", "Sled", "Blade")
_MAX_NESTING = 8


class Topology:
    """A device on no known switch is placed in its chassis, which is listed as a switch."""

    def __init__(self, reader: Reader, state: FabricState) -> None:
        self._reader = reader
        fabrics = reader.members(reader.root(), "Fabrics")
        switches = {s.uri: s for f in fabrics for s in reader.member_parts(f, "Switches")}
        self._ports = {uri: reader.member_parts(s, "Ports") for uri, s in switches.items()}
        self._switch_of = {port.uri: uri for uri, ports in self._ports.items() for port in ports}
        self._note_endpoints(switches.values(), fabrics)
        housed = {c: uri for uri, s in switches.items() for c in s.links("Links", "Chassis")}

        places: dict[str, str | None] = {}
        for ref, device in state.devices.items():
            places[ref] = self._plugged_into([device.resource.uri, *sorted(device.parts)])
            if places[ref] is None and (chassis := self._chassis(device)):
                places[ref] = housed.get(chassis, chassis)
        for ref, host in state.hosts.items():
            ports = [port.resource for port in host.ports]
            parts = [uri for port in ports for uri in port.links("Processors")]
            system = [host.system.uri] if host.system else []
            places[ref] = self._plugged_into([*(port.uri for port in ports), *parts, *system])

        names = name_all(sorted({*switches, *filter(None, places.values())}))
        uplinks = self._uplinks(Counter(places[ref] for ref in state.hosts))
        self.switch_of = {ref: names[uri] for ref, uri in places.items() if uri}
        """The name of the switch that each host and device is on, if it is known."""
        self.switches = [
            ObservedSwitch(name=name, parent=names[uplink[0]], uplink_gbytes_per_s=uplink[1])
            if (uplink := uplinks.get(uri))
            else ObservedSwitch(name=name)
            for uri, name in sorted(names.items())
        ]

    def _note_endpoints(self, switches: Iterable[Resource], fabrics: list[Resource]) -> None:
        """Note the switch of each endpoint and of its hardware. The link may be on either side."""
        for uri, ports in self._ports.items():
            # A port that leads to another switch may list all that is behind that one.
            for port in (port for port in ports if not self._neighbour(uri, port)):
                for associated in port.links("Links", "AssociatedEndpoints"):
                    self._switch_of.setdefault(associated, uri)
        listed = {e: switch.uri for switch in switches for e in switch.links("Links", "Endpoints")}
        for endpoint in (
            e for fabric in fabrics for e in self._reader.members(fabric, "Endpoints")
        ):
            own = endpoint.links("Links", "ConnectedPorts") + endpoint.links("Links", "Ports")
            if switch := self._plugged_into([endpoint.uri, *own]) or listed.get(endpoint.uri):
                for uri in (endpoint.uri, *hardware.entities(endpoint)):
                    self._switch_of.setdefault(uri, switch)

    def _plugged_into(self, uris: Iterable[str]) -> str | None:
        return next((self._switch_of[uri] for uri in uris if uri in self._switch_of), None)

    def _neighbour(self, switch: str, port: Resource) -> str | None:
        far = port.links("Links", "ConnectedSwitchPorts") + port.links("Links", "ConnectedPorts")
        found = [*port.links("Links", "ConnectedSwitches"), self._plugged_into(far)]
        return next((uri for uri in found if uri in self._ports and uri != switch), None)

    def _chassis(self, device: Device) -> str | None:
        holders = [device.resource, *map(self._reader.part, sorted(device.hardware.sources))]
        uri = next(filter(None, (holder.link("Links", "Chassis") for holder in holders)), None)
        for _ in range(_MAX_NESTING):
            if uri is None or (chassis := self._reader.part(uri)).failure:
                return None
            if chassis.text("ChassisType") not in _CARRIERS:
                return uri
            uri = chassis.link("Links", "ContainedBy")
        return None

    def _cables(self) -> Iterator[tuple[str, str, Resource]]:
        for uri, ports in self._ports.items():
            for port in ports:
                if (other := self._neighbour(uri, port)) and port.text("LinkStatus") != "LinkDown":
                    yield uri, other, port

    def _uplinks(self, hosts_on: Counter[str | None]) -> dict[str, tuple[str, float | None]]:
        """Each switch's parent, and the GB/s to it. A mesh is cut down to its shortest paths."""
        gbits: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        below = set()
        for uri, other, port in self._cables():
            gbits[uri][other] += port.size("CurrentSpeedGbps") or 0
            gbits[other][uri] += 0  # Only one end may have the link.
            below.add(
                {"UpstreamPort": uri, "DownstreamPort": other}.get(str(port.text("PortType")))
            )
        uplinks: dict[str, tuple[str, float | None]] = {}
        reached: set[str] = set()
        for root in sorted(gbits, key=lambda uri: (uri in below, -hosts_on[uri], uri)):
            queue = [] if root in reached else [root]
            reached.add(root)
            for parent in queue:
                for child in sorted(gbits[parent].keys() - reached):
                    speed = max(gbits[parent][child], gbits[child][parent])
                    uplinks[child] = parent, speed / 8 or None
                    reached.add(child)
                    queue.append(child)
        return uplinks
