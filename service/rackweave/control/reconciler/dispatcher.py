"""Giving each fabric that has work a worker thread of its own."""

import logging
import threading
import time
from datetime import UTC, datetime

from rackweave import store
from rackweave.control.common.signals import Signals
from rackweave.control.reconciler.fabric_lease import FabricLease
from rackweave.control.reconciler.fabric_worker import FabricWorker
from rackweave.control.trials.worker import TrialWorker
from rackweave.drivers.errors import Interrupted
from rackweave.settings import ServerSettings
from rackweave.store.database import Database
from rackweave.store.outbox import RECONCILER
from rackweave.store.transaction import Tx

log = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
_MOST_WORKERS = 64
_STOP_SECONDS = 10


class Reconciler:
    """Starts a worker for each fabric that has work. A request that makes work takes the fabric
    lease in its own transaction, which saves a commit. A dispatcher thread finds all other work.
    """

    def __init__(self, database: Database, signals: Signals, settings: ServerSettings) -> None:
        self._database, self._signals, self._settings = database, signals, settings
        self._wake = threading.Event()
        self._stopping = False
        self._threads: dict[FabricLease, threading.Thread] = {}
        self._workers: set[FabricWorker | TrialWorker] = set()
        self._dispatcher = threading.Thread(target=self._run, name="reconciler", daemon=True)

    def start(self) -> None:
        self._dispatcher.start()

    def stop(self) -> None:
        """Stop every worker at its next safe point. The next lease holder carries on from there."""
        self._stopping = True
        self._wake.set()
        self._dispatcher.join()
        threads = self._threads.copy()
        for lease in threads:
            lease.interrupt()
        for thread in threads.values():
            thread.join(_STOP_SECONDS)
        self._signals.forward([RECONCILER])

    def take_leases(self, tx: Tx) -> list[FabricLease]:
        """Lease the fabrics that `tx` made work for. After the commit, `start_worker` on each."""
        if self._stopping or len(self._threads) + len(tx.fabrics_with_work) > _MOST_WORKERS:
            return []
        seconds, since = self._settings.lease_seconds, time.monotonic()
        # If a lease is taken, its holder finds the new work in its next pass.
        leases = [store.fabric_leases.acquire(tx, key, seconds) for key in tx.fabrics_with_work]
        tx.fabrics_with_work = set()
        return [FabricLease(self._database, lease, seconds, since) for lease in leases if lease]

    def start_worker(self, lease: FabricLease) -> None:
        self._threads[lease] = thread = threading.Thread(
            target=self._work, args=[lease], daemon=True
        )
        thread.start()

    def _run(self) -> None:
        with self._signals.listening(RECONCILER, self._wake.set):
            while not self._stopping:
                delay = min(_POLL_SECONDS, self._settings.lease_seconds / 4)
                try:
                    # A worker that is inside a long driver call cannot do these for itself.
                    for lease in self._threads.copy():
                        lease.keep_alive()
                    for worker in self._workers.copy():
                        worker.report_if_stuck()
                    delay = self._dispatch(delay)
                except Exception:
                    log.exception("the reconciler cannot look for work")
                self._wake.wait(delay)
                self._wake.clear()

    def _dispatch(self, longest_delay: float) -> float:
        """Start the work that is due. Returns how long to wait, at most `longest_delay`."""
        # Our own worker may have lost the lease, but still be inside a call to the driver.
        busy = {lease.fabric_id for lease in self._threads.copy() if lease.is_in_use}
        for due in self._database.read_autocommit(store.due_work.by_fabric):
            if (early := (due.due_at - datetime.now(UTC)).total_seconds()) > 0:
                return min(longest_delay, early)
            if len(self._threads) >= _MOST_WORKERS:
                return min(longest_delay, 0.05)
            seconds = self._settings.lease_seconds
            if due.fabric_id not in busy and (
                lease := FabricLease.acquire(self._database, due.fabric_id, seconds)
            ):
                lease.was_taken_over = due.lease_ran_out
                self.start_worker(lease)
        return longest_delay

    def _work(self, lease: FabricLease) -> None:
        name = lease.fabric_id
        try:
            start = self._database.read_autocommit(
                store.fabric_leases.worker_start, lease.fabric_id
            )
            if start and not self._stopping:
                name = start.fabric.name
                threading.current_thread().name = f"fabric {name}"
                if lease.was_taken_over:
                    log.warning(
                        "taking over fabric %s: its last holder died, froze or failed", name
                    )
                if start.trial_due_at and start.trial_due_at <= datetime.now(UTC):
                    self._run_worker(TrialWorker(lease, self._settings), name)
                else:
                    self._run_worker(FabricWorker(lease, start, self._settings), name)
            if not lease.is_released:
                lease.release()
                self._wake.set()  # The worker has left work undone.
        except Exception:
            # The lease is left to run out, which spaces out the attempts.
            log.exception("reconciling fabric %s failed", name)
        finally:
            del self._threads[lease]

    def _run_worker(self, worker: FabricWorker | TrialWorker, name: str) -> None:
        self._workers.add(worker)
        try:
            worker.run()
        except Interrupted as why:
            log.info("leaving fabric %s: %s", name, why)
        finally:
            self._workers.discard(worker)
