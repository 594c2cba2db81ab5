"""What every kind of job uses as it is about to start."""

from typing import NamedTuple

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import JobState
from rackweave.store.records.compositions import NodeRecord


class Obstacle(NamedTuple):
    """Why a queued job can never start, and the state in which it ends instead."""

    state: JobState
    reason: str


def has_unchecked_peers(node: NodeRecord) -> bool:
    """Whether the node has several GPUs with unchecked peer-to-peer, which can hang a host."""
    return sum(d.kind is DeviceKind.GPU for d in node.devices) > 1 and not node.p2p_checked
