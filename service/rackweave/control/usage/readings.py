"""Storing the GPU readings that agents report, and saying what they show of a node."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from rackweave.domain.usage.readings import GpuUse, GpuUtilization, HostReadings
from rackweave.store.records.usage import NodeGpus

_STALE = timedelta(seconds=90)


def updated(
    now: datetime, before: HostReadings | None, new: Sequence[GpuUtilization]
) -> HostReadings:
    """Put a report's readings on the server's clock."""
    measured = {}
    for reading in new:
        if found := reading.measured:
            last = before.measured.get(reading.identity) if before else None
            # An idle period keeps its start, or each report would move the deadline a little and
            # so cause a new warning.
            if last and last.idle_period == found.idle_period:
                since = last.idle_since
            else:
                since = now - timedelta(seconds=found.idle_seconds)
            measured[reading.identity] = GpuUse(
                percent=found.percent, idle_since=since, idle_period=found.idle_period
            )
    unknown = {reading.identity: reading.unknown for reading in new if reading.unknown}
    return HostReadings(reported_at=now, measured=measured, unknown=unknown)


@dataclass(frozen=True)
class NodeUse:
    measured: Sequence[GpuUse]
    unknown: Sequence[str]
    """For each GPU that is not measured, the reason."""
    as_of: datetime


def of_node(now: datetime, node: NodeGpus) -> NodeUse:
    def all_unknown(reason: str) -> NodeUse:
        return NodeUse([], [reason] * len(node.identities), now)

    readings = node.readings
    if node.simulated:
        return all_unknown("the fabric is simulated")
    if node.agent_expires_at is None:
        return all_unknown("the host has no agent")
    if node.agent_expires_at <= now:
        return all_unknown("the host's agent is offline")
    if readings is None:
        return all_unknown("the host's agent is too old to measure GPUs")
    if now - readings.reported_at > _STALE:
        return all_unknown("the host's agent has sent no recent reading")
    # GPUs that the host cannot tell apart share their identities, so each is counted once.
    identities = sorted({identity for each in node.identities for identity in each or ()})
    if len(identities) != len(node.identities):
        return all_unknown("the host has not identified the GPUs")
    measured = [readings.measured[each] for each in identities if each in readings.measured]
    unknown = [
        readings.unknown.get(each, "the host does not see the GPU")
        for each in identities
        if each not in readings.measured
    ]
    return NodeUse(measured, unknown, readings.reported_at)
