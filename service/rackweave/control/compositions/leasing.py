"""Renewing a composition's lease, and releasing it when its lease or its idle time runs out."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter

from rackweave import store
from rackweave.control.common.wording import some_of
from rackweave.control.compositions import intent
from rackweave.control.drives import keeping
from rackweave.control.events import events
from rackweave.control.jobs import jobs
from rackweave.control.reservations import reserving
from rackweave.control.scheduling import admission, queueing
from rackweave.control.usage import idleness
from rackweave.domain.common import durations
from rackweave.domain.common.ids import made_at
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import CompositionState, can_move
from rackweave.store.outbox import QUEUE, Outbox
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.transaction import Tx

_WAIT_FOR_A_REPORT = timedelta(seconds=2)
_REMINDER_LEAD = timedelta(days=1)


@dataclass(frozen=True)
class _Deadline:
    """A time at which the composition will be released, unless it is renewed or used first."""

    cause: str
    at: datetime
    length: timedelta
    """The whole lease, or the whole idle time."""
    reason: str
    confirmed_until: datetime
    """How recent our information is. A node may have been used since its agent's last report."""


def renew(tx: Tx, who: Principal, composition: CompositionRecord, asked: int | None) -> None:
    """Restart the lease, and the idle time too. Asking for 0 seconds asks for an endless lease.

    The caller has locked admission and the composition.
    """
    if not can_move(composition.state, CompositionState.RELEASING):
        message = f"composition {composition.name} is {composition.state}, and cannot be renewed"
        raise Refusal(Code.WRONG_STATE, message)
    project = store.projects.get(tx, composition.project_id)
    if asked is None:
        lengths = (composition.lease_seconds, project.longest_lease_seconds)
        asked = min(filter(None, lengths), default=None)
    seconds = admission.lease_for(project, asked)
    if composition.state is CompositionState.RESERVED:
        reserving.set_length(composition, seconds)
        reserving.book(tx, who, project, composition)
    elif composition.state is not CompositionState.QUEUED:
        end = tx.now + timedelta(seconds=seconds) if seconds else None
        _require_in_service(composition, end)
        queueing.extend_lease(tx, composition, end)
        composition.expires_at, composition.review_at = end, tx.now
    composition.lease_seconds, composition.updated_at = seconds, tx.now
    composition.notices = None
    store.compositions.save(tx, composition)
    message = f"for {durations.humanize(seconds)}" if seconds else "with no end"
    events.record(tx, who, "composition.renewed", composition, message, lease_seconds=seconds)
    tx.announce(QUEUE)


def _require_in_service(composition: CompositionRecord, end: datetime | None) -> None:
    """Refuse to extend a lease on hosts or devices that an admin has taken out of service."""
    if end is not None and (composition.expires_at is None or end <= composition.expires_at):
        return
    names = [node.host.name for node in composition.nodes if not node.host.in_service]
    names += [d.name for d in composition.devices if d.wanted and not d.in_service]
    if names:
        raise Refusal(
            Code.WRONG_STATE,
            f"{composition.name} cannot be renewed while it has {some_of(names)}, which an "
            "admin has taken out of service; resize it to do without, or compose anew",
        )


def review(tx: Tx, composition_id: str, warning: timedelta) -> None:
    """Warn of a coming release, or release the composition, or set when to review it next."""
    composition = store.compositions.load_for_update(tx, composition_id)
    if composition.paused_fabric:
        composition.review_at = None  # Resuming the fabric sets it again.
    elif deadline := _passed_deadline(tx, composition, warning):
        reason = deadline.reason
        keeping.mark(composition, composition.devices)
        action, held = "composition.expired", composition.devices
        events.record(tx, None, action, composition, reason, held, cause=deadline.cause)
        composition.ignore_agent = False
        intent.release(tx, composition, reason)
        jobs.stop_all(tx, None, composition)
    store.compositions.save(tx, composition)


def _passed_deadline(
    outbox: Outbox, composition: CompositionRecord, warning: timedelta
) -> _Deadline | None:
    """Return a deadline that was warned of and has passed, or else give the warnings now due."""
    now, notices, next_reviews = outbox.now, {}, []
    for deadline in _deadlines(now, composition):
        lead = min(warning, deadline.length / 2)
        if composition.starts_at:  # A reservation that started late must still end on time.
            lead = min(lead, deadline.at - made_at(composition.nodes[0].id))
        if now < deadline.at - lead:
            next_reviews.append(deadline.at - lead)
            if deadline.cause == "lease" and deadline.length >= 2 * _REMINDER_LEAD:
                if now < deadline.at - _REMINDER_LEAD:
                    next_reviews.append(deadline.at - _REMINDER_LEAD)
                elif composition.reminded_of != deadline.at:
                    _remind(outbox, composition, deadline.at)
            continue
        notice = (composition.notices or {}).get(deadline.cause)
        if notice is None or notice["for"] != deadline.at.isoformat():
            # A warning that comes late, as after an outage, still leaves the whole time to act.
            notice = _warn(outbox, composition, deadline, max(deadline.at, now + lead))
        if (release_at := datetime.fromisoformat(notice["release_at"])) <= deadline.confirmed_until:
            return deadline
        notices[deadline.cause] = notice
        next_reviews.append(release_at if release_at > now else now + _WAIT_FOR_A_REPORT)
    composition.notices, composition.review_at = notices, min(next_reviews, default=None)
    return None


def _remind(outbox: Outbox, composition: CompositionRecord, end: datetime) -> None:
    """Give a long lease its early warning. Unlike the last one, it never delays the release."""
    composition.reminded_of = end
    message = f"its lease ends in {durations.humanize((end - outbox.now).total_seconds())}"
    facts = {"cause": "lease", "release_at": end.isoformat()}
    events.record(outbox, None, "composition.lease_ending", composition, message, **facts)


def _warn(
    outbox: Outbox, composition: CompositionRecord, deadline: _Deadline, release_at: datetime
) -> dict[str, str]:
    left = durations.humanize((release_at - outbox.now).total_seconds())
    way_out = "renewed" if deadline.cause == "lease" else "used or renewed"
    grace = composition.drive_grace_seconds
    fate = f"kept for {durations.humanize(grace)}" if grace else "erased"
    message = f"it will be released in {left}, and any drives {fate}, unless it is {way_out}"
    facts = {"cause": deadline.cause, "release_at": release_at.isoformat()}
    events.record(outbox, None, "composition.expiring", composition, message, **facts)
    return {"for": deadline.at.isoformat(), "release_at": facts["release_at"]}


def _deadlines(now: datetime, composition: CompositionRecord) -> Iterator[_Deadline]:
    if not composition.nodes or not can_move(composition.state, CompositionState.RELEASING):
        return
    if composition.expires_at and composition.lease_seconds:
        length = timedelta(seconds=composition.lease_seconds)
        yield _Deadline("lease", composition.expires_at, length, "its lease ran out", now)
    if idle := min(_idle_deadlines(now, composition), key=attrgetter("at"), default=None):
        yield idle


def _idle_deadlines(now: datetime, composition: CompositionRecord) -> Iterator[_Deadline]:
    for seconds, is_limit in (
        (composition.idle_seconds, False),
        (composition.idle_limit_seconds, True),
    ):
        if seconds is not None:
            length = timedelta(seconds=seconds)
            reason = f"it was idle for {durations.humanize(seconds)}"
            reason += ", which is its project's limit" if is_limit else ""
            since, until = zip(*idleness.periods(now, composition, is_limit), strict=True)
            yield _Deadline("idle", max(since) + length, length, reason, min(until))
