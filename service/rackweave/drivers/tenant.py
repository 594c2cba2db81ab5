"""Changes hosts on a Liqid-style director that other people use too. `mock` and `liqid` share it.

For each change, Rackweave borrows the devices into its own group, edits the host's machine, and
returns the devices that it no longer needs. `rackweave.common.director` explains these terms.
"""

import hashlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from rackweave.common.director import (
    Director,
    DirectorError,
    DirectorState,
    Group,
    Machine,
    Refused,
    ReplyLost,
)
from rackweave.drivers.base import HostChange
from rackweave.drivers.edits import Editor
from rackweave.drivers.errors import ChangeRefused, FabricBusy, FabricTimeout, FabricUnavailable
from rackweave.drivers.journal import Journal as Journal
from rackweave.drivers.journal import Loan

DEFAULT_GROUP = "rackweave"


@dataclass(frozen=True)
class Ownership:
    """Who has each device."""

    host_of: dict[str, str]
    """For each attached device, the compute device of its host."""
    foreign: set[str]
    """The devices, including compute devices, that belong to someone else."""


@contextmanager
def as_driver_errors() -> Iterator[None]:
    """Translate a director's errors into those of the driver interface."""
    try:
        yield
    except Refused as error:
        raise ChangeRefused(str(error)) from error
    except ReplyLost as error:
        raise FabricTimeout(str(error)) from error
    except DirectorError as error:
        raise FabricUnavailable(str(error)) from error


