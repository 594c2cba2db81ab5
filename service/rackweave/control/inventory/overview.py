"""Use cases for the console's summary of all fabrics, and its picture of one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.inventory.views import fabric_view, host_view
from rackweave.control.scheduling import candidates
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.compositions.plans import NodePaths, PlannedNode
from rackweave.domain.identity.access import READERS, Principal
from rackweave.domain.inventory.inventory import Fabric, Host
from rackweave.domain.inventory.overview import DeviceCount, DeviceSummary
from rackweave.domain.states import HostState
from rackweave.placement import DeviceCandidate, HostCandidate, NodePlacement, Switch
from rackweave.placement.search.tree import Tree
from rackweave.store.transaction import Tx


class FabricSummary(NamedTuple):
    fabric: Fabric
    hosts: int
    counts: list[DeviceCount]


class Fleet(NamedTuple):
    items: list[FabricSummary]
    next_cursor: str | None


@dataclass(frozen=True)
class FabricTopology:
    fabric: Fabric
    switches: list[Switch]
    hosts: list[Host]
    devices: list[DeviceSummary]

    def paths(self, nodes: Sequence[PlannedNode]) -> list[NodePaths]:
        """The paths through the switches, for those of the nodes that are on this fabric."""
        tree, hosts = Tree(self.switches), {host.id: host for host in self.hosts}
        return [
            NodePlacement(
                HostCandidate(host.id, host.name, switch=host.switch),
                tuple(
                    DeviceCandidate(d.id, d.name, d.kind, d.model, d.switch, built_in=d.built_in)
                    for d in node.devices
                ),
                tree=tree,
            ).paths
            for node in nodes
            if (host := hosts.get(node.host_id or ""))
        ]


def fleet(tx: Tx, who: Principal, request: PageRequest, name_part: str | None) -> Fleet:
    who.require(*READERS)
    fabrics, cursor = store.fabrics.page(tx, request, name_part)
    ids = [fabric.id for fabric in fabrics]
    hosts, counts = store.fleet.host_counts(tx, ids), defaultdict(list)
    for count in store.fleet.device_counts(tx, ids):
        counts[count.fabric_id].append(count)
    items = [FabricSummary(fabric_view(f, who), hosts.get(f.id, 0), counts[f.id]) for f in fabrics]
    return Fleet(items, cursor)


def totals(tx: Tx, who: Principal, fabric: str | None) -> list[tuple[str, int, int]]:
    """For hosts and for each kind of device: how many are free, and how many there are."""
    who.require(*READERS)
    fabric_id = lookup.fabric_id(tx, fabric)
    by_state = store.hosts.count_by_state(tx, fabric_id)
    hosts = [("host", by_state.get(HostState.FREE, 0), sum(by_state.values()))] if by_state else []
    return [*hosts, *store.fleet.device_totals(tx, fabric_id)]


def of_fabric(tx: Tx, who: Principal, reference: str) -> FabricTopology:
    who.require(*READERS)
    fabric = lookup.fabric(tx, reference)
    return FabricTopology(
        fabric_view(fabric, who),
        list(map(candidates.switch, store.fabrics.switches_of(tx, fabric.id))),
        [host_view(tx, host, who) for host in store.hosts.of_fabric(tx, fabric.id)],
        store.fleet.device_summaries(tx, fabric.id, who.scope),
    )
