"""Runs a check's calls on a site's fabric, and stops any that the admin did not allow."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from rackweave import store
from rackweave.control.drives import erasing
from rackweave.control.reconciler import observation
from rackweave.control.reconciler.credentials import Credentials
from rackweave.control.reconciler.driver_context import WorkerContext
from rackweave.control.reconciler.fabric_worker import FabricWorker
from rackweave.control.trials import progress
from rackweave.control.trials.quiescing import let_go, needs_agent
from rackweave.control.trials.shared_lease import Run, SharedLease, Stop
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import BROKEN
from rackweave.domain.trials import TrialOutcome
from rackweave.drivers.base import FabricDriver, HostChange, Observation
from rackweave.drivers.errors import DriverError, FabricBusy, Interrupted
from rackweave.drivers.harness import Harness
from rackweave.drivers.recording import Recording
from rackweave.store.records.inventory import DeviceRecord, FabricRecord
from rackweave.store.records.trials import TrialRecord
from rackweave.store.transaction import Tx

R = TypeVar("R")


class Unobservable(Exception):
    """The fabric could not be read, which says nothing of the check that was under way."""


@contextmanager
def _observing() -> Iterator[None]:
    try:
        yield
    except DriverError as error:
        raise Unobservable(f"cannot observe the fabric: {error}") from error


class _CutShort(Interrupted):
    pass


class _Context(WorkerContext):
    pauses_left: int | None = None

    def pause(self, seconds: float = 0) -> None:
        if self.pauses_left is not None:
            self.pauses_left -= 1
            if self.pauses_left < 0:
                raise _CutShort("the trial cut the change short on purpose")
        super().pause(seconds)


class TrialHarness(Harness):
    """Used once, for a check or to put the parts back. Each step gets a new driver."""

    # Only a sample of the points, since each costs a real fabric one or two slow changes.
    cut_points = (0, 1, 2, 4, 8, 16, 32, 2**62)

    def __init__(
        self, shared: SharedLease, trial: TrialRecord, is_putting_back: bool = False
    ) -> None:
        self._shared, self._trial, self._is_putting_back = shared, trial, is_putting_back
        self._host, parts = shared.parts(trial)
        self._parts = {d.ref: d for d in sorted(parts, key=lambda d: d.kind is not DeviceKind.GPU)}
        self.hosts, self.devices = [self._host.ref], tuple(self._parts)
        # A GPU block that contains drives counts as a GPU and as a drive.
        self.gpus = tuple(ref for ref, d in self._parts.items() if d.kind is DeviceKind.GPU)
        self.erasable = tuple(ref for ref, d in self._parts.items() if d.id in trial.erase)
        self.may_power_cycle = trial.allow_power_cycle
        self.recording, self.credentials = Recording(), Credentials(shared.settings)
        self._run = Run(shared, trial.id, is_putting_back)
        self.times = self._run.times
        self._may_hot_plug = False
        self._erase_began: dict[str, float] = {}

    def prepare(self) -> None:
        """Look at the fabric. A capability is tried again even if an earlier trial ruled it out."""
        with self._step() as (worker, driver, _):
            snapshot = self._observe(worker, driver)
        ruled_out = {c.capability: c.outcome for c in self._trial.checks if c.capability}
        self._may_hot_plug = self._host.can_hot_plug(snapshot.capabilities)
        if not self._may_hot_plug:
            ruled_out["hot_plug"] = TrialOutcome.FAILED
        if self._host.name in snapshot.capabilities.power_except:
            ruled_out["power"] = TrialOutcome.FAILED
        self.start = snapshot.observed
        self.capabilities = progress.usable(snapshot.capabilities, ruled_out)

    def put_back(self) -> None:
        """Detach the trial's devices, delete the host's machine, and leave the host switched on."""
        self.prepare()
        is_ours = any(h.ref == self._host.ref and not h.foreign for h in self.start.hosts)
        attached = tuple(device.ref for device in self._attached(self.start))
        needs_power = self._trial.may_be_off or (attached and not self.capabilities.hot_plug)
        change = HostChange(host=self._host.ref, detach=attached, release=True)
        has_ended = False
        if needs_power and is_ours and self.may_power_cycle:
            try:
                self.make_change(replace(change, power_cycle=True))
                has_ended = True
            except DriverError:
                # If switching power is what does not work, the parts can still be taken back.
                if self.capabilities.power:
                    raise
                note = f"{self._host.name} may be off, since switching its power has failed"
                self._run.write(lambda _, __, trial: progress.warn(trial, [note]))
        if not has_ended:
            self.make_change(change)
        if left := self._attached(self.observe()):
            raise Stop(f"the fabric still shows {left[0].name} on {self._host.name}")

    def observe(self) -> Observation:
        with self._step() as (worker, driver, _):
            return self._observe(worker, driver).observed

    def make_change(self, change: HostChange) -> None:
        self._change(change, None)

    def cut_short(self, change: HostChange, pauses: int) -> bool:
        with suppress(_CutShort):
            self._change(change, pauses)
            return True
        # An edit that is left open would block the fabric's other users, so clear up at once.
        self._change(HostChange(host=change.host, release=True), None, "clean up")
        return False

    def erase(self, drive: str) -> None:
        if drive not in self.erasable:
            raise Stop(f"a check asked to erase {drive}, which was not allowed")

        def erased(tx: Tx, *_: object) -> None:
            record = store.devices.get(tx, self._parts[drive].id)
            if not (record.is_taken or record.health in BROKEN):
                erasing.succeeded(tx, record)
                store.devices.save(tx, record)

        def call() -> None:
            with self._step() as (worker, driver, _):
                self._observe(worker, driver)
                began = self._erase_began.setdefault(drive, time.monotonic())
                name = self._parts[drive].name
                worker.call(partial(driver.erase, drive), f"erasing {name}", "erase", drive)
            self._run.note_time("erase", began)

        self._when_not_busy(call)
        # A faulty driver may erase an attached drive, to which the host can write again.
        if drive not in self.on(self._host.ref):
            self._run.write(erased)

    def wait(self, seconds: float) -> None:
        self._shared.wait(seconds)

    def facts(self, seen: Observation) -> Mapping[str, object]:
        """Only who has the trial's own parts, since the rest of the fabric is in use meanwhile."""
        facts: dict[str, object] = {}
        for host in (host for host in seen.hosts if host.ref == self._host.ref):
            where = f"in the machine {host.machine}" if host.machine else "in no machine"
            facts[host.name] = where + (", with peer-to-peer" if host.p2p else "")
        for device in (device for device in seen.devices if device.ref in self._parts):
            facts[device.name] = "attached" if device.attached_to else "free"
        return facts

    @contextmanager
    def _step(self) -> Iterator[tuple[FabricWorker, FabricDriver[Any], _Context]]:
        self._shared.do_other_work()
        self._run.trial()
        shared, start = self._shared, self._shared.start()
        context = _Context(shared.lease, start, shared.settings, self.recording, self.credentials)
        worker = FabricWorker(shared.lease, start, shared.settings, context, keeps_lease=True)
        with _observing():
            opened = worker.driver()
        with shared.watching(worker), opened as driver:
            yield worker, driver, context
            if (state := driver.unsaved_state()) is not None:
                context.remember(state)

    def _observe(
        self, worker: FabricWorker, driver: FabricDriver[Any]
    ) -> observation.FabricSnapshot:
        began = time.monotonic()
        with _observing():
            # With no cache from earlier work, the recording has all that a replay will ask for.
            observe = partial(observation.observe, driver)
            snapshot = worker.call(observe, "observing the fabric", "observe")
        self._run.note_time("observe", began)
        if not self._is_putting_back and (why := self._outside_change(snapshot.observed)):
            raise Stop(why)
        return snapshot

    def _outside_change(self, seen: Observation) -> str | None:
        """What has happened to the trial's parts that was not the trial's doing."""
        host = next((host for host in seen.hosts if host.ref == self._host.ref), None)
        devices = {device.ref: device for device in seen.devices if not device.built_in}
        on_host = {ref for ref, device in devices.items() if device.attached_to == self._host.ref}
        if host is None or host.foreign or on_host - self._parts.keys():
            return f"{self._host.name} is missing from the fabric, or someone else is using it"
        for ref, part in self._parts.items():
            device = devices.get(ref)
            # The admin named the card that was in this slot then, and no other.
            if device is None or (part.serial and device.serial and device.serial != part.serial):
                return f"{part.name} is missing from the fabric"
            if device.health in BROKEN:
                return f"{part.name} has failed"
            if device.foreign or device.attached_to not in (None, host.ref):
                return f"{part.name} was taken by someone else"
        return None

    def _attached(self, seen: Observation) -> list[DeviceRecord]:
        ours = (d for d in seen.devices if d.attached_to == self._host.ref and not d.foreign)
        return [self._parts[device.ref] for device in ours if device.ref in self._parts]

    def _change(self, change: HostChange, pauses: int | None, action: str | None = None) -> None:
        names = {*change.attach, *change.detach}
        if change.host != self._host.ref or names - self._parts.keys():
            raise Stop("a check named a part that is not the trial's")
        if change.power_cycle and not self.may_power_cycle:
            raise Stop(f"{self._host.name} may not be switched off")
        if names and not (change.power_cycle or self._may_hot_plug):
            raise Stop(f"{self._host.name} cannot hot-plug, and cannot be switched off")

        def note_intent(tx: Tx, _: FabricRecord, trial: TrialRecord) -> None:
            trial.has_changed_parts = True
            trial.may_be_off |= change.power_cycle
            parts = store.trials.devices_of(tx, trial)
            progress.note_exposed(tx, [part for part in parts if part.ref in change.attach])

        def call() -> None:
            with self._step() as (worker, driver, context):
                self._observe(worker, driver)
                self._run.write(note_intent)
                began = time.monotonic()

                def apply() -> None:
                    context.pauses_left = pauses
                    try:
                        driver.apply(change)
                    finally:
                        context.pauses_left = None

                worker.call(apply, f"changing {self._host.name}", "apply", change)
            self._run.note_time(action or _action(change), began)

        # A host that is shut down has let go of everything.
        if names and not change.power_cycle and needs_agent(self._run) and change.detach:
            seen = self.observe()
            p2p = any(host.p2p for host in seen.hosts if host.ref == change.host)
            let_go(self._run, self._attached(seen), change.detach, p2p)
        self._when_not_busy(call)

    def _when_not_busy(self, call: Callable[[], None]) -> None:
        """Wait out another tenant's change, for as long as a compose would."""
        settings, began = self._shared.settings, time.monotonic()
        seconds = settings.retry_seconds
        while True:
            try:
                return call()
            except FabricBusy as error:
                if time.monotonic() - began > settings.compose_timeout_seconds:
                    raise Stop(str(error)) from error
                with self._run.waiting_because(str(error)):
                    self.wait(seconds := min(2 * seconds, 10))


def _action(change: HostChange) -> str:
    """A name for the kind of change, under which its time is reported."""
    moves = ["attach"] * bool(change.attach) + ["detach"] * bool(change.detach)
    action = " and ".join(moves) or "clean up"
    if change.release and change.detach:
        action = "release"
    if change.p2p:
        action += " with peer-to-peer"
    return action + (", switching power" if change.power_cycle else "")
