"""How long the GPUs take to share one step's gradients.

The strategy decides how many bytes cross each link. Transfers are pipelined, so a phase lasts as
long as its slowest link takes. The constants are typical of the hardware, and are not fitted.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from rackweave.domain.benchmarks.training import Strategy
from rackweave.domain.estimates import Layout
from rackweave.domain.inventory.inventory import NetworkKind
from rackweave.placement.estimator.layout import pcie_rate
from rackweave.placement.estimator.profiles import BUCKET_BYTES

# The share of a link's nominal rate that is left after headers and flow control.
_LINK_EFFICIENCY = 0.75
_SOCKET_MEMORY_GBYTES_PER_S = 100
# The kernel limits TCP however fast the link is: SHARCNET sees 30 to 40 Gb/s over InfiniBand.
_MAX_TCP_GBITS_PER_S = 35
_LATENCY_SECONDS = {NetworkKind.RDMA: 5e-6, NetworkKind.TCP: 50e-6}

RING_STRATEGIES = (Strategy.REPLICATED, Strategy.SHARDED)
"""Under mixed precision, sharding moves as many bytes as an all-reduce: it gathers 16-bit weights
twice, and scatters 32-bit gradients once. Both overlap with computing."""


class Transfer(NamedTuple):
    seconds: float
    link: str


def exchange(strategy: Strategy, layout: Layout, gradient_bytes: int) -> Transfer | None:
    """The time of the whole exchange and its slowest link, or None if nothing has to move."""
    if strategy in RING_STRATEGIES:
        # One ring all-reduce passes through every GPU, so there is a single phase.
        around = _all_reduced(gradient_bytes, layout.gpus_per_node)
        buckets = math.ceil(gradient_bytes / BUCKET_BYTES)
        phases = [
            [
                *_between_gpus(layout, around),
                *_between_nodes(layout, gradient_bytes, buckets, crossing=1),
            ]
        ]
    else:
        # Gradients go to the server, and only then do parameters come back.
        within = _through_host if strategy is Strategy.PARAMETER_SERVER_CPU else _between_gpus
        elsewhere = (layout.nodes - layout.nodes_per_edge_switch) / max(layout.nodes - 1, 1)
        phases = [
            [*within(layout, 2 * gradient_bytes)],
            [*_between_nodes(layout, gradient_bytes, layout.nodes, crossing=elsewhere)],
        ]
    slowest = [max(phase) for phase in phases if phase]
    if not slowest:
        return None
    return Transfer(sum(transfer.seconds for transfer in slowest), max(slowest).link)


def _all_reduced(size: float, members: int) -> float:
    """The bytes that each member sends in a ring all-reduce of `size` bytes."""
    return 2 * size * (members - 1) / members


def _over(link: str, size: float, gbytes_per_s: float) -> Transfer:
    return Transfer(size / (gbytes_per_s * 1e9 * _LINK_EFFICIENCY), link)


def _between_gpus(layout: Layout, size: float) -> Iterator[Transfer]:
    """Each GPU of a node passes `size` to the next, so a boundary is crossed once each way."""
    if layout.gpus_per_node == 1:
        return
    pcie = pcie_rate(layout.gpu_link_gbytes_per_s, layout.nvlink)
    # With no direct path, data is copied out to host memory and then in again.
    staged = 2 * size
    if not layout.p2p:
        yield _over("GPU link", staged, pcie)
        yield from _through_host(layout, size)
        return
    yield _over("GPU link", size, layout.gpu_link_gbytes_per_s)
    if layout.nvlink:
        return
    if layout.uplink_gbytes_per_s and layout.gpus_per_chassis != layout.gpus_per_node:
        yield _over("chassis uplink", size, layout.uplink_gbytes_per_s)
    if layout.gpus_per_socket < layout.gpus_per_node:
        yield _over("between sockets", staged, min(pcie, layout.host_link_gbytes_per_s))


def _through_host(layout: Layout, size: float) -> Iterator[Transfer]:
    """Each GPU moves `size` to or from host memory, so a shared link carries it for them all."""
    yield _over("GPU link", size, pcie_rate(layout.gpu_link_gbytes_per_s, layout.nvlink))
    if layout.uplink_gbytes_per_s and layout.gpus_per_chassis:
        yield _over("chassis uplink", size * layout.gpus_per_chassis, layout.uplink_gbytes_per_s)
    per_socket = size * layout.gpus_per_socket
    yield _over("host link", per_socket, layout.host_link_gbytes_per_s)
    # Each byte is written to host memory once, and read from it once.
    yield _over("host memory", 2 * per_socket, _SOCKET_MEMORY_GBYTES_PER_S)


def _between_nodes(
    layout: Layout, gradient_bytes: int, messages: int, crossing: float
) -> Iterator[Transfer]:
    """`crossing` is the share of a node's traffic, at worst, that leaves its edge switch."""
    if layout.nodes == 1:
        return
    size = _all_reduced(gradient_bytes, layout.nodes)
    port = layout.network_gbits_per_s / 8
    transfers = [_over("network", size, port)]
    if layout.uplink_gbytes_per_s:  # Pooled GPUs reach the host's network card through it.
        transfers.append(_over("chassis uplink", size, layout.uplink_gbytes_per_s))
    if layout.network_kind is NetworkKind.TCP:
        transfers.append(Transfer(size * 8 / (_MAX_TCP_GBITS_PER_S * 1e9), "network"))
    if layout.nodes_per_edge_switch < layout.nodes and layout.blocking_factor > 1:
        transfers.append(
            _over("between edge switches", size * crossing, port / layout.blocking_factor)
        )
    # Each message goes up a tree of the nodes and down again.
    latency = messages * 2 * math.log2(layout.nodes) * _LATENCY_SECONDS[layout.network_kind]
    for transfer in transfers:
        yield Transfer(transfer.seconds + latency, transfer.link)
