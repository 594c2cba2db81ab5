"""A host's own drives. Only its agent can erase them, or see that the host is using them.

Each function that takes `drives` expects those of one host. The caller saves them.
"""

from collections.abc import Iterable, Sequence

from rackweave.control.drives import contents, erasing
from rackweave.control.events import events
from rackweave.domain.hosts.host_checks import (
    ExpectedDevice,
    HostAction,
    HostAnswer,
    HostDevice,
    HostReport,
    HostTask,
)
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import Contents
from rackweave.store.outbox import Outbox
from rackweave.store.records.inventory import DeviceRecord, HostRecord


def _as_reported(drive: DeviceRecord, reported: Iterable[HostDevice]) -> HostDevice | None:
    for each in reported:
        if each.identity == drive.known_identity or (each.serial and each.serial == drive.serial):
            return each
    return None


def why_the_host_may_need(drive: DeviceRecord, host: HostRecord) -> str | None:
    """Why an admin cannot hand this drive of a real host over to Rackweave."""
    reported = _as_reported(drive, map(HostDevice.model_validate, host.agent_inventory or ()))
    if reported is None:
        return f"no agent on {host.name} has reported it, so the host may be using it"
    return reported.used_by_host and f"{host.name} itself uses it: {reported.used_by_host}"


def stop_giving_out(
    outbox: Outbox, who: Principal | None, drives: Sequence[DeviceRecord], why: str
) -> None:
    """Hold the blank drives, because we can no longer be sure that they stay blank."""
    for drive in drives:
        if drive.contents is Contents.BLANK and drive.node_id is None:
            contents.leave_to_its_host(outbox, who, drive, why)


def note_host_taken(outbox: Outbox, drives: Sequence[DeviceRecord]) -> None:
    """Hold a host's built-in drives, because someone else has the host and may write to them."""
    why = "someone else has had its host"
    stop_giving_out(outbox, None, drives, why)
    for drive in drives:
        if drive.erasable:
            contents.mark_unknown(outbox, drive, why)


def being_erased(drives: Sequence[DeviceRecord]) -> list[DeviceRecord]:
    """The drives that the host's agent is to erase. It takes one at a time, in this order."""
    return [drive for drive in drives if drive.erase_began_at and not drive.erase_due_at]


def erase_task(drive: DeviceRecord) -> HostTask:
    assert drive.erase_began_at is not None
    expected = ExpectedDevice(
        id=drive.id,
        name=drive.name,
        kind=drive.kind,
        serial=drive.serial,
        identities=list(filter(None, [drive.known_identity])),
        leaving=True,
        erase=True,
    )
    task_id = f"erase/{drive.id}/{drive.erase_began_at.timestamp()}"
    return HostTask(
        id=task_id, action=HostAction.CLEAN, devices=[expected], baseline=None, p2p=False
    )


def take_report(
    outbox: Outbox,
    who: Principal,
    host: HostRecord,
    drives: Sequence[DeviceRecord],
    report: HostReport,
) -> None:
    """Update a host's built-in drives from its agent's report. `host` is as it was before that."""
    in_use = [d for d in drives if (seen := _as_reported(d, report.devices)) and seen.used_by_host]
    stop_giving_out(outbox, who, in_use, f"{host.name} itself has used it")
    for drive in being_erased(drives)[:1]:
        if report.answer and report.answer.task_id == erase_task(drive).id:
            _take_answer(outbox, drive, report.answer)
        elif not report.cleans:
            erasing.give_up(outbox, drive, f"the agent on {host.name} is too old to erase drives")
        elif report.instance != host.agent_instance:
            erasing.count_failure(outbox, drive, f"the agent on {host.name} was restarted")


def _take_answer(outbox: Outbox, drive: DeviceRecord, answer: HostAnswer) -> None:
    found = next((finding for finding in answer.findings if finding.device_id == drive.id), None)
    if found and not found.problems and not answer.problems:
        erasing.succeeded(outbox, drive)
    else:
        # The host's own words may name a project's processes and folders, so only admins see them.
        problems = [*(found.problems if found else ()), *answer.problems]
        events.record(
            outbox, None, "device.erase_failed", drive, "; ".join(problems) or "no answer"
        )
        erasing.give_up(outbox, drive, "its host's agent could not; the drive's events say why")
