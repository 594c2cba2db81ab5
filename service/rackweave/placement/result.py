"""The planner's result when a request fits: each node's host and devices, and the paths between."""

from dataclasses import dataclass, field
from functools import cached_property

from rackweave.domain.compositions.plans import NetworkSpan, NodePaths, Uplink
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement.model import DeviceCandidate, HostCandidate, Pool
from rackweave.placement.search import network
from rackweave.placement.search.tree import TOP, Tree, bits


@dataclass(frozen=True)
class NodePlacement:
    host: HostCandidate
    devices: tuple[DeviceCandidate, ...]
    pool: Pool = field(default=Pool((), ()), compare=False, repr=False)
    tree: Tree = field(default_factory=lambda: Tree(()), compare=False, repr=False)

    @property
    def gpu_chassis(self) -> set[str | None]:
        return {device.switch for device in self.pooled if device.kind is DeviceKind.GPU}

    @property
    def pooled(self) -> list[DeviceCandidate]:
        return [device for device in self.devices if not device.built_in]

    @cached_property
    def paths(self) -> NodePaths:
        tree = self.tree
        ends = [tree.number(device.switch) for device in self.pooled]
        ends += [tree.number(self.host.switch)] if self.host.switch else []
        # Links to TOP are left out: they stand for unknown wiring, and are not real cables.
        links = [
            Uplink(
                switch=switch.name, parent=switch.parent, gbytes_per_s=switch.uplink_gbytes_per_s
            )
            for n in bits(tree.join(ends)[1])
            if tree.parents[n] != TOP and (switch := tree.switches[n]) and switch.parent
        ]
        chassis = sorted(map(tree.number, self.gpu_chassis))
        hub = tree.switches[tree.join(chassis)[0]] if chassis else None
        known = [link for link in links if link.gbytes_per_s]
        return NodePaths(
            host_id=self.host.id,
            gpu_chassis=[switch.name for n in chassis if (switch := tree.switches[n])],
            hub=hub.name if hub else None,
            links=links,
            narrowest_link=min(known, key=lambda link: link.gbytes_per_s or 0, default=None),
        )


@dataclass(frozen=True)
class Placement:
    nodes: tuple[NodePlacement, ...]
    cut_short: bool = False
    """Whether a limit ended the search, in which case a better placement may exist."""

    @property
    def device_ids(self) -> set[str]:
        return {device.id for node in self.nodes for device in node.devices}

    @property
    def host_ids(self) -> set[str]:
        return {node.host.id for node in self.nodes}

    @property
    def network(self) -> NetworkSpan | None:
        hosts = [node.host for node in self.nodes]
        if len(hosts) == 1:
            return None
        worst = network.cost_of(hosts).blocking_factor or 1
        edges = {(host.edge_switch, host.network or "") for host in hosts if host.edge_switch}
        return NetworkSpan(
            networks=sorted({host.network for host in hosts if host.network}),
            edge_switches=[name for name, _ in sorted(edges)],
            blocking_factor=None if worst == float("inf") else worst,
        )
