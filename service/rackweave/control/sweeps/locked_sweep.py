"""The changes to a sweep that both requests and the scheduler make."""

from rackweave import store
from rackweave.control.compositions import compositions
from rackweave.control.events import events
from rackweave.control.jobs import jobs
from rackweave.control.scheduling import admission
from rackweave.control.user_jobs.locked_job import LockedJob
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import PointState, SweepState, move
from rackweave.store.outbox import SWEEPS
from rackweave.store.records.sweeps import PointRecord
from rackweave.store.transaction import Tx


class LockedSweep:
    """Locks and loads a sweep, its current point and the composition that it holds.

    A point is saved as soon as it moves. The caller saves `sweep`.
    """

    def __init__(self, tx: Tx, sweep_id: str) -> None:
        self.tx = tx
        self.sweep = sweep = store.sweeps.lock(tx, sweep_id)
        self.point = store.sweeps.current_point(tx, sweep_id)
        # Volumes and users' jobs need the admission lock, which comes before the composition's.
        may_attach = self.point is not None and self.point.data.volume is not None
        project = store.projects.get(tx, sweep.project_id)
        admission.lock_if_needed(tx, project, always=may_attach or sweep.program is not None)
        if self.point and self.point.job_id:
            store.user_jobs.lock(tx, self.point.job_id)
        held = sweep.composition_id
        self.composition = store.compositions.load_for_update(tx, held) if held else None

    def move_point(self, point: PointRecord, state: PointState, why: str | None = None) -> None:
        point.state, point.reason = move(point.state, state), why
        store.sweeps.save_points(self.tx, point)

    def stop_runs(self, who: Principal, why: str | None) -> None:
        """Cancel the current point's job, and whatever else runs on the composition."""
        if self.point and self.point.job_id:
            LockedJob(self.tx, self.point.job_id).cancel(who, why or "its sweep has ended")
        if self.composition:
            jobs.stop_all(self.tx, who, self.composition, why)

    def release(self, who: Principal, why: str | None) -> bool:
        """Stop the composition's jobs and release it. Returns False if the release is refused."""
        if self.composition is None:
            return True
        self.stop_runs(who, why)
        try:
            target = compositions.Target(self.composition.id)
            may_cycle = self.sweep.setup.allow_power_cycle
            compositions.begin_release(self.tx, who, target, may_cycle, sweep=self.sweep.id)
        except Refusal as refusal:
            self.sweep.holdup = f"cannot release {self.composition.name}: {refusal.detail}"
            return False
        self.sweep.release_requested, self.sweep.holdup = True, None
        return True

    def stop(self, who: Principal, outcome: SweepState, why: str) -> None:
        """Run no more points. The sweep reaches `outcome` once it has released everything."""
        sweep = self.sweep
        for point in store.sweeps.open_points(self.tx, sweep.id):
            if point.state is not PointState.RUNNING:  # A running point ends as its run does.
                self.move_point(point, PointState.CANCELLED, why)
        sweep.state = move(sweep.state, SweepState.RELEASING)
        sweep.outcome, sweep.reason, sweep.holdup = outcome, why, None
        events.record(self.tx, who, "sweep.releasing", sweep, why)
        self.release(who, f"sweep {sweep.name} ended: {why}")
        self.tx.announce(SWEEPS)
