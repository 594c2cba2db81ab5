"""What the served director adds to the simulated one: a lock, tasks, API keys and restarts."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from rackweave.common.director import Refused
from rackweave.simulator.scenario import Scenario
from rackweave.simulator.wire.objects import Catalogue
from rackweave.simulator.wire.state_file import StateFile


class NotFound(Refused):
    """Answered with HTTP 404."""


@dataclass(frozen=True)
class Accepted:
    task: int


class ServedFabric:
    """Requests arrive on many threads, so use it only inside `locked()`."""

    def __init__(self, scenario: Scenario, state: Path | None = None) -> None:
        self.lock = threading.Condition()
        self._file = StateFile(state)
        self.wiring, self.keys = self._file.saved.wiring, self._file.saved.keys
        self._tasks: dict[int, str] = {}
        self._task_count = 0
        self._erasures: dict[str, tuple[str, float]] = {}
        self._switching: dict[str, tuple[bool, float]] = {}
        """For each host that is starting or shutting down: whether it starts, and since when."""
        self.configure(scenario)

    @contextmanager
    def locked(self, read_only: bool = False) -> Iterator[None]:
        """Take the lock, and save any change before another request can see it."""
        with self.lock:
            self._finish_switching()
            try:
                yield
            finally:
                if not read_only:
                    self._file.save()

    def configure(self, scenario: Scenario) -> None:
        self.scenario = scenario
        scenario.apply_to(self.wiring)
        self.catalogue = Catalogue(scenario)
        # The director gets no faults, because the HTTP server applies them to requests.
        # It sleeps by waiting on the lock, which lets other requests be served meanwhile.
        self.director = scenario.director(self.wiring, self.lock.wait)

    def restart(self) -> None:
        """The wiring stays, as on hardware. An open edit and running tasks are lost."""
        self.wiring.edit = None
        self._tasks.clear()
        self._erasures.clear()

    def refuse_while_reprogramming(self) -> None:
        if "Pending" in self._tasks.values():
            raise Refused("the fabric is being reprogrammed")

    def reprogram(self, machine: int) -> Accepted | None:
        self.refuse_while_reprogramming()
        if not self.scenario.reprogram_seconds:
            self.director.reprogram(machine)
            return None
        self.director.open_edit("fabric", machine)
        self._task_count += 1
        self._tasks = {self._task_count: "Pending"}  # Earlier tasks are forgotten.
        threading.Thread(target=self._run, args=(self._task_count, machine), daemon=True).start()
        return Accepted(self._task_count)

    def _run(self, task: int, machine: int) -> None:
        with self.locked():
            try:
                self.director.reprogram(machine)
                state = "SUCCESS"
            except Refused:
                state = "FAILURE"
            if task in self._tasks:
                self._tasks[task] = state

    def task_state(self, task: int) -> str:
        if task not in self._tasks:
            raise NotFound(f"there is no task {task}")
        return self._tasks[task]

    def set_power(self, machine: int, verb: str) -> None:
        """Answer at once, as a BMC does. The host follows after `power_seconds`."""
        compute = self.director.host_of(machine)
        if not self.has_bmc(compute):
            raise Refused(f"there are no IPMI settings for the host of machine {machine}")
        if verb in ("reboot", "restart"):
            self.director.switch(compute, on=False)
        self._switching[compute] = (verb != "shutdown", time.monotonic())
        self._finish_switching()

    def _finish_switching(self) -> None:
        for compute, (on, began) in list(self._switching.items()):
            if time.monotonic() >= began + self.scenario.power_seconds:
                self.director.switch(compute, on)
                del self._switching[compute]

    def has_bmc(self, compute: str) -> bool:
        return self.director.hosts[compute].name not in self.scenario.hosts_without_bmc

    def shows_off(self, device: str) -> bool:
        return self.director.is_off(device) and not self.scenario.hides_power

    def erase(self, device: str) -> None:
        self.director.erase(device)
        ends = time.monotonic() + self.scenario.reprogram_seconds
        self._erasures[device] = (datetime.now(UTC).isoformat(), ends)

    def erasure(self, device: str) -> tuple[str, str]:
        if device not in self._erasures:
            raise NotFound(f"{device} has no erase on record")
        began, ends = self._erasures[device]
        if time.monotonic() < ends:
            return began, "Pending"
        if self.scenario.forgets_erases:
            raise NotFound(f"{device} has no erase on record")
        return began, "SUCCESS"

    def drives(self) -> dict[str, dict[str, bool | int]]:
        return {
            name: {
                "holds_data": name in self.wiring.with_data,
                "erasures": self.wiring.erasures.get(name, 0),
            }
            for name in filter(self.director.is_drive, self.director.devices)
        }

    def issue_key(self, label: str) -> str:
        if " " in label or label == "slurm" or label in self.keys:
            raise Refused("the label has a space, is reserved, or is in use")
        self.keys[label] = secrets.token_hex(16)
        return self.keys[label]
