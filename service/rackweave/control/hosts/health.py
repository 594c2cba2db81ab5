"""Keeping a settled node's faults and warnings current, from each report of its host's agent."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto

from rackweave.control.events import events
from rackweave.domain.hosts.host_checks import HostDevice, HostReport
from rackweave.domain.states import CompositionState
from rackweave.store.outbox import Outbox
from rackweave.store.records.compositions import CompositionSummary, NodeRecord
from rackweave.store.records.inventory import DeviceRecord

Reported = Mapping[str, HostDevice]
"""The devices in a report, by identity."""


class FollowUp(Enum):
    """What the whole composition needs after a report about one of its nodes."""

    REASSESS = auto()
    VERIFY = auto()


def review(
    outbox: Outbox, composition: CompositionSummary, node: NodeRecord, report: HostReport
) -> FollowUp | None:
    """Update a node's faults and warnings. `node.host` predates the report. The caller saves."""
    devices = node.devices
    before = _by_identity(map(HostDevice.model_validate, node.host.agent_inventory or ()))
    now = _by_identity(report.devices)
    _update_warnings(outbox, composition, node, _warnings(devices, before), _warnings(devices, now))
    if broken := [device for device in devices if _problems(device, now) and not device.fault]:
        for device in broken:
            device.fault = "; ".join(_problems(device, now))
            # Of several devices that the host cannot tell apart, all but one may be sound.
            is_identified = len(device.identities or ()) == 1
            device.is_defective = is_identified and _matches(device, now)[0].faulty
        node.verified = False
        return FollowUp.REASSESS
    restarted = node.host.agent_instance != report.instance
    if composition.state is CompositionState.READY:
        lost = any(identity not in now for d in devices for identity in d.identities or ())
        if restarted or lost or not node.verified:
            return FollowUp.VERIFY
    elif composition.state is CompositionState.DEGRADED:
        # A reboot often cures a fault that the host found, but not one that the fabric shows.
        faulty = [device for device in devices if device.fault]
        recovered = any(_problems(d, before) and not _problems(d, now) for d in faulty)
        if faulty and (restarted or recovered) and all(device.is_in_place for device in devices):
            return FollowUp.VERIFY
    return None


def _by_identity(devices: Iterable[HostDevice]) -> Reported:
    return {device.identity: device for device in devices}


def _matches(device: DeviceRecord, reported: Reported) -> list[HostDevice]:
    return [reported[identity] for identity in device.identities or () if identity in reported]


def _problems(device: DeviceRecord, reported: Reported) -> list[str]:
    return list(dict.fromkeys(text for m in _matches(device, reported) for text in m.problems))


def _warnings(devices: Sequence[DeviceRecord], reported: Reported) -> list[str]:
    found = (
        f"{d.name} {text}" for d in devices for m in _matches(d, reported) for text in m.warnings
    )
    return list(dict.fromkeys(found))


def _update_warnings(
    outbox: Outbox,
    composition: CompositionSummary,
    node: NodeRecord,
    before: list[str],
    now: list[str],
) -> None:
    """Add the report's new warnings and drop those that ended. Those from verification stay."""
    ended = set(before) - set(now)
    new = [warning for warning in now if warning not in node.warnings]
    node.warnings = [warning for warning in node.warnings if warning not in ended] + new
    if new:
        named = events.named_in(message := "; ".join(new), node.devices)
        events.record(outbox, None, "composition.warning", composition, message, named)
