"""The next step of a user's job, which is chosen from stored state alone.

Each step is one transaction that locks the job. So any server can take the next step, and a crash
falls between two of them.
"""

from datetime import timedelta

from rackweave import store
from rackweave.control.common.wording import some_of
from rackweave.control.compositions import compositions, intent, resizing
from rackweave.control.events import events
from rackweave.control.identity import access
from rackweave.control.jobs import jobs
from rackweave.control.jobs.listening import Listening
from rackweave.control.user_jobs import hooks, locked_job
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.control.user_jobs.locked_job import LockedJob
from rackweave.domain.common.ids import new_id
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import THE_SERVER
from rackweave.domain.jobs import LONGEST_TIMEOUT_SECONDS, Cause, JobKind
from rackweave.domain.states import CompositionState, JobState, UserJobState, move
from rackweave.store.outbox import SWEEPS
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.user_jobs import AttemptRecord
from rackweave.store.transaction import Tx

_NOT_THE_SCRIPTS_FAULT = (Cause.AGENT_LOST, Cause.DEVICE_FAILED)
_LONGEST_WAIT = timedelta(days=1)
_LONGEST_REPAIR = timedelta(minutes=15)
_LONGEST_PAUSE = timedelta(seconds=30)
# A job waits this many agent time-outs for an agent to come back, before it leaves that host.
_TIMEOUTS_FOR_AN_AGENT = 2


def advance(tx: Tx, job_id: str, folder: JobFolder, listening: Listening) -> bool:
    """Take one step. Returns False if the job can only wait."""
    step = _Step(tx, job_id, folder, listening)
    has_moved = step.take()
    store.user_jobs.save(tx, step.job)
    return has_moved


