"""Giving a host's agent a task (verify, quiesce or clean), and reading its answer.

The task and the answer are stored on the node, so they survive a restart on either side.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rackweave.control.common.wording import join_some
from rackweave.domain.common.ids import new_id
from rackweave.domain.hosts.host_checks import ExpectedDevice, HostAction, HostAnswer, HostTask
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import Health
from rackweave.store.outbox import Outbox
from rackweave.store.records.compositions import NodeRecord
from rackweave.store.records.inventory import DeviceRecord


@dataclass(frozen=True)
class Verdict:
    """What a host's answer says about the devices in its task."""

    checked: set[str]
    """The ids of the devices in the task."""
    problems: dict[str, str]
    """Each device's problem by its id, worded to follow the device's name."""
    defective: set[str]
    """The ids of the devices whose problems lie with themselves, and not with the host."""
    warnings: list[str]
    summary: str
    """All the problems in brief. It is empty if there are none."""
    p2p_works: bool | None


def ask(
    outbox: Outbox, node: NodeRecord, action: HostAction, devices: Sequence[DeviceRecord]
) -> Verdict | None:
    """Give the host this task, unless it has it already. Returns None until it has answered."""
    if node.task is None or node.task.action is not action:
        node.answer = None
        forget_zeroing(devices)
        node.task = HostTask(
            id=new_id("tsk"),
            action=action,
            devices=[_expected(action, d) for d in devices if _is_part_of(action, d)],
            baseline=None if node.baseline is None else list(node.baseline),
            p2p=node.p2p,
            release=action is HostAction.CLEAN,
        )
        outbox.announce(node.host.id)
    if node.answer is None:
        return None
    identities = {found.device_id: found.identities for found in node.answer.findings}
    zeroed = _zeroed(node.task, node.answer)
    for device in devices:
        device.identities = identities.get(device.id) or device.identities
        device.zeroed |= device.id in zeroed
    return verdict_of(node.task, node.answer)


def forget_zeroing(devices: Sequence[DeviceRecord]) -> None:
    """Stop counting attached memory as zeroed: a task or a reboot may put it to use again."""
    for device in devices:
        device.zeroed = device.zeroed and not device.is_in_place


def _zeroed(task: HostTask, answer: HostAnswer) -> set[str]:
    """The ids of what the host has zeroed. We believe that only of memory that it had to let go."""
    asked = {d.id for d in task.devices if d.leaving and d.kind is DeviceKind.MEMORY}
    return asked & {f.device_id for f in answer.findings if f.zeroed and not f.problems}


def verdict_of(task: HostTask, answer: HostAnswer) -> Verdict:
    findings = {found.device_id: found for found in answer.findings}
    problems, warnings, sentences = {}, [], list(answer.problems)
    for device in task.devices:
        found = findings.get(device.id)
        if found is None or found.problems:
            problems[device.id] = "; ".join(found.problems) if found else "was not checked"
            sentences.append(f"{device.name} {problems[device.id]}")
        warnings += [f"{device.name} {warning}" for warning in (found.warnings if found else ())]
    return Verdict(
        checked={device.id for device in task.devices},
        problems=problems,
        defective={key for key in problems if key in findings and findings[key].faulty},
        warnings=warnings,
        summary=join_some(sentences, most=4),
        p2p_works=answer.p2p_works,
    )


def note_baseline(node: NodeRecord) -> None:
    """Remember what the host has before the first attach.

    A device without a usable serial can then be recognised by being new.
    """
    inventory = node.host.agent_inventory
    nothing_yet = not any(device.is_in_place and not device.built_in for device in node.devices)
    if node.baseline is None and inventory is not None and nothing_yet:
        node.baseline = [device["identity"] for device in inventory]


def is_lost(device: DeviceRecord) -> bool:
    """Whether the host had the device, but the fabric no longer lists it."""
    return device.health is Health.MISSING and bool(device.identities) and not device.built_in


def _is_part_of(action: HostAction, device: DeviceRecord) -> bool:
    if action is HostAction.QUIESCE:
        # The devices that stay are included, so that the host can tell them from those that go.
        return device.is_in_place or is_lost(device)
    if action is HostAction.CLEAN:
        is_sound = device.health is Health.OK and not device.is_defective
        return device.built_in and device.kind is DeviceKind.GPU and is_sound
    return device.wanted and device.is_in_place and device.health is not Health.FAILED


def _expected(action: HostAction, device: DeviceRecord) -> ExpectedDevice:
    return ExpectedDevice(
        id=device.id,
        name=device.name,
        kind=device.kind,
        serial=device.serial,
        capacity_gib=device.capacity_gib,
        identities=[device.known_identity]
        if device.known_identity
        else [*(device.identities or ())],
        leaving=action is HostAction.CLEAN or not (device.wanted or device.built_in),
        arriving=action is HostAction.VERIFY and not device.committed,
    )
