"""Carries out a trial: runs each check, and puts the parts back after any that did not."""

from datetime import timedelta
from functools import partial

from rackweave.control.events import events
from rackweave.control.reconciler.driver_calls import storable
from rackweave.control.support import recordings
from rackweave.control.trials import progress
from rackweave.control.trials.harness import TrialHarness, Unobservable
from rackweave.control.trials.shared_lease import SharedLease, Stop
from rackweave.domain.trials import TrialCheck, TrialOutcome
from rackweave.drivers.attempts import MAX_ATTEMPTS
from rackweave.drivers.checks import CHECKS
from rackweave.drivers.errors import ChangeRefused, DriverError
from rackweave.drivers.harness import CheckFailed, NotTried
from rackweave.store.records.inventory import FabricRecord
from rackweave.store.records.trials import TrialRecord
from rackweave.store.transaction import Tx

_LONGEST_WAIT_SECONDS = 30


class TrialWorker(SharedLease):
    """Works from the trial's record alone, so any server can carry on where another stopped.

    A check that was under way is not continued. Its parts are put back, and it begins again.
    """

    def run(self) -> None:
        """Work until the trial has ended, or must wait."""
        while True:
            trial = self.trial()
            if trial.has_changed_parts:
                goes_on = self._put_back(trial)
            elif check := progress.next_check(trial):
                goes_on = self._attempt(trial, check)
            else:
                self.reconcile()  # So that no part returns to the pool as attached.
                self.write(trial.id, progress.end)
                return
            if not goes_on:
                return

    def _put_back(self, trial: TrialRecord) -> bool:
        def note_back(tx: Tx, fabric: FabricRecord, trial: TrialRecord) -> None:
            trial.has_changed_parts = trial.may_be_off = False
            trial.holdup = trial.task = trial.answer = None

        harness = TrialHarness(self, trial, is_putting_back=True)
        try:
            harness.put_back()
        except (DriverError, Stop, Unobservable) as error:
            why = f"cannot put the parts back yet: {error}"
            self._keep(harness, "failure", why)
            self.write(trial.id, partial(self._postpone, why=why))
            return False
        self.write(trial.id, note_back)
        return True

    def _attempt(self, trial: TrialRecord, check: TrialCheck) -> bool:
        """Run a check once. Returns False if it is to be tried again after a wait."""
        attempt = check.attempts + 1
        if attempt > MAX_ATTEMPTS:  # This bounds the shutdowns and erases of a check.
            why = f"the check {check.name} was interrupted {MAX_ATTEMPTS} times"
            self.write(trial.id, lambda _, __, trial: progress.stop(trial, why))
            return True
        self.write(
            trial.id, lambda _, __, t: progress.update_check(t, check.name, attempts=attempt)
        )
        harness = TrialHarness(self, trial)
        error = _error_of(harness, check)
        message = error and storable(harness.credentials.redact(str(error)), 1000)
        is_transient = isinstance(error, DriverError | Unobservable)
        tries_again = (
            is_transient and not isinstance(error, ChangeRefused) and attempt < MAX_ATTEMPTS
        )
        if not isinstance(error, NotTried):
            self._keep(harness, "trial", f"{check.name}: {message or 'passed'}")

        def conclude(tx: Tx, fabric: FabricRecord, trial: TrialRecord) -> None:
            trial.holdup = trial.task = trial.answer = None
            if not isinstance(error, NotTried):
                _add_times(trial, check, harness)
            if error is None:
                trial.has_changed_parts = trial.may_be_off = False
            if tries_again:
                trial.holdup = f"{check.name} will be tried again: {message}"
                trial.due_at = tx.now + self._wait(self.settings.retry_seconds * 8**attempt)
            elif isinstance(error, Stop | Unobservable):
                progress.stop(trial, str(message))
            else:
                progress.conclude_check(tx, fabric, trial, check, _outcome(error), message or None)

        self.write(trial.id, conclude)
        return not tries_again

    def _postpone(self, tx: Tx, fabric: FabricRecord, trial: TrialRecord, why: str) -> None:
        if why != trial.last_failure:
            events.record(tx, None, "fabric.trial_held_up", fabric, why, trial=trial.id)
        trial.holdup = trial.last_failure = why
        trial.task = trial.answer = None
        # The older the trial, the longer the wait.
        age = (tx.now - trial.created_at).total_seconds()
        trial.due_at = tx.now + self._wait(max(self.settings.retry_seconds, age / 10))

    @staticmethod
    def _wait(seconds: float) -> timedelta:
        return timedelta(seconds=min(seconds, _LONGEST_WAIT_SECONDS))

    def _keep(self, harness: TrialHarness, kind: recordings.Kind, reason: str) -> None:
        fabric = self.start().fabric
        recordings.keep(
            self.lease.database, kind, fabric, reason, harness.recording, harness.credentials
        )


def _error_of(harness: TrialHarness, check: TrialCheck) -> Exception | None:
    if check.name not in CHECKS:  # The trial was started by another release.
        return NotTried("this server does not have the check")
    try:
        harness.prepare()
        CHECKS[check.name].run(harness)
    except (CheckFailed, NotTried, DriverError, Stop, Unobservable) as error:
        return error
    return None


def _outcome(error: Exception | None) -> TrialOutcome:
    if error is None:
        return TrialOutcome.PASSED
    return TrialOutcome.NOT_TRIED if isinstance(error, NotTried) else TrialOutcome.FAILED


def _add_times(trial: TrialRecord, check: TrialCheck, harness: TrialHarness) -> None:
    actions = dict.fromkeys([*trial.times, *harness.times])
    trial.times = {a: [*trial.times.get(a, ()), *harness.times.get(a, ())] for a in actions}
    seconds = round(sum(map(sum, harness.times.values())), 3)
    progress.update_check(trial, check.name, seconds=seconds)
