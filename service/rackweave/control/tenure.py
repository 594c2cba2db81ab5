"""One worker's hold on one fabric."""

import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from rackweave.control.credentials import Credentials
from rackweave.drivers import FabricTimeout, Interrupted, SecretRef
from rackweave.settings import ServerSettings
from rackweave.store import compositions, leases, tables
from rackweave.store.database import Database
from rackweave.store.leases import Lease
from rackweave.store.transaction import Row, Stale, Tx

R = TypeVar("R")


class Tenure:
    """Fences the worker's writes, and is the `DriverContext` that fences its driver's calls."""

    def __init__(
        self, database: Database, lease: Lease, fabric: Row, settings: ServerSettings, since: float
    ) -> None:
        self.lease = lease
        self.fabric = fabric
        self._database = database
        self.credentials = Credentials(settings)
        self._seconds = settings.lease_seconds
        self._step_seconds = settings.compose_timeout_seconds
        self._step_began = since
        self._renewed = since
        self._over = threading.Event()

    @classmethod
    def begin(cls, database: Database, fabric_id: str, settings: ServerSettings) -> "Tenure | None":
        def acquire(tx: Tx) -> tuple[Lease, Row] | None:
            lease = leases.acquire(tx, fabric_id, settings.lease_seconds)
            fabric = tx.get(tables.fabrics, fabric_id)
            return (lease, fabric) if lease and fabric else None

        asked = time.monotonic()
        held = database.write(acquire)
        return cls(database, *held, settings, asked) if held else None

    def end(self) -> None:
        self._database.write(leases.release, self.lease)

    def interrupt(self) -> None:
        self._over.set()

    def keep_alive(self) -> None:
        """Renew the lease once a third of it has gone."""
        asked = time.monotonic()
        if asked - self._renewed < self._seconds / 3:
            return
        if self._database.write(leases.renew, self.lease, self._seconds):
            self._renewed = asked
        else:
            self.interrupt()

    def write(self, work: Callable[[Tx, Row], R]) -> R:
        """Run `work` on the locked fabric, but only if the lease is still ours."""

        def fenced(tx: Tx) -> R:
            try:
                fabric = tx.lock(tables.fabrics, self.fabric.id)
            except Stale:
                raise Interrupted("the fabric was removed") from None
            if not leases.renew(tx, self.lease, self._seconds):
                raise Interrupted("another worker has the fabric")
            return work(tx, fabric)

        return self._database.write(fenced)

    @property
    def fabric_name(self) -> str:
        return str(self.fabric.name)

    @cached_property
    def adopted(self) -> dict[str, str | None]:
        return self._database.read(compositions.adopted_machines, self.fabric.id)

    def secret(self, reference: SecretRef) -> str:
        return self.credentials.resolve(reference)

    def begin_step(self) -> None:
        self._step_began = time.monotonic()
        vars(self).pop("adopted", None)  # Read again if it is needed: an adoption may have ended.
        self.pause()

    def pause(self, seconds: float = 0) -> None:
        left = self._step_began + self._step_seconds - time.monotonic()
        self._over.wait(min(seconds, left))
        # A process that was frozen must not trust a lease from before it froze.
        self.keep_alive()
        if self._over.is_set():
            raise Interrupted("the lease is lost, or the server is stopping")
        if seconds > left:
            raise FabricTimeout(f"the fabric took over {self._step_seconds:g} s for one step")

    def recall(self) -> dict[str, Any]:
        row = self._database.read(Tx.get, tables.driver_states, self.fabric.id)
        if row is None:
            raise Interrupted("the fabric was removed")
        return dict(row.state)

    def remember(self, state: dict[str, Any]) -> None:
        self.write(lambda tx, fabric: tx.update(tables.driver_states, fabric.id, state=state))
