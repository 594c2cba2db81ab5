"""The hosts, devices and links of a composition or a plan, which a picture highlights."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

from rackweave.control.inventory.overview import FabricTopology
from rackweave.domain.compositions.plans import PlannedNode, Uplink


@dataclass(frozen=True)
class Highlight:
    ids: frozenset[str]
    """The ids of its hosts and devices."""
    leaving: frozenset[str]
    switches: frozenset[str | None]
    links: frozenset[str]
    """Each link is named by the switch at its lower end."""
    narrowest: tuple[Uplink, ...]
    """The links with the lowest bandwidth."""

    @classmethod
    def on(
        cls, topology: FabricTopology, nodes: Sequence[PlannedNode], leaving: Collection[str]
    ) -> Self:
        paths = topology.paths(nodes)
        links = {link.switch: link for path in paths for link in path.links}
        hosts = {path.host_id for path in paths}
        devices = [device for node in nodes if node.host_id in hosts for device in node.devices]
        switches = {host.switch for host in topology.hosts if host.id in hosts}
        switches |= {device.switch for device in devices if not device.built_in}
        switches |= {end for link in links.values() for end in (link.switch, link.parent)}
        least = min(filter(None, (link.gbytes_per_s for link in links.values())), default=0)
        return cls(
            frozenset(hosts | {device.id for device in devices}),
            frozenset(leaving),
            frozenset(switches),
            frozenset(links),
            tuple(link for link in links.values() if link.gbytes_per_s == least),
        )
