"""What a driver may ask of the worker that is calling it."""

import time
from contextlib import AbstractContextManager
from typing import Any

from pydantic_core import from_json, to_json

from rackweave import store
from rackweave.control.reconciler.credentials import Credentials
from rackweave.control.reconciler.fabric_lease import FabricLease
from rackweave.drivers.base import FabricDriver, HostChange
from rackweave.drivers.credentials import SecretRef
from rackweave.drivers.errors import FabricTimeout
from rackweave.drivers.recording import Recording
from rackweave.settings import ServerSettings
from rackweave.store.queries.reconciler.fabric_leases import WorkerStart


class WorkerContext:
    """The `DriverContext` that a worker gives its driver. That protocol describes the methods."""

    def __init__(
        self,
        lease: FabricLease,
        start: WorkerStart,
        settings: ServerSettings,
        recording: Recording | None = None,
        credentials: Credentials | None = None,
    ) -> None:
        self.fabric_name = start.fabric.name
        self.recording = Recording() if recording is None else recording
        self.credentials = credentials or Credentials(settings)
        self.call_began_at = time.monotonic()
        self.unsaved_state: dict[str, Any] | None = None
        self._lease = lease
        self._longest_call = settings.compose_timeout_seconds
        # Only the lease's holder writes this state, so it need not be read again.
        self._state_json = to_json(start.driver_state)
        self._adopted: dict[str, str | None] | None = None if start.has_adopted_machines else {}

    def begin_call(self) -> None:
        self.call_began_at = time.monotonic()
        # An adoption may have ended. A new one requests a discovery, which stops this worker.
        if self._adopted:
            self._adopted = None
        self.pause()

    def recorded(
        self, action: str, argument: HostChange | str | None
    ) -> AbstractContextManager[None]:
        """Record a call of the driver, with what a replay needs to know to repeat it."""
        return self.recording.call(action, argument, self._state_json, lambda: self._adopted)

    @property
    def adopted(self) -> dict[str, str | None]:
        if self._adopted is None:
            read = store.fabric_leases.adopted_machines
            self._adopted = self._lease.database.read_autocommit(read, self._lease.fabric_id)
        return self._adopted

    def secret(self, reference: SecretRef) -> str:
        return self.credentials.resolve(reference)

    def pause(self, seconds: float = 0) -> None:
        left = self.call_began_at + self._longest_call - time.monotonic()
        self._lease.wait(min(seconds, left))
        if seconds > left:
            raise FabricTimeout(f"the fabric took over {self._longest_call:g} s for one step")

    def recall(self) -> dict[str, Any]:
        state: dict[str, Any] = from_json(self._state_json)
        return state

    def remember(self, state: dict[str, Any]) -> None:
        self._lease.save_driver_state(state)
        self.unsaved_state, self._state_json = None, to_json(state)

    def collect_state(self, driver: FabricDriver[Any]) -> None:
        """Fetch the driver's unsaved state, to be stored with the worker's next commit."""
        if (state := driver.unsaved_state()) is not None:
            self.unsaved_state, self._state_json = state, to_json(state)
