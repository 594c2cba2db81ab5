"""The use case that gives what a person holds to another person, or to its project."""

from collections.abc import Sequence

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.identity import access
from rackweave.control.scheduling.quotas import Allowance, Limit
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import WRITERS, Principal, Role
from rackweave.domain.identity.users import Handover, HandoverSpec
from rackweave.domain.identity.work import TokenWork, WorkKind
from rackweave.store.outbox import QUEUE
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.identity import AccountRecord, ProjectRecord
from rackweave.store.records.jobs import JobRecord
from rackweave.store.records.user_jobs import UserJobRecord
from rackweave.store.records.volumes import VolumeRecord
from rackweave.store.transaction import Tx


def held_by(tx: Tx, who: Principal, user: str) -> Handover:
    """List what a person holds that the caller may hand over."""
    who.require(*WRITERS)
    giver = lookup.any_user(tx, who, user)
    if not (work := _held(tx, who, giver)):
        lookup.user(tx, who, user)  # Refuses, rather than tell the caller a stranger's name.
    return Handover(owner=giver.name, work=work)


def hand_over(tx: Tx, who: Principal, user: str, spec: HandoverSpec) -> Handover:
    """Change the owner of a person's work. The person, a lead and an admin may each do this."""
    who.require(*WRITERS)
    tx.lock_admission()
    giver = lookup.any_user(tx, who, user)  # A lead may hand over what a former member holds.
    receiver = None if spec.to is None else lookup.user(tx, who, spec.to, "to")
    held = _held(tx, who, giver)
    chosen = _with_partners(tx, _choose(held, spec.work), held)
    projects = [lookup.project(tx, who, name) for name in sorted({work.project for work in chosen})]
    # What a person gives to the project is still theirs to use, so it must not free their quota.
    watched = receiver or (giver if giver.id == who.account_id else None)
    before = _personal_limits(tx, who, projects, watched)
    for work in chosen:
        if receiver and access.why_barred(tx, receiver, work.project):
            message = (
                f"{receiver.name} cannot work in project {work.project}, and {work.name} is in it"
            )
            raise Refusal.of_field("to", message, Code.WRONG_STATE)
        _hand_over(tx, who, work, giver, receiver)
    for old, new in zip(before, _personal_limits(tx, who, projects, watched), strict=True):
        _require_within_quota(old, new, receiver)
    tx.announce(QUEUE)  # The giver may now be within their quota.
    return Handover(owner=receiver and receiver.name, work=chosen)


def _held(tx: Tx, who: Principal, giver: AccountRecord) -> list[TokenWork]:
    allowed = who.scope and frozenset(key for key in who.scope if who.may_change(key, giver.name))
    if allowed == frozenset():
        raise Refusal(Code.FORBIDDEN, "only a lead or an admin may hand over another's work")
    return store.owned_work.held(tx, giver.id, allowed)


def _personal_limits(
    tx: Tx, who: Principal, projects: Sequence[ProjectRecord], person: AccountRecord | None
) -> list[Limit]:
    """The person's quotas that bind this handover. None bind an admin, who sets them."""
    if person is None or who.role is Role.ADMIN:
        return []
    allowances = (Allowance.of(tx, project, person.name) for project in projects)
    return [limit for each in allowances for limit in each.limits if limit.is_personal]


def _require_within_quota(old: Limit, new: Limit, receiver: AccountRecord | None) -> None:
    quota = new.quota
    rule = f"project {new.project} has a quota of {quota.count} {quota.subject} for each person"
    if receiver is None and new.used < old.used:
        raise Refusal(Code.FORBIDDEN, f"{rule}, so only someone else may give it your devices")
    if new.used > max(old.used, new.quota.count):
        raise Refusal(Code.QUOTA_EXCEEDED, f"{rule}, and {new.person} would hold {new.used}")


def _choose(held: list[TokenWork], references: Sequence[str] | None) -> list[TokenWork]:
    if references is None:
        return held
    chosen = {}
    for index, reference in enumerate(references):
        found = [work for work in held if reference in (work.id, work.name)]
        if not found:
            message = f"they hold no '{reference}' that you may hand over"
            raise Refusal.of_field(f"work[{index}]", message, Code.NOT_FOUND)
        if len(found) > 1:
            ids = ", ".join(f"{work.id} in project {work.project}" for work in found)
            message = f"'{reference}' names several things: {ids}. Give an id"
            raise Refusal.of_field(f"work[{index}]", message, Code.AMBIGUOUS_NAME)
        chosen[found[0].id] = found[0]
    return list(chosen.values())


def _with_partners(tx: Tx, chosen: list[TokenWork], held: list[TokenWork]) -> list[TokenWork]:
    """Add what must have the same owner: a job, and the composition that was made for it."""
    found = {work.id: work for work in chosen}
    for work in held:
        if work.kind is WorkKind.COMPOSITION and (job := store.user_jobs.owning(tx, work.id)):
            pair = [
                work,
                TokenWork(kind=WorkKind.JOB, id=job.id, name=job.name, project=job.project),
            ]
            if any(each.id in found for each in pair):
                found |= {each.id: each for each in pair}
    return list(found.values())


def _hand_over(
    tx: Tx, who: Principal, work: TokenWork, giver: AccountRecord, receiver: AccountRecord | None
) -> None:
    message = f"handed over from {giver.name} to {receiver.name if receiver else 'its project'}"

    def set_owner(record: CompositionRecord | JobRecord | UserJobRecord | VolumeRecord) -> None:
        record.owner_id, record.owner = (receiver.id, receiver.name) if receiver else (None, None)
        events.record(tx, who, f"{work.kind}.handed_over", record, message)

    match work.kind:
        case WorkKind.COMPOSITION:
            set_owner(composition := store.compositions.load_for_update(tx, work.id))
            for drive in composition.devices:  # Its lease may have just run out.
                if drive.kept_project_id and drive.kept_owner == giver.name:
                    drive.kept_owner = composition.owner
            store.compositions.save(tx, composition)
        case WorkKind.BENCHMARK:
            set_owner(job := store.jobs.lock(tx, store.jobs.get(tx, work.id)))
            store.jobs.save(tx, job)
        case WorkKind.JOB:
            set_owner(own := store.user_jobs.lock(tx, work.id))
            store.user_jobs.save(tx, own)
            if own.attempt_id:
                attempt = store.jobs.lock(tx, store.jobs.get(tx, own.attempt_id))
                attempt.owner_id, attempt.owner = own.owner_id, own.owner
                store.jobs.save(tx, attempt)
        case WorkKind.VOLUME:
            set_owner(volume := store.volumes.get(tx, work.id))
            store.volumes.save(tx, volume)
        case WorkKind.DRIVE:
            drive = store.drives.lock(tx, store.devices.get(tx, work.id)).drive
            drive.kept_owner = receiver.name if receiver else None
            drive.erase_warning_at = drive.erase_warning_at or tx.now  # Warn its new owner too.
            store.devices.save(tx, drive)
            events.record(tx, who, "device.handed_over", drive, message)
