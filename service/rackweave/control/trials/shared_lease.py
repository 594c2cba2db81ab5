"""How a trial holds the fabric lease without blocking the fabric's other work."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TypeVar

from rackweave import store
from rackweave.control.reconciler.fabric_lease import FabricLease
from rackweave.control.reconciler.fabric_worker import FabricWorker
from rackweave.domain.trials import LONGEST_TRIAL, TrialState
from rackweave.drivers.errors import Interrupted
from rackweave.settings import ServerSettings
from rackweave.store.queries.reconciler.fabric_leases import WorkerStart
from rackweave.store.queries.reconciler.fabric_states import LockedFabric
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.records.trials import TrialRecord
from rackweave.store.transaction import Tx

R = TypeVar("R")

_LOOK_SECONDS = 0.25


class Stop(Exception):
    """The trial cannot go on, for a reason that says nothing of what the fabric can do."""


class SharedLease:
    """Shares the fabric lease with the fabric's other work, which always goes first.

    That work runs in an ordinary `FabricWorker`, between two steps of the trial and whenever the
    trial waits. So it waits for one step at most, as it would for another user's change.
    """

    def __init__(self, lease: FabricLease, settings: ServerSettings) -> None:
        self.lease, self.settings = lease, settings
        self._worker: FabricWorker | None = None

    def trial(self) -> TrialRecord:
        """Read the trial. Raises `Interrupted` if nothing more may be done for it now."""
        read = self.lease.database.read_autocommit
        return _workable(read(store.trials.under_way, self.lease.fabric_id))

    def parts(self, trial: TrialRecord) -> tuple[HostRecord, list[DeviceRecord]]:
        return self.lease.database.read(
            lambda tx: (store.hosts.get(tx, trial.host_id), store.trials.devices_of(tx, trial))
        )

    def write(self, trial_id: str, change: Callable[[Tx, FabricRecord, TrialRecord], R]) -> R:
        """Change the trial and save it, unless the lease is lost or the trial was abandoned."""

        def work(tx: Tx, locked: LockedFabric) -> R:
            trial = store.trials.under_way(tx, self.lease.fabric_id)
            if trial is None or trial.id != trial_id:
                raise Interrupted("its trial was abandoned")
            result = change(tx, locked.changing.fabric, trial)
            store.trials.save(tx, trial)
            return result

        return self.lease.write(work)

    def start(self) -> WorkerStart:
        """Read the fabric's settings and its driver's state, which other work may have changed."""
        read = self.lease.database.read_autocommit
        if (start := read(store.fabric_leases.worker_start, self.lease.fabric_id)) is None:
            raise Interrupted("the fabric was removed")
        return start

    @contextmanager
    def watching(self, worker: FabricWorker) -> Iterator[None]:
        self._worker = worker
        try:
            yield
        finally:
            self._worker = None

    def report_if_stuck(self) -> None:
        if worker := self._worker:
            worker.report_if_stuck()

    def reconcile(self) -> None:
        worker = FabricWorker(self.lease, self.start(), self.settings, keeps_lease=True)
        with self.watching(worker):
            worker.run()

    def do_other_work(self) -> None:
        """Do the other work that is due on the fabric."""
        self.lease.wait(0)
        due_at = self.lease.database.read_autocommit(store.due_work.first, self.lease.fabric_id)
        if due_at and due_at <= datetime.now(UTC):
            self.reconcile()

    def wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self.lease.wait(min(left, _LOOK_SECONDS))
            self.do_other_work()


class Run:
    """One attempt at a check, or at putting the parts back, with the times of its steps."""

    def __init__(self, shared: SharedLease, trial_id: str, is_putting_back: bool) -> None:
        self.shared, self._trial_id, self._is_putting_back = shared, trial_id, is_putting_back
        self.times: dict[str, list[float]] = defaultdict(list)

    def trial(self) -> TrialRecord:
        """Read the trial. Raises `Stop` if it must end, unless its parts are being put back."""
        trial = self.shared.trial()
        if trial.id != self._trial_id:
            raise Interrupted("its trial was abandoned")
        if not self._is_putting_back:
            if trial.state is not TrialState.RUNNING:
                raise Stop("it was cancelled")
            if datetime.now(UTC) > trial.created_at + LONGEST_TRIAL:
                raise Stop(f"it was not done in {LONGEST_TRIAL.seconds // 3600} hours")
        return trial

    def write(self, change: Callable[[Tx, FabricRecord, TrialRecord], None]) -> None:
        self.shared.write(self._trial_id, change)

    @contextmanager
    def waiting_because(self, why: str) -> Iterator[None]:
        self.write(lambda _, __, trial: setattr(trial, "holdup", why))
        yield
        self.write(lambda _, __, trial: setattr(trial, "holdup", None))

    def note_time(self, action: str, began: float) -> None:
        self.times[action].append(round(time.monotonic() - began, 4))


def _workable(trial: TrialRecord | None) -> TrialRecord:
    if trial is None:
        raise Interrupted("its trial was abandoned")
    if trial.fabric_is_paused:
        raise Interrupted("it is paused")
    return trial