@dataclass
class Tenant:
    """Rackweave as one of a director's tenants."""

    director: Director
    journal: Journal
    save: Callable[[], None]
    """Stores the journal. An entry is saved before the call that it describes."""
    adopted_machine: Callable[[str], str | None]
    """Given a compute device, returns the name of the machine that an admin handed over to us."""
    group: str = DEFAULT_GROUP
    source_groups: Collection[str] = ()
    before_shutdown: Callable[[], None] = lambda: None
    """Called before a host is shut down. It raises to prevent the shutdown."""
    _loans_to_check: set[str] | None = None
    """The devices that we have touched since we last returned idle ones. None means check all."""

    def ownership(self, state: DirectorState, computes: Collection[str] = ()) -> Ownership:
        """`computes` are the compute devices of all hosts."""
        foreign = {d for group in state.groups for d in group.free if not self._may_take(d, group)}
        host_of: dict[str, str] = {}
        named_for: dict[str, str] = {}
        for machine in state.machines:
            compute = min((d for d in machine.devices if d in computes), default=None)
            if compute is None:
                # Someone may have taken a host out of our machine. The machine's name still shows
                # which host it was for, so that we can detach its devices.
                named_for = named_for or {self._machine_name(c): c for c in computes}
                compute = named_for.get(machine.name)
            if compute:
                host_of |= dict.fromkeys(machine.devices, compute)
            if not (compute and self._is_ours(state, machine)):
                foreign |= machine.devices
            elif machine.devices and compute not in machine.devices:
                foreign.add(compute)  # Even if it is free now, it has lost our machine's devices.
        return Ownership(host_of, foreign)

    def is_in_use(self, state: DirectorState, device: str) -> bool:
        """Whether the device is in any machine, or in a group that we may not borrow from."""
        return device in state.machine_by_device or any(
            device in group.free and not self._may_take(device, group) for group in state.groups
        )

    def has_p2p(self, machine: Machine, compute: str) -> bool:
        """Whether peer-to-peer is in effect, which the machine's flag alone does not say.

        The flag works only on a host that is on and has two GPUs or more. If we see it set at
        another time, it no longer counts until it has been set again.
        """
        if not machine.p2p:
            self.journal.p2p_lost.discard(compute)
        elif self.director.is_off(compute) or sum(map(self.director.is_gpu, machine.devices)) < 2:
            self.journal.p2p_lost.add(compute)
        return machine.p2p and compute not in self.journal.p2p_lost

    def apply(self, change: HostChange, compute: str) -> None:
        """`compute` is the compute device of the change's host."""
        with self._editor.cancelling_open_edits():
            if self.journal.edits:
                # Our earlier reprogram may still be running, and would change what we read next.
                self._editor.check_none_is_open()
            self._change(change, compute)
            self._return_idle_devices()

    def return_erased(self, drive: str) -> None:
        self.journal.unerased.discard(drive)
        self._check_later({drive})
        with self._editor.cancelling_open_edits():
            self._return_idle_devices()

    @cached_property
    def _editor(self) -> Editor:
        return Editor(self.director, self.journal, self.save, self.group, self._is_ours)

    def _may_take(self, device: str, group: Group) -> bool:
        loan = self.journal.loans.get(device)
        return group.name in (self.group, *self.source_groups, loan and loan.group)

    def _machine_name(self, compute: str) -> str:
        """A machine's name must be letters and digits only, and unique among all tenants."""
        return "rw" + hashlib.sha256(f"{self.group}/{compute}".encode()).hexdigest()[:12]

    def _is_ours(self, state: DirectorState, machine: Machine | None) -> bool:
        return machine is not None and (
            state.group_by_id[machine.group].name == self.group
            or any(self.adopted_machine(device) == machine.name for device in machine.devices)
        )

    def _change(self, change: HostChange, compute: str) -> None:
        state = self.director.survey()
        name = self._machine_name(compute)
        candidates = (state.machine_by_device.get(compute), state.machine_by_name.get(name))
        machine = next((m for m in candidates if self._is_ours(state, m)), None)
        if machine is None and change.release:
            return
        present = set(machine.devices if machine else ())
        connect = set() if change.release else {compute, *change.attach} - present
        disconnect = present.intersection(change.detach)
        vanished = {d for d in present if not self.director.lists(d) and d in self.journal.loans}
        if taken := sorted(device for device in connect if self.is_in_use(state, device)):
            raise Refused(f"someone else has {', '.join(taken)}")

        has_host = compute in present or compute in connect
        shuts_down = change.power_cycle and has_host and bool((connect | disconnect) - {compute})
        if shuts_down and not self.director.can_switch(compute):
            raise Refused(
                f"the director has no BMC settings for {compute}, so it cannot switch it off"
            )

        group = state.group_by_id[machine.group] if machine else self._editor.own_group(state)
        had_p2p = machine is not None and self.has_p2p(machine, compute)
        self._borrow(state, group, connect, already_held=disconnect | {compute})
        machine = machine or self.director.create_machine(group.id, name)
        if machine.p2p and not change.p2p:
            self.director.set_p2p(machine.id, False)
        if shuts_down:
            # Power calls name a machine, so the host must be in one first.
            self._editor.reprogram(machine, connect & {compute}, set())
            connect -= {compute}
            self._shut_down(machine, compute)
        self._editor.reprogram(machine, connect, disconnect)
        self.journal.unerased.update(filter(self.director.is_drive, connect))
        self.save()
        if has_host and compute in self.journal.switched_off:
            self.director.set_power(machine.id, True)
            if change.p2p:
                self.director.wait_for_power(compute, on=True)
            self.journal.switched_off.remove(compute)
            self.save()
        if change.p2p and (shuts_down or not had_p2p):
            self._switch_p2p_on(machine, compute)
        # Keep the machine if someone has added devices by hand: deleting it would detach them.
        if change.release and present - disconnect - vanished <= {compute}:
            self.director.delete_machine(machine.id)

    def _shut_down(self, machine: Machine, compute: str) -> None:
        # Without this check the host would stay off for as long as someone else's edit lasts.
        self._editor.check_none_is_open()
        self.before_shutdown()
        was_on = compute not in self.journal.switched_off
        self.journal.switched_off.add(compute)
        self.journal.p2p_lost.add(compute)
        self.save()
        try:
            self.director.set_power(machine.id, False)
        except Refused:
            if was_on:  # It still is. Every later change would otherwise try to switch it on.
                self.journal.switched_off.remove(compute)
                self.save()
            raise
        if not self.director.wait_for_power(compute, on=False):
            raise Refused(
                f"{compute} was told to shut down, but the director does not show it as off, so "
                "no device was moved; see the fabric's `power_off_seconds` and `shows_power`"
            )

    def _switch_p2p_on(self, machine: Machine, compute: str) -> None:
        if self.director.is_off(compute):
            raise FabricBusy(f"{compute} is off; peer-to-peer is set as soon as it is on")
        if machine.p2p:  # A director refuses to give the flag the value that it has.
            self.director.set_p2p(machine.id, False)
        self.director.set_p2p(machine.id, True)
        self.journal.p2p_lost.discard(compute)
        self.save()

    def _borrow(
        self, state: DirectorState, group: Group, devices: set[str], already_held: set[str]
    ) -> None:
        """Move `devices` into `group`. Record a loan for each, and for those `already_held`."""
        touched, loans = devices | already_held, self.journal.loans
        self._check_later(touched)
        # An erase from before this use must not count as the erase after it.
        self.journal.erasing -= touched
        # A newly borrowed drive has none of our data yet, and is returned if its attach fails.
        self.journal.unerased.update(filter(self.director.is_drive, already_held))
        sources = [source for source in state.groups if source.name in self.source_groups]
        homes = {device: source.name for source in sources for device in touched & source.free}
        for device in touched:
            home = loans[device].home if device in loans else homes.get(device)
            loans[device] = Loan(group.name, home)
        self.save()
        for source in state.groups:
            if source.id != group.id:
                self._editor.edit_pool(source, remove=devices & source.free)
        self._editor.edit_pool(group, add=devices - group.free)

    def _check_later(self, devices: set[str]) -> None:
        if self._loans_to_check is not None:
            self._loans_to_check |= devices

    def _return_idle_devices(self) -> None:
        """Return the devices that we no longer need, since nobody else can use them in our group.

        The first call checks every loan. Later calls check only the devices touched since, so
        that a change does not cost more on a fabric with many hosts.
        """
        state, loans = self.director.survey(), self.journal.loans
        if self._loans_to_check is None:
            own = state.group_named(self.group)
            loans |= {d: Loan(self.group) for d in (own.free if own else ()) if d not in loans}
            self._loans_to_check = set(loans)
        idle = {
            device: loans[device]
            for device in self._loans_to_check
            if device in loans
            and device not in self.journal.unerased
            and self.director.lists(device)
            and not self._is_ours(state, state.machine_by_device.get(device))
        }
        in_system_pool = {device for device in idle if not state.is_grouped(device)}
        try:
            for group in state.groups:
                leaving = {
                    device
                    for device, loan in idle.items()
                    if device in group.free and loan.group == group.name != loan.home
                }
                self._editor.edit_pool(group, remove=leaving)
                in_system_pool |= leaving
            for group in state.groups:
                self._editor.edit_pool(
                    group, add={d for d in in_system_pool if idle[d].home == group.name}
                )
        except Refused:
            return  # The change itself succeeded. The next change tries to return them again.
        for device in idle:
            del loans[device]
        self._loans_to_check.clear()
        self.save()
