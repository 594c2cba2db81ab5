"""What a change does to a composition's devices and jobs, found by comparing before and after."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from rackweave import store
from rackweave.control.drives import erasing
from rackweave.domain.apply.differences import DeviceMove, Preview
from rackweave.domain.states import Contents
from rackweave.store.records.compositions import CompositionRecord, NodeRecord
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.transaction import Tx


class Claim(NamedTuple):
    node: NodeRecord
    device: DeviceRecord


@dataclass(frozen=True)
class Snapshot:
    """A composition's claims and unfinished jobs. An empty snapshot stands for a new one."""

    claims: Sequence[Claim] = ()
    jobs: Sequence[str] = ()

    @classmethod
    def of(cls, tx: Tx, composition: CompositionRecord) -> Self:
        claims = [Claim(node, device) for node in composition.nodes for device in node.devices]
        jobs = store.jobs.unfinished(tx, composition.id) if composition.has_jobs else ()
        return cls(claims, [job.title for job in jobs if not job.cancelling])


def gained_and_lost(before: Snapshot, after: Snapshot) -> tuple[list[Claim], list[Claim]]:
    had = {claim.device.id for claim in before.claims}
    has = {claim.device.id for claim in after.claims if claim.device.wanted}
    gained = [claim for claim in after.claims if claim.device.wanted and claim.device.id not in had]
    return gained, [c for c in before.claims if not c.device.is_leaving and c.device.id not in has]


def between(before: Snapshot, after: Snapshot) -> Preview:
    gained, lost = gained_and_lost(before, after)
    attached = [claim for claim in gained if not claim.device.built_in]
    detached = [claim for claim in lost if not claim.device.built_in]
    with_data = [
        c for c in lost if c.device.can_be_kept and c.device.contents is not Contents.BLANK
    ]
    not_erased = {claim: why for claim in with_data if (why := _why_not_erased(*claim))}

    warnings = [f"{job} is cancelled" for job in before.jobs if job not in after.jobs]
    warnings += dict.fromkeys(
        f"{node.host_name} cannot hot-plug, and is switched off for this"
        for node, _ in (*attached, *detached)
        if not node.host.can_hot_plug(node.capabilities)
    )
    warnings += [f"{claim.device.name} is not erased: {why}" for claim, why in not_erased.items()]
    return Preview(
        attached=moves(attached),
        detached=moves(detached),
        erased=moves([claim for claim in with_data if claim not in not_erased]),
        warnings=warnings,
    )


def moves(claims: Sequence[Claim]) -> list[DeviceMove]:
    return [DeviceMove(id=d.id, name=d.name, kind=d.kind, host=n.host_name) for n, d in claims]


def _why_not_erased(node: NodeRecord, drive: DeviceRecord) -> str | None:
    """Why a drive with data is not erased when it leaves its composition. None if it is."""
    if drive.kept_project_id:
        return "it goes on being kept for its project"
    if drive.built_in and not drive.erasable:
        return "it is its host's own"
    if drive.contents is Contents.UNKNOWN:
        why = drive.hold_reason
    elif drive.fault:
        why = f"it {drive.fault}"
    elif not (why := erasing.obstacle(drive, node.capabilities, node.host)):
        return None
    return f"it will be held with its data, since {why}"
