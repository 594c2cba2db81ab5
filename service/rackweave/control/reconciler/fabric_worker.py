"""The worker that has a fabric's lease: it observes, runs a pass, calls the driver, and repeats."""

import logging
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import lru_cache, partial
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from rackweave import store
from rackweave.control.reconciler import observation, passes
from rackweave.control.reconciler.driver_calls import guarded
from rackweave.control.reconciler.driver_context import WorkerContext
from rackweave.control.reconciler.fabric_lease import FabricLease
from rackweave.control.reconciler.observation import Difference
from rackweave.control.reconciler.observation_cache import Observer
from rackweave.control.reconciler.passes import Pass
from rackweave.control.reconciler.steps import Apply, Outcomes, Step
from rackweave.control.support import recordings
from rackweave.drivers import registry
from rackweave.drivers.base import FabricDriver, HostChange, Observation
from rackweave.drivers.errors import DriverError, FabricBusy, Interrupted, StillWorking
from rackweave.settings import ServerSettings
from rackweave.store.queries.reconciler.fabric_leases import WorkerStart
from rackweave.store.queries.reconciler.fabric_states import LockedFabric
from rackweave.store.transaction import Tx

log = logging.getLogger(__name__)

R = TypeVar("R")

# No step is begun this long after its observation, so a slow fabric is observed after each step.
_FRESH_SECONDS = 2
# A driver call that takes longer than this is shown as the fabric's error while it lasts.
_SLOW_CALL_SECONDS = 120
# The most hosts that a worker's first pass decides to change.
_FIRST_CHANGES = 4


