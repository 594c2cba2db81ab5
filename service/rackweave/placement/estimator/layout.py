"""Fills in the unknown parts of a hardware layout with defaults, and lists those assumptions."""

from typing import TypeVar

from rackweave.domain.estimates import Layout, LayoutSpec
from rackweave.domain.inventory.inventory import NetworkKind

T = TypeVar("T")

_GEN4_X16 = 32.0
_GEN5_X16 = 64.0


def pcie_rate(gpu_link: float, nvlink: bool) -> float:
    """The rate of a GPU's PCIe link to its host, in GB/s."""
    return min(gpu_link, _GEN4_X16) if nvlink else gpu_link


def complete(known: LayoutSpec, nodes: int, gpus_per_node: int) -> tuple[Layout, list[str]]:
    """The completed layout, and those of its assumptions that could change an estimate."""
    assumptions = []

    def assume(value: T | None, default: T, text: str, matters: bool = True) -> T:
        if value is None and matters:
            assumptions.append(text.format(default))
        return default if value is None else value

    peers = gpus_per_node > 1
    link = assume(known.gpu_link_gbytes_per_s, _GEN4_X16, "a GPU's link is PCIe at {:g} GB/s")
    fast = link > _GEN5_X16
    nvlink = assume(known.nvlink, fast, "so fast a GPU link is NVLink", fast and peers)
    pcie = pcie_rate(link, nvlink)
    p2p = assume(known.p2p, True, "GPU peer-to-peer is on", peers and not nvlink)
    per_socket = assume(
        known.gpus_per_socket, gpus_per_node, "a node's GPUs share one socket", peers and not nvlink
    )

    per_chassis = uplink = None
    if known.gpus_per_chassis or known.uplink_gbytes_per_s:
        per_chassis = assume(
            known.gpus_per_chassis, gpus_per_node, "a node's GPUs share one chassis", peers
        )
        uplink = assume(known.uplink_gbytes_per_s, pcie, "a chassis's uplink carries {:g} GB/s")
    # Pooled GPUs share one PCIe slot of the host. For built-in GPUs, a socket has lanes for two.
    host_link = assume(
        known.host_link_gbytes_per_s,
        pcie if per_chassis else 2 * pcie,
        "a socket and its GPUs exchange {:g} GB/s in all",
        peers,
    )

    several = nodes > 1
    network = assume(known.network_gbits_per_s, 100.0, "the network carries {:g} Gb/s", several)
    kind = assume(known.network_kind, NetworkKind.RDMA, "the network has RDMA", several)
    if (known.blocking_factor or 1) > 1:
        guess, text = 1, "each node is under an edge switch of its own"
    else:
        guess, text = nodes, "the nodes share one edge switch"
    per_switch = assume(known.nodes_per_edge_switch, guess, text, several)
    apart = per_switch < nodes
    blocking = assume(known.blocking_factor, 1.0, "the network does not block", apart)
    if apart and blocking > 1:
        assumptions.append("other jobs use their full share of the edge switches' uplinks")

    if known.storage_gbytes_per_s is None and known.shared_storage_gbytes_per_s is None:
        assumptions.append("storage keeps up")
    if known.decode_rate is None:
        assumptions.append("the CPUs decode the input fast enough")
    layout = Layout(
        nodes=nodes,
        gpus_per_node=gpus_per_node,
        gpu_link_gbytes_per_s=link,
        nvlink=nvlink,
        p2p=p2p,
        gpus_per_chassis=per_chassis and min(per_chassis, gpus_per_node),
        uplink_gbytes_per_s=uplink,
        gpus_per_socket=min(per_socket, gpus_per_node),
        host_link_gbytes_per_s=host_link,
        network_gbits_per_s=network,
        network_kind=kind,
        nodes_per_edge_switch=min(per_switch, nodes),
        blocking_factor=blocking,
        storage_gbytes_per_s=known.storage_gbytes_per_s,
        shared_storage_gbytes_per_s=known.shared_storage_gbytes_per_s,
        decode_rate=known.decode_rate,
    )
    return layout, assumptions
