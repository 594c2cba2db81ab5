"""Reading the layout of some nodes (their links, chassis and network) from the stored topology."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rackweave import store
from rackweave.domain.common.values import SLOWEST_RATE
from rackweave.domain.compositions.plans import PlannedNode
from rackweave.domain.inventory.inventory import Device, DeviceKind, HostLinks, NetworkKind
from rackweave.store.records.inventory import SwitchRecord
from rackweave.store.transaction import Tx

Facts = dict[str, Any]
"""Values for the fields of a `LayoutSpec`. None means that a value is not known."""

# Nominal GB/s of one lane, one way, by PCIe generation.
_LANE = {1: 0.25, 2: 0.5, 3: 1.0, 4: 2.0, 5: 4.0, 6: 8.0, 7: 16.0, 8: 32.0}


def gpus_of(node: PlannedNode) -> list[Device]:
    return [device for device in node.devices if device.kind is DeviceKind.GPU]


def distinct_layouts(tx: Tx, nodes: Sequence[PlannedNode]) -> tuple[list[Facts], list[str]]:
    """The distinct layouts among the nodes, and the assumptions made. Every node must have GPUs."""
    fabric_ids = dict.fromkeys(node.devices[0].fabric_id for node in nodes)
    switches = {key: {s.name: s for s in store.fabrics.switches_of(tx, key)} for key in fabric_ids}
    hosts = {host.id: host for key in fabric_ids for host in store.hosts.of_fabric(tx, key)}
    own_hosts = [hosts[str(node.host_id)] for node in nodes]
    links = [host.effective_links for host in own_hosts]
    shared = _network(links) | {"shared_storage_gbytes_per_s": _pooled_drives(nodes, switches)}
    different: list[Facts] = []
    for node, host, own in zip(nodes, own_hosts, links, strict=True):
        facts = shared | _node(node, host.switch, own, switches[host.fabric_id])
        if facts not in different:
            different.append(facts)

    assumptions = []
    if len({link.network for link in links} - {None}) > 1:
        assumptions.append("the hosts' different networks are joined like edge switches")
    return different, assumptions


def _network(links: Sequence[HostLinks]) -> Facts:
    """The network's speed and layout, taking the worst value among the nodes for each."""
    kinds = {link.network_kind for link in links}
    edges = Counter((link.network, link.edge_switch) for link in links)
    return {
        "network_gbits_per_s": _slowest(link.network_gbits_per_s for link in links),
        "network_kind": next((k for k in (NetworkKind.TCP, NetworkKind.RDMA) if k in kinds), None),
        "nodes_per_edge_switch": max(edges.values()) if all(edge for _, edge in edges) else None,
        "blocking_factor": max(filter(None, (k.blocking_factor for k in links)), default=None),
    }


def _node(
    node: PlannedNode,
    host_switch: str | None,
    links: HostLinks,
    switches: Mapping[str, SwitchRecord],
) -> Facts:
    gpus = gpus_of(node)
    chassis = Counter(gpu.switch for gpu in gpus if not gpu.built_in)
    sockets = Counter(gpu.socket for gpu in gpus)
    link = _slowest(map(_link_rate, gpus))
    drives = [device for device in node.devices if device.kind is DeviceKind.NVME]
    own_disk = (
        None if any(not drive.built_in for drive in drives) else links.local_disk_gbytes_per_s
    )
    return {
        "gpu_link_gbytes_per_s": link,
        "nvlink": False if link else None,
        # The fabric's peer-to-peer setting does not apply to built-in GPUs.
        "p2p": node.p2p if chassis.total() > 1 else None,
        "gpus_per_chassis": max(chassis.values(), default=None),
        "uplink_gbytes_per_s": _slowest_uplink([host_switch, *chassis], switches),
        "gpus_per_socket": None if None in sockets else max(sockets.values()),
        "host_link_gbytes_per_s": links.host_link_gbytes_per_s,
        "storage_gbytes_per_s": own_disk or _total(map(_link_rate, drives)),
    }


def _pooled_drives(
    nodes: Sequence[PlannedNode], switches: Mapping[str, Mapping[str, SwitchRecord]]
) -> float | None:
    """The total rate of the uplinks of the drives' chassis, which all nodes share."""
    drives = [d for node in nodes for d in node.devices if d.kind is DeviceKind.NVME]
    chassis = dict.fromkeys((drive.fabric_id, drive.switch or "") for drive in drives)
    if any(name not in switches[fabric_id] for fabric_id, name in chassis):
        return None
    return _total(switches[fabric_id][name].uplink_gbytes_per_s for fabric_id, name in chassis)


def _link_rate(device: Device) -> float | None:
    lane, lanes = _LANE.get(device.link.generation or 0), device.link.lanes or 0
    return lane * lanes if lane and 0 < lanes <= 32 else None


def _slowest_uplink(
    ends: Sequence[str | None], switches: Mapping[str, SwitchRecord]
) -> float | None:
    """The slowest uplink on the paths between these switches, up to their common ancestor."""
    paths = [_path_to_root(end, switches) for end in ends]
    between = set[str]().union(*paths) - paths[0].intersection(*paths)
    return _slowest(switches[name].uplink_gbytes_per_s for name in between)


def _path_to_root(name: str | None, switches: Mapping[str, SwitchRecord]) -> set[str]:
    path: set[str] = set()
    # A real fabric's parents are not checked for cycles.
    while name is not None and name in switches and name not in path:
        path.add(name)
        name = switches[name].parent
    return path


def _slowest(rates: Iterable[float | None]) -> float | None:
    known = [max(rate, SLOWEST_RATE) for rate in rates if rate]
    return min(known, default=None)


def _total(rates: Iterable[float | None]) -> float | None:
    """The sum of the rates. None if there are none, or if any is unknown."""
    found = list(rates)
    return max(sum(filter(None, found)), SLOWEST_RATE) if found and all(found) else None