class FabricWorker:
    """Reconciles one fabric while it holds the lease. It calls the driver outside transactions."""

    def __init__(
        self,
        lease: FabricLease,
        start: WorkerStart,
        settings: ServerSettings,
        context: WorkerContext | None = None,
        keeps_lease: bool = False,
    ) -> None:
        """A trial passes `keeps_lease`, because it goes on when this worker is done."""
        self._lease, self._fabric, self._settings = lease, start.fabric, settings
        self._context = context or WorkerContext(lease, start, settings)
        self._keeps_lease = keeps_lease
        self._observer = Observer(start.fabric, lease.token.fence)
        self._trouble: str | None = None
        """What has gone wrong, until the recording of it is stored."""
        self._outcomes = Outcomes()
        self._unreported_call: str | None = None
        """What the driver is doing now, until `report_if_stuck` has reported it."""

    def run(self) -> None:
        """Work until nothing more is due on the fabric."""
        try:
            with self.driver() as driver:
                self._converge(driver)
        except DriverError as error:
            log.warning("cannot observe fabric %s: %s", self._fabric.name, error)
            # The next attempt has no cache, so it is worth storing even if it fails alike.
            cached = " (with a cache)" if self._observer.has_cache else ""
            self._keep_recording(self._trouble or f"{error}{cached}")
            self._report_failure(str(error))
        except Exception:
            # Without this, the fabric would stall and show no reason.
            self._report_failure("the server failed to act on what it saw; see its log")
            raise

    def report_if_stuck(self) -> None:
        """Show a slow driver call as the fabric's error. The dispatcher's thread calls this."""
        limit = min(_SLOW_CALL_SECONDS, self._settings.compose_timeout_seconds / 2)
        call = self._unreported_call
        if call is None or time.monotonic() - self._context.call_began_at < limit:
            return

        def report(tx: Tx, locked: LockedFabric) -> None:
            if self._unreported_call is call:  # Otherwise it ended while we waited for the lock.
                fabric = locked.changing.fabric
                passes.set_error(tx, fabric, f"{call} has not ended after {limit:g} s")
                store.fabrics.save(tx, fabric)

        with suppress(Interrupted):
            self._lease.write(report)
        if self._unreported_call is call:
            self._unreported_call = None

    def driver(self) -> closing[FabricDriver[Any]]:
        fabric = self._fabric

        def open_driver() -> FabricDriver[Any]:
            driver_class, config = _configure(fabric.id, fabric.driver, to_json(fabric.config))
            return driver_class(config, self._context)

        return closing(self.call(open_driver, "connecting", "open"))

    def call(
        self,
        call: Callable[[], R],
        doing: str,
        action: str,
        argument: HostChange | str | None = None,
    ) -> R:
        """Call the driver. `doing` is for people, and `action` and `argument` for a replay."""
        self._context.begin_call()
        self._unreported_call = doing
        try:
            with self._context.recorded(action, argument):
                return guarded(call, self._context.credentials)
        finally:
            self._unreported_call = None

    def _converge(self, driver: FabricDriver[Any]) -> None:
        last: Observation | None = None
        most_changes = _FIRST_CHANGES
        while True:
            snapshot = self._observe(driver)
            if last is not None:
                difference = observation.difference(last, snapshot.observed)
            else:
                difference = (
                    Difference() if snapshot.digest == self._fabric.observation_digest else None
                )
            decide = partial(
                self._pass().after_observing,
                snapshot=snapshot,
                difference=difference,
                most_changes=most_changes,
            )
            self._context.collect_state(driver)
            next_steps = self._run_pass(decide)
            self._outcomes, last = Outcomes(), snapshot.observed
            if not next_steps:
                return
            self._take(next_steps, driver)
            # The next pass may decide on twice as many changes as the driver has just managed.
            most_changes = max(2 * len(self._outcomes.succeeded), 1)

    def _observe(self, driver: FabricDriver[Any]) -> observation.FabricSnapshot:
        observe = partial(self.call, partial(self._observer.observe, driver))
        snapshot = observe("observing the fabric", "observe")
        if self._context.recording and _hides_a_change(snapshot.observed, self._outcomes):
            has_cache = self._observer.has_cache
            self._note_trouble("the fabric accepted a change but does not show it")
            if has_cache:
                snapshot = observe("observing the fabric", "observe")
        if self._trouble:
            self._keep_recording(self._trouble)
        return snapshot

    def _take(self, next_steps: list[Step], driver: FabricDriver[Any]) -> None:
        """Take the steps in order, until one fails or the observation is too old to act on."""
        outcomes, stale_at = self._outcomes, time.monotonic() + _FRESH_SECONDS
        # Each step counts as skipped until it is begun, in case an exception ends this loop.
        outcomes.skipped = list(next_steps)
        self._observer.before_changing()
        while outcomes.skipped and not outcomes.failed and time.monotonic() < stale_at:
            step = outcomes.skipped.pop(0)
            take = partial(step.take, driver)
            try:
                if isinstance(step, Apply):
                    self.call(take, f"changing {step.subject}", "apply", step.change)
                else:
                    self.call(take, f"erasing {step.subject}", "erase", step.ref)
            except DriverError as error:
                if not isinstance(error, StillWorking):
                    log.warning("%s in %s: %s", step.subject, self._fabric.name, error)
                    self._observer.must_read_whole = True
                if not isinstance(error, StillWorking | FabricBusy):
                    self._note_trouble(str(error))
                outcomes.failed.append((step, error))
            else:
                outcomes.succeeded.append(step)
        if outcomes.failed:
            self._context.collect_state(driver)
            self._run_pass(self._pass().after_a_failed_step)
            self._outcomes = Outcomes(succeeded=outcomes.succeeded)

    def _pass(self) -> Pass:
        return Pass(self._fabric.revision, self._outcomes, self._settings)

    def _run_pass(self, decide: Callable[[Tx, LockedFabric], passes.Result]) -> list[Step]:
        next_steps = passes.run(self._lease, decide, self._context.unsaved_state, self._keeps_lease)
        self._context.unsaved_state = None
        return next_steps

    def _report_failure(self, why: str) -> None:
        self._run_pass(partial(self._pass().after_failing_to_observe, why=why))

    def _note_trouble(self, why: str) -> None:
        """Have the recording stored after a whole reading, which a replay needs for its cache."""
        self._trouble = self._trouble or why
        self._observer.forget()

    def _keep_recording(self, why: str) -> None:
        self._trouble = None
        recording, credentials = self._context.recording, self._context.credentials
        recordings.keep(self._lease.database, "failure", self._fabric, why, recording, credentials)


def _hides_a_change(observed: Observation, outcomes: Outcomes) -> bool:
    """Whether the fabric does not show a change that its driver has confirmed."""
    changes = [step.change for step in outcomes.succeeded if isinstance(step, Apply)]
    host_of = {device.ref: device.attached_to for device in observed.devices} if changes else {}
    return any(
        (host_of.get(ref) == change.host) != (ref in change.attach)
        for change in changes
        for ref in (*change.attach, *change.detach)
    )


@lru_cache(maxsize=256)
def _configure(
    fabric_id: str, driver: str, config: bytes
) -> tuple[type[FabricDriver[Any]], BaseModel]:
    """Validate a driver's config, which is slow. Cached per fabric, as drivers keep state in it."""
    return registry.configure(driver, from_json(config))
