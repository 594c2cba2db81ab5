"""The changes to a user's job that both requests and the scheduler make."""

import secrets
from datetime import datetime

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.compositions import compositions
from rackweave.control.events import events
from rackweave.control.jobs import jobs
from rackweave.control.user_jobs.hooks import no_images_on, not_allowed_on
from rackweave.domain.compositions.compositions import CompositionSpec
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.jobs import Cause
from rackweave.domain.states import CompositionState, UserJobState, move
from rackweave.store.outbox import SWEEPS
from rackweave.store.records.user_jobs import UserJobRecord
from rackweave.store.transaction import Tx


def compose(tx: Tx, who: Principal, job: UserJobRecord, starts_at: datetime | None = None) -> None:
    """Request the job's nodes, on hosts that allow jobs. The request queues if it must."""
    spec = CompositionSpec(
        **(job.resources or {}),
        name=f"{job.name[:50]}-{secrets.token_hex(4)}",
        project=job.project_id,
        starts_at=starts_at,
        queue=starts_at is None,
    )
    image = job.program.image
    for_jobs = {h.id: h for h in store.hosts.with_agents_online(tx) if h.agent_allows_jobs}
    allowed = {host.id for host in for_jobs.values() if host.agent_runs_images or not image}
    if spec.host is not None:
        host = lookup.host(tx, spec.host, lookup.fabric_id(tx, spec.fabric), "host")
        if host.id not in allowed:
            why = no_images_on if host.id in for_jobs else not_allowed_on
            raise Refusal.of_field("host", why(host.name), Code.WRONG_STATE)
    elif not allowed:
        why = no_images_on if for_jobs else not_allowed_on
        raise Refusal(Code.WRONG_STATE, why("any host whose agent is online"))
    try:
        with tx.savepoint(keep=True):
            made = compositions.create(tx, who, spec, among=sorted(allowed))
    except Refusal as refusal:
        if refusal.code is not Code.INSUFFICIENT_CAPACITY or spec.host is not None:
            raise
        able = "run images" if image else "allow jobs"
        among = f"among the hosts that {able} ({len(allowed)}), {refusal.detail}"
        raise Refusal(refusal.code, among, **refusal.facts) from None
    job.composition_id, job.composition = made.id, made.name


class LockedJob:
    """Locks and loads a user's job, its composition and its attempt. The caller saves `job`."""

    def __init__(self, tx: Tx, job_id: str) -> None:
        self.tx = tx
        tx.lock_admission()  # Composing, repairing and leaving the queue all need it first.
        self.job = job = store.user_jobs.lock(tx, job_id)
        held = job.composition_id
        self.composition = store.compositions.load_for_update(tx, held) if held else None
        self.attempt = (
            store.attempts.of_job(tx, store.jobs.get(tx, job.attempt_id))
            if job.attempt_id
            else None
        )

    def release(self, who: Principal, why: str) -> None:
        """Stop the attempt, and release the composition if it is the job's own."""
        composition = self.composition
        if self.attempt:
            jobs.stop(self.tx, who, self.attempt.job, why)
        if composition is None or not self.job.owns_composition:
            return
        if composition.state not in (CompositionState.RELEASING, CompositionState.RELEASED):
            jobs.stop_all(self.tx, who, composition, why)
            target = compositions.Target(composition.id)
            compositions.begin_release(self.tx, who, target, allow_power_cycle=False)

    def stop(
        self, who: Principal, outcome: UserJobState, why: str, cause: Cause | None = None
    ) -> None:
        """Start no more attempts. The job reaches `outcome` once it has released its nodes."""
        job = self.job
        job.state, job.outcome = move(job.state, UserJobState.STOPPING), outcome
        job.reason, job.cause = why, cause
        job.holdup = job.waiting_since = job.next_try_at = None
        events.record(self.tx, who, "job.stopping", job, why)
        self.try_to_release(who)
        self.tx.announce(SWEEPS)

    def cancel(self, who: Principal, why: str) -> None:
        """Stop the job and save it, unless it is already stopping or has ended."""
        if self.job.state in (UserJobState.QUEUED, UserJobState.RUNNING):
            self.stop(who, UserJobState.CANCELLED, why)
            store.user_jobs.save(self.tx, self.job)

    def try_to_release(self, who: Principal) -> bool:
        try:
            self.release(who, self.job.reason or "the job has ended")
        except Refusal as refusal:
            self.job.holdup = f"cannot release {self.job.composition}: {refusal.detail}"
            self.job.waiting_since = self.job.waiting_since or self.tx.now
            return False
        self.job.holdup = self.job.waiting_since = None
        return True
