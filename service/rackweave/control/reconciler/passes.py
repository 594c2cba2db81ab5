"""One reconciler pass: in one transaction, load a fabric's records, decide, and save."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from rackweave import store
from rackweave.control.compositions import resizing
from rackweave.control.events import events
from rackweave.control.jobs import jobs
from rackweave.control.reconciler import decisions, observation, steps
from rackweave.control.reconciler.decisions import Decision
from rackweave.control.reconciler.fabric_lease import FabricLease
from rackweave.control.reconciler.observation import Difference, FabricSnapshot
from rackweave.control.reconciler.steps import Outcomes, Step
from rackweave.control.trials import progress
from rackweave.domain.errors import Refusal
from rackweave.domain.states import CompositionState
from rackweave.settings import ServerSettings
from rackweave.store.outbox import Outbox
from rackweave.store.queries.reconciler.fabric_states import LockedFabric
from rackweave.store.records.inventory import FabricRecord
from rackweave.store.records.reconciler import FabricState
from rackweave.store.transaction import Tx

# A busy worker does not store the time of each observation. This is less than the shortest
# `observe_seconds`, so the next routine observation is still put off.
_RECENT_SECONDS = 0.5


class Result(NamedTuple):
    state: FabricState
    """The records to save."""
    steps: list[Step]
    """The steps to take next."""
    observes_again: bool = False
    """Whether the worker goes on even with no steps to take."""

    @property
    def ends_worker(self) -> bool:
        return not (self.steps or self.observes_again)


@dataclass(frozen=True)
class Pass:
    """The decisions of one reconciler pass. Give one of its public methods to `run`."""

    revision: int
    """The fabric's revision when the worker began."""
    outcomes: Outcomes
    settings: ServerSettings

    def after_observing(
        self,
        tx: Tx,
        locked: LockedFabric,
        snapshot: FabricSnapshot,
        difference: Difference | None,
        most_changes: int,
    ) -> Result:
        """Record the observation, and decide on the steps to take next.

        `difference` is from the last stored observation. None means that it is not known.
        """
        state = self._load(tx, locked, difference)
        if self._is_superseded(state.fabric):
            return Result(state, [])
        observation.record(tx, state, snapshot, difference)
        _note_observed(tx, state, snapshot)
        if state.fabric.paused:
            decisions.while_paused(tx, state)
            return Result(state, [])

        confirmed = self.outcomes.confirmed_changes
        decision = Decision(tx, state, snapshot.observed, confirmed, self.settings)
        next_steps = decision.steps(most_changes)
        for retries, why in decision.needing_spares:
            _save(tx, state)  # The planner reads what is free from the database.
            try:
                resizing.take_spares(tx, retries.composition, why)
            except Refusal as refusal:
                retries.refused(f"{why}; and no spare can be had: {refusal.detail}")
        if locked.wants_repair or any(each.wants_repair for each in state.compositions):
            _save(tx, state)
            resizing.repair_automatically(tx, state.fabric.id)
        return Result(state, next_steps)

    def after_a_failed_step(self, tx: Tx, locked: LockedFabric) -> Result:
        """Store the failure at once, so that it counts even if the next observation fails too."""
        state = self._load(tx, locked, Difference())
        if self._is_superseded(state.fabric):  # New settings may have fixed the cause.
            for _, node in state.nodes():
                node.make_due(tx.now)
        return Result(state, [], observes_again=True)

    def after_failing_to_observe(self, tx: Tx, locked: LockedFabric, why: str) -> Result:
        """Record that the fabric cannot be observed. Its inventory stays as it was."""
        state = self._load(tx, locked, Difference())
        if not self._is_superseded(state.fabric):
            _note_attempt(tx, state.fabric, why)
            if state.fabric.paused:
                decisions.while_paused(tx, state)
            decisions.while_unreachable(tx, state, why, self.settings)
        return Result(state, [])

    def _load(self, tx: Tx, locked: LockedFabric, difference: Difference | None) -> FabricState:
        """Load the fabric's records, all of them only if needed, and record the steps' outcomes."""
        state = locked.changing
        if difference is None or not difference.is_within(state) or locked.has_other_erasures:
            state = store.fabric_states.load_whole(tx, state.fabric)
        steps.record(tx, state, self.outcomes, self.settings)
        return state

    def _is_superseded(self, fabric: FabricRecord) -> bool:
        """Whether a discovery was requested since this worker began. A new worker does it."""
        return fabric.revision != self.revision


def run(
    lease: FabricLease,
    decide: Callable[[Tx, LockedFabric], Result],
    driver_state: Mapping[str, Any] | None = None,
    keeps_lease: bool = False,
) -> list[Step]:
    """Run a pass in one transaction, and return its steps. A worker's last releases the lease."""

    def work(tx: Tx, locked: LockedFabric) -> Result:
        result = decide(tx, locked)
        state = result.state
        _stop_jobs_of_failures(tx, state)
        with tx.batch():
            store.fabric_states.save(tx, state)
            if driver_state is not None:
                store.fabric_leases.save_driver_state(tx, lease.token, driver_state)
            if result.ends_worker and not keeps_lease:
                store.fabric_leases.release(tx, lease.token)
        if not result.ends_worker:
            tx.fabrics_with_work.discard(state.fabric.id)  # This worker will do it.
        elif state.has_work:
            tx.fabrics_with_work.add(state.fabric.id)
        return result

    return lease.write(work, lambda result: result.ends_worker and not keeps_lease).steps


def _save(tx: Tx, state: FabricState) -> None:
    _stop_jobs_of_failures(tx, state)
    store.fabric_states.save(tx, state)


def _stop_jobs_of_failures(tx: Tx, state: FabricState) -> None:
    """Cancel the jobs of any new composition that this pass has rolled back."""
    for composition in state.compositions:
        if composition.state is CompositionState.RELEASING and composition.has_changed("state"):
            jobs.stop_all(tx, None, composition)


def _note_observed(outbox: Outbox, state: FabricState, snapshot: FabricSnapshot) -> None:
    fabric, capabilities = state.fabric, snapshot.capabilities
    is_recent = (outbox.now - fabric.observed_at).total_seconds() < _RECENT_SECONDS
    # Only a whole reading puts off the next routine one, or a busy fabric would never get one.
    if fabric.discovery_pending or fabric.error or (snapshot.is_whole and not is_recent):
        fabric.observed_at = outbox.now
        _note_attempt(outbox, fabric, None)
    fabric.capabilities = capabilities = progress.usable(capabilities, fabric.trial_results)
    for _, node in state.nodes():
        node.capabilities = capabilities


def _note_attempt(outbox: Outbox, fabric: FabricRecord, error: str | None) -> None:
    """Record the result of an attempt to observe, which also ends any requested discovery."""
    set_error(outbox, fabric, error)
    fabric.schedule_observation(outbox.now)
    if fabric.discovery_pending:
        fabric.discovery_pending = False
        outbox.announce(fabric.id)


def set_error(outbox: Outbox, fabric: FabricRecord, error: str | None) -> None:
    if bool(error) != bool(fabric.error):
        action = "fabric.unreachable" if error else "fabric.reachable"
        events.record(outbox, None, action, fabric, error or "answers again")
    fabric.error = error
