"""A sweep's next step, which is chosen from stored state alone.

Each step is one transaction that locks the sweep. So any server can take the next step, and a
crash falls between two of them.
"""

from contextlib import suppress
from datetime import datetime, timedelta

from rackweave import store
from rackweave.control.common.wording import some_of
from rackweave.control.compositions import compositions, leasing, resizing
from rackweave.control.events import events
from rackweave.control.identity import access
from rackweave.control.sweeps import hosts, runs, volumes
from rackweave.control.sweeps.locked_sweep import LockedSweep
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import THE_SERVER
from rackweave.domain.states import CompositionState, PointState, SweepState, move
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.sweeps import PointRecord
from rackweave.store.transaction import Tx

_CHANGED = "its composition was changed by someone else"
_LEASE_ENDED = "its lease ran out"
_PAUSED = "its fabric is paused"


def advance(tx: Tx, sweep_id: str, folder: JobFolder, listening_since: datetime) -> bool:
    """Take one step. Returns False if the sweep can only wait."""
    step = _Step(tx, sweep_id, folder, listening_since)
    has_moved = step.take()
    store.sweeps.save(tx, step.sweep)
    return has_moved


class _Step(LockedSweep):
    """One step of a sweep. A bool result says whether the sweep moved, except in `_waits_for_*`."""

    def __init__(self, tx: Tx, sweep_id: str, folder: JobFolder, listening_since: datetime) -> None:
        super().__init__(tx, sweep_id)
        self._folder, self._listening_since = folder, listening_since
        account = store.accounts.get(tx, self.sweep.owner_id)
        self._lost_access = access.why_barred(tx, account, self.sweep.project_id)
        # Without its owner's access, all that is left to do is to release.
        self._who = THE_SERVER if self._lost_access else access.on_behalf_of(tx, account)

    def take(self) -> bool:
        sweep, point, composition = self.sweep, self.point, self.composition
        if sweep.state.settled:
            return False
        if sweep.state is SweepState.RUNNING and self._lost_access:
            self.stop(self._who, SweepState.FAILED, self._lost_access)
            return True
        if composition and not composition.state.settled:
            return False
        if point and runs.is_under_way(self.tx, point):
            return False
        if point and (outcome := runs.outcome(self.tx, point)):
            self._record_result(point, outcome)
            return True
        if composition and composition.ended_at:
            self._drop_ended(composition)
            return True
        if sweep.state is SweepState.RELEASING:
            return self._end()
        if point is None:
            self._conclude()
            return True
        if self._waits_for_a_paused_fabric():
            return False
        return self._use(composition, point) if composition else self._compose(point)

    def _waits_for_a_paused_fabric(self) -> bool:
        """Whether the fabric is paused. The sweep then waits, rather than skip for lack of room."""
        if self.composition:
            is_paused = self.composition.paused_fabric is not None
        else:
            is_paused = store.fabrics.all_paused(self.tx, self.sweep.setup.fabric)
        if is_paused != (self.sweep.holdup == _PAUSED):
            self.sweep.holdup, self.sweep.waiting_since = _PAUSED if is_paused else None, None
        return is_paused

    def _waits_for_an_agent(self, where: str) -> bool:
        """Note a wait for an agent, and return False once it times out. The wait spans points."""
        sweep = self.sweep
        sweep.waiting_since = sweep.waiting_since or self.tx.now
        sweep.holdup = f"waiting for `rackweave agent` on {where}"
        # Time in which this server could not have heard an agent does not count.
        waited = self.tx.now - max(sweep.waiting_since, min(self._listening_since, self.tx.now))
        return waited < timedelta(seconds=sweep.setup.agent_wait_seconds)

    def _compose(self, point: PointRecord) -> bool:
        """Compose for the point on hosts that have agents, or else wait for agents or skip it."""
        sweep = self.sweep
        if made := hosts.compose(self.tx, self._who, sweep):
            sweep.composition_id, sweep.waiting_since, sweep.holdup = made.id, None, None
            self.move_point(point, PointState.COMPOSING)
            return True
        lack = hosts.lack_of_room(
            self.tx, self._who, sweep.project_id, sweep.setup, point.coordinates
        )
        count = point.coordinates.nodes
        where = "a host that has room" if count == 1 else f"{count} hosts that have room"
        where += ", with --allow-jobs" if sweep.program else ""
        if not lack and self._waits_for_an_agent(where):
            return False
        why = lack.detail if lack else f"it needs an agent on {where}"
        self._end_points_like(point, PointState.SKIPPED, why)
        return True

    def _use(self, composition: CompositionRecord, point: PointRecord) -> bool:
        """Resize the composition to the point's shape, and then start the point's run."""
        if composition.state is CompositionState.DEGRADED:
            return self._abandon(point, f"its composition is degraded: {composition.reason}")
        if len(composition.nodes) != point.coordinates.nodes:
            return self.release(self._who, "the sweep needs another number of nodes")
        if absent := some_of(hosts.unable(self.tx, self.sweep, composition)):
            why = f"the agent on {absent} is gone"
            return not self._waits_for_an_agent(absent) and self._abandon(point, why)
        if self.sweep.waiting_since is not None:
            self.sweep.waiting_since = self.sweep.holdup = None

        fits = composition.shape == self.sweep.setup.shape_for(point.coordinates)
        if point.state is not PointState.PENDING and not fits:
            self.stop_runs(self._who, _CHANGED)
            self._retry(point, (composition.rolled_back and composition.reason) or _CHANGED)
        elif point.state is PointState.RUNNING:
            return False  # Its run is queued, and the agent is there to take it.
        elif fits:
            self._start(composition, point)
        else:
            self._resize(composition, point)
        return True

    def _abandon(self, point: PointRecord, why: str) -> bool:
        """Release a composition that is of no more use, and retry the point if it had begun."""
        is_released = self.release(self._who, why)
        if is_released and point.state is not PointState.PENDING:
            self._retry(point, why)
        return is_released

    def _resize(self, composition: CompositionRecord, point: PointRecord) -> None:
        shape = self.sweep.setup.shape_for(point.coordinates)
        try:
            target = compositions.Target(composition.id, force=True)
            resizing.replace_shape(self.tx, self._who, target, shape)
        except Refusal as refusal:
            # Only a new composition can queue.
            may_queue = point.coordinates.queues and refusal.code in compositions.WORTH_WAITING
            if not (may_queue and self.release(self._who, "the sweep queues for other nodes")):
                self._end_points_like(point, PointState.SKIPPED, refusal.detail)
        else:
            self.move_point(point, PointState.COMPOSING)

    def _start(self, composition: CompositionRecord, point: PointRecord) -> None:
        try:
            volumes.attach(self.tx, self._who, composition, point.data)
            runs.start(self.tx, self._who, self._folder, self.sweep, point)
        except Refusal as refusal:
            self._end_point(point, PointState.SKIPPED, refusal.detail)
            return
        self.move_point(point, PointState.RUNNING)
        if composition.expires_at is not None:
            with suppress(Refusal):  # If others are waiting, the sweep runs until the lease ends.
                leasing.renew(self.tx, self._who, composition, None)

    def _record_result(self, point: PointRecord, outcome: runs.Outcome) -> None:
        assert self.composition, "a composition is dropped only after its point has ended"
        # A result has the shape that it was measured on. Without one, go by the present shape.
        if (outcome.shape or self.composition.shape) != self.sweep.setup.shape_for(
            point.coordinates
        ):
            self._retry(point, _CHANGED)
        elif outcome.has_lost_its_lease:
            # The script is stopped shortly before the end, so what is left of the lease is no use.
            self.release(self._who, _LEASE_ENDED)
            self._retry(point, _LEASE_ENDED)
        elif outcome.deserves_retry:
            self._retry(point, str(outcome.words))
        elif outcome.state is PointState.SUCCEEDED:
            self.move_point(point, outcome.state)
            self._record_event("sweep.point_ended", point, str(outcome.words))
        else:
            self._end_point(point, outcome.state, outcome.words)

    def _drop_ended(self, composition: CompositionRecord) -> None:
        """Let go of an ended composition. Stop if someone else released it.

        Retry the point if composing failed, or if the lease of a script's nodes ran out.
        """
        sweep, point = self.sweep, self.point
        is_unexpected = sweep.state is SweepState.RUNNING and not sweep.release_requested
        if is_unexpected and sweep.program and composition.ended_with_its_lease:
            self.stop_runs(self._who, _LEASE_ENDED)
            if point and point.state is not PointState.PENDING:
                self._retry(point, _LEASE_ENDED)
        elif is_unexpected:
            if not composition.rolled_back:
                # Composing again would take back what that person has just freed.
                how = f": {composition.reason}" if composition.reason else " by someone else"
                self.stop(self._who, SweepState.CANCELLED, f"its composition was released{how}")
                return
            assert point is not None, "a sweep composes only for a point"
            self.stop_runs(self._who, "composing failed")
            self._retry(point, f"composing failed: {composition.reason}")
        if composition.state is CompositionState.FAILED:
            self.release(self._who, "composing failed")  # A failure is listed until it is released.
        sweep.composition_id, sweep.release_requested = None, False

    def _retry(self, point: PointRecord, why: str) -> None:
        """Try a point once more after trouble with its nodes, which is not the point's fault."""
        if self.sweep.state is not SweepState.RUNNING:
            self._end_point(point, PointState.CANCELLED, why)
        elif not point.retried:
            self._record_event("sweep.point_retried", point, f"{why}; trying once more")
            point.retried, point.benchmark_id, point.job_id = True, None, None
            self.move_point(point, PointState.PENDING)
        elif point.state is PointState.COMPOSING:
            self._end_points_like(point, PointState.FAILED, why)
        else:
            self._end_point(point, PointState.FAILED, why)

    def _end_points_like(self, point: PointRecord, state: PointState, why: str) -> None:
        """End all the points that need the same nodes, since each would meet the same trouble."""
        for other in store.sweeps.open_points(self.tx, self.sweep.id):
            if other.coordinates.wiring == point.coordinates.wiring:
                self._end_point(other, state, why)
        self.sweep.holdup = None

    def _end_point(self, point: PointRecord, state: PointState, why: str | None) -> None:
        self.move_point(point, state, why)
        self._record_event("sweep.point_ended", point, f"{state.replace('_', ' ')}: {why}")

    def _record_event(self, action: str, point: PointRecord, message: str) -> None:
        data = {"point": point.number, "benchmark_id": point.benchmark_id, "job_id": point.job_id}
        events.record(self.tx, None, action, self.sweep, f"{point.title}: {message}", **data)

    def _conclude(self) -> None:
        counts = store.sweeps.point_counts(self.tx, self.sweep.id)[self.sweep.id]
        has_findings = PointState.SUCCEEDED in counts or PointState.DOES_NOT_FIT in counts
        is_good = has_findings and PointState.FAILED not in counts
        words = {PointState.DOES_NOT_FIT.value: "did not fit"}
        tally = ", ".join(f"{count} {words.get(state, state)}" for state, count in counts.items())
        outcome = SweepState.SUCCEEDED if is_good else SweepState.FAILED
        self.stop(self._who, outcome, f"points: {tally}")

    def _end(self) -> bool:
        sweep = self.sweep
        if self.composition:  # Its release was refused when the sweep stopped.
            return self.release(self._who, sweep.reason)
        assert sweep.outcome is not None, "`stop` has set it"
        sweep.state, sweep.holdup = move(sweep.state, sweep.outcome), None
        sweep.ended_at, sweep.code_file_id = self.tx.now, None
        self._folder.delete_variables(sweep.id)  # Before the commit, so that no crash leaves them.
        events.record(self.tx, None, f"sweep.{sweep.state}", sweep, sweep.reason or sweep.state)
        return True