class _Step(LockedJob):
    """One step of a job. A bool result says whether the job moved."""

    def __init__(self, tx: Tx, job_id: str, folder: JobFolder, listening: Listening) -> None:
        super().__init__(tx, job_id)
        self._folder, self._listening = folder, listening
        self._who, self._lost_access = THE_SERVER, None
        if self.job.owner_id is not None:  # Otherwise it was handed over to its project.
            account = store.accounts.get(tx, self.job.owner_id)
            self._lost_access = access.why_barred(tx, account, self.job.project_id)
            if not self._lost_access:
                self._who = access.on_behalf_of(tx, account)

    def take(self) -> bool:
        job, attempt, composition = self.job, self.attempt, self.composition
        if job.state.settled:
            return False
        if attempt and composition and attempt.job.state is JobState.RUNNING:
            return self._watch(attempt, composition)
        if job.state is UserJobState.STOPPING:
            return self._end()
        if composition and (composition.state.awaits_start or not composition.state.settled):
            return False
        if attempt and composition and attempt.job.state.settled:
            self._conclude(attempt, composition)
        elif self._lost_access:
            self.stop(self._who, UserJobState.CANCELLED, self._lost_access)
        elif composition is None:
            return self._compose()
        elif composition.ended_at:
            self._after_losing(composition)
        elif composition.state is CompositionState.DEGRADED:
            return self._repair(composition)
        else:
            return self._start(composition)
        return True

    def _watch(self, attempt: AttemptRecord, composition: CompositionRecord) -> bool:
        """Note that the attempt has started, or stop it because its node has broken."""
        if self.job.state is UserJobState.QUEUED:
            self._note_start(attempt)
        elif composition.state is CompositionState.DEGRADED and not attempt.job.cancelling:
            jobs.fail(attempt.job, Cause.DEVICE_FAILED, composition.reason or "its node broke")
            store.jobs.save(self.tx, attempt.job)
        else:
            return False
        return True

    def _note_start(self, attempt: AttemptRecord) -> None:
        self.job.state, self.job.reason = move(self.job.state, UserJobState.RUNNING), None
        self._stop_waiting()
        message = f"attempt {attempt.number} started on {some_of(attempt.job.hosts)}"
        events.record(self.tx, None, "job.running", self.job, message, attempt=attempt.number)

    def _conclude(self, attempt: AttemptRecord, composition: CompositionRecord) -> None:
        """Decide what follows from the end of an attempt."""
        run, why = attempt.job, attempt.job.reason or attempt.job.state
        if run.started_at and self.job.state is UserJobState.QUEUED:
            self._note_start(attempt)  # It has ended between two steps.
        has_crashed = run.cause is Cause.ERROR and bool(attempt.exit_status)
        if run.state is JobState.SUCCEEDED:
            self.job.exit_status = 0
            self.stop(self._who, UserJobState.SUCCEEDED, "its script ended with status 0")
        elif run.cause is Cause.LEASE_ENDED or composition.ended_with_its_lease:
            self._fail_for_its_lease()
        elif run.state is JobState.CANCELLED:
            self.stop(self._who, UserJobState.CANCELLED, why)
        elif run.cause in _NOT_THE_SCRIPTS_FAULT:
            self._restart(why, run.cause)
        elif has_crashed and composition.state is CompositionState.DEGRADED:
            self._restart(f"{why}, and {composition.reason}", Cause.DEVICE_FAILED)
        elif has_crashed and self._may_check(attempt, composition):
            # A script usually dies of a broken GPU before the fabric or the host reports it.
            intent.begin_verification(self.tx.now, composition)
            store.compositions.save(self.tx, composition)
            attempt.nodes_checked = True
            store.attempts.save(self.tx, attempt)
        else:
            self.job.exit_status = attempt.exit_status if has_crashed else None
            self.stop(self._who, UserJobState.FAILED, why, run.cause)

    def _may_check(self, attempt: AttemptRecord, composition: CompositionRecord) -> bool:
        return (
            not attempt.nodes_checked
            and composition.state is CompositionState.READY
            and not composition.paused_fabric
            and not store.jobs.count_unfinished(self.tx, composition.id)
        )

    def _fail_for_its_lease(self) -> None:
        why = "its lease ran out"
        if self.job.output_files:
            why += f"; to go on from its outputs, run it again with --resume {self.job.id}"
        self.stop(self._who, UserJobState.FAILED, why, Cause.LEASE_ENDED)

    def _restart(self, why: str, cause: Cause | None) -> bool:
        """Go back to the queue. Returns False, and fails the job, if it has no restart left."""
        job, most = self.job, self.job.program.restarts
        if job.restarts_used >= most:
            why += f"; it has used all its restarts ({most})" if most else ""
            self.stop(self._who, UserJobState.FAILED, why, cause)
            return False
        if self.attempt:
            jobs.stop(self.tx, self._who, self.attempt.job, why)
        job.restarts_used += 1
        job.state, job.attempt_id = move(job.state, UserJobState.QUEUED), None
        job.reason = f"{why}; starting again ({job.restarts_used} of {most})"
        self._stop_waiting()
        events.record(self.tx, None, "job.restarting", job, job.reason, cause=cause)
        return True

    def _after_losing(self, composition: CompositionRecord) -> None:
        """Go on after the composition has ended, with no attempt under way."""
        if composition.rolled_back and self.job.owns_composition:
            if self._restart(f"composing failed: {composition.reason}", Cause.ERROR):
                self._leave("composing failed")
        elif composition.ended_with_its_lease:
            self._fail_for_its_lease()
        else:
            how = f": {composition.reason}" if composition.reason else " by someone else"
            why = f"its composition was released{how}"
            self.stop(self._who, UserJobState.CANCELLED, why)

    def _compose(self) -> bool:
        try:
            locked_job.compose(self.tx, self._who, self.job)
        except Refusal as refusal:
            return self._wait(f"it cannot be composed again: {refusal.detail}", Cause.ERROR)
        self._stop_waiting()
        return True

    def _repair(self, composition: CompositionRecord) -> bool:
        """Swap the broken devices for spares. If that cannot be done, look for other nodes."""
        why, since = composition.reason, self.job.waiting_since
        # A repair can also succeed and mend nothing, as when a volume is lost.
        is_in_vain = since is not None and self.tx.now - since > _LONGEST_REPAIR
        if not (composition.rolled_back or is_in_vain):
            try:
                with self.tx.savepoint(keep=True):
                    resizing.repair(self.tx, self._who, compositions.Target(composition.id))
            except Refusal as refusal:
                why = refusal.detail
            else:
                self._wait(f"repairing {composition.name}: {why}", Cause.DEVICE_FAILED)
                return False
        why = f"{composition.name} cannot be repaired: {why}"
        if self.job.owns_composition:
            return self._leave(why)
        return self._wait(why, Cause.DEVICE_FAILED)

    def _start(self, composition: CompositionRecord) -> bool:
        """Queue an attempt, once every node has an agent that will take it."""
        job, now = self.job, self.tx.now
        absent = jobs.hosts_without_an_agent(composition.nodes, now)
        why = f"waiting for the agent on {some_of(absent)}" if absent else None
        if why := why or hooks.refusing_hosts(composition, job.program.image):
            # Time in which this server could not have heard an agent does not count.
            waited = now - max(job.waiting_since or now, self._listening.since())
            limit = _TIMEOUTS_FOR_AN_AGENT * self._listening.agent_timeout
            if job.owns_composition and waited > limit:
                return self._leave(why)
            return self._wait(why, Cause.AGENT_LOST)
        self._stop_waiting()
        if self.attempt:
            return False  # It is queued, and the agents are there to take it.
        try:
            self._who.require_owner_or_lead(composition, composition.name)
            self._enqueue(composition)
        except Refusal as refusal:
            self.stop(self._who, UserJobState.FAILED, refusal.detail, Cause.ERROR)
        return True

    def _enqueue(self, composition: CompositionRecord) -> None:
        job, earlier = self.job, store.attempts.started(self.tx, [self.job.id])
        run = jobs.enqueue(
            self.tx,
            self._who,
            composition,
            composition.nodes,
            job_id=new_id("att"),
            kind=JobKind.USER,
            title=job.name,
            timeout_seconds=job.program.timeout_seconds or LONGEST_TIMEOUT_SECONDS,
            user_job_id=job.id,
        )
        run.owner_id, run.owner = job.owner_id, job.owner
        run.log_lines = earlier[-1].job.log_lines if earlier else 0
        store.jobs.save(self.tx, run)
        attempt = AttemptRecord(id=run.id, user_job_id=job.id, number=len(earlier) + 1)
        store.attempts.save(self.tx, attempt)
        job.attempt_id = run.id

    def _leave(self, why: str) -> bool:
        """Release the job's own composition, so that the next step requests another.

        That does not wait for the release, which a host that is lost can hold up for long.
        """
        try:
            self.release(self._who, why)
        except Refusal as refusal:
            return self._wait(f"{why}; and it cannot be released: {refusal.detail}", Cause.ERROR)
        job = self.job
        events.record(self.tx, None, "job.moving", job, f"{why}; asking for other nodes")
        job.composition_id = job.attempt_id = None
        self._stop_waiting()
        return True

    def _wait(self, why: str, cause: Cause) -> bool:
        """Try again later, less often as time passes, and fail the job after a day of that."""
        job, now = self.job, self.tx.now
        job.holdup, job.waiting_since = why, job.waiting_since or now
        if (waited := now - job.waiting_since) > _LONGEST_WAIT:
            self.stop(self._who, UserJobState.FAILED, f"it gave up after a day: {why}", cause)
            return True
        job.next_try_at = now + min(waited / 10, _LONGEST_PAUSE)
        return False

    def _stop_waiting(self) -> None:
        self.job.holdup = self.job.waiting_since = self.job.next_try_at = None

    def _end(self) -> bool:
        job, composition = self.job, self.composition
        holds_nodes = job.owns_composition and composition and not composition.ended_at
        if not self.try_to_release(self._who) or holds_nodes:
            return False
        assert job.outcome is not None, "`stop` has set it"
        self._folder.delete_variables(job.id)  # Before the commit, so that no crash leaves them.
        job.state, job.ended_at = move(job.state, job.outcome), self.tx.now
        job.attempt_id = job.code_file_id = None
        events.record(self.tx, None, f"job.{job.state}", job, job.reason or job.state)
        if job.sweep_id:
            self.tx.announce(SWEEPS)
        return True
