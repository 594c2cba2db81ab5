"""Since when a composition has been idle.

There are two rules. A composition's own idle time asks whether any program has a device open. Its
project's limit goes by the GPUs' utilization, and uses the first rule where that is not measured.
"""

from collections.abc import Iterator
from datetime import datetime

from rackweave.control.usage import readings
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.store.records.compositions import CompositionRecord, NodeRecord
from rackweave.store.records.usage import NodeGpus


def periods(
    now: datetime, composition: CompositionRecord, by_utilization: bool
) -> Iterator[tuple[datetime, datetime]]:
    """Yield the start and end of the idle period that each source of information has seen.

    A node that no agent is watching counts as being in use.
    """
    yield composition.updated_at if composition.state.settled else now, now
    if composition.job_last_ran_at:
        yield composition.job_last_ran_at, now
    for node in composition.nodes:
        if node.capabilities.simulated:
            continue  # Only a job can use a simulated device.
        if by_utilization:
            use = readings.of_node(now, _gpus(node))
            yield from ((gpu.idle_since, use.as_of) for gpu in use.measured)
            if use.measured and not use.unknown:
                continue
        if node.quiet_since and node.quiet_at and node.host.agent_is_online(now):
            yield node.quiet_since, node.quiet_at
        else:
            yield now, now


def _gpus(node: NodeRecord) -> NodeGpus:
    return NodeGpus(
        identities=[device.identities for device in node.devices if device.kind is DeviceKind.GPU],
        simulated=node.capabilities.simulated,
        agent_expires_at=node.host.agent_expires_at,
        readings=node.host.agent_gpu_readings,
    )
