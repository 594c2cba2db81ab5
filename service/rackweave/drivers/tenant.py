"""Being one tenant among several on a Liqid-style director. `mock` and `liqid` share this."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from rackweave.director import (
    Director,
    DirectorError,
    Group,
    Machine,
    Refused,
    ReplyLost,
    Survey,
    Unavailable,
)
from rackweave.drivers.base import HostChange
from rackweave.drivers.errors import ChangeRefused, FabricBusy, FabricTimeout, FabricUnavailable

DEFAULT_GROUP = "rackweave"


class Loan(BaseModel):
    group: str
    home: str | None = None
    """The group to give it back to; None for the system pool."""


class Journal(BaseModel):
    """What a director cannot tell us after a crash. Each entry is written before its call."""

    edit: tuple[Literal["pool", "fabric"], int] | None = None
    loans: dict[str, Loan] = {}
    switched_off: set[str] = set()
    erasing: set[str] = set()


@dataclass(frozen=True)
class Holdings:
    """A survey, by device."""

    machine: dict[str, Machine]
    compute: dict[str, str]
    """The host's device, for each device that is attached."""
    foreign: set[str]


@contextmanager
def in_driver_words() -> Iterator[None]:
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
    director: Director
    journal: Journal
    save: Callable[[], None]
    adopted: Mapping[str, str | None]
    """Machine names, by their host's device."""
    group: str = DEFAULT_GROUP
    source_groups: Collection[str] = ()

    def holdings(self, survey: Survey, computes: Collection[str] = ()) -> Holdings:
        foreign = {d for group in survey.groups for d in group.free if not self._may_take(d, group)}
        # Our machine stays its host's when the host is taken out of it, so it can be emptied.
        named_for = {self._machine_name(compute): compute for compute in computes}
        attached: dict[str, str] = {}
        for machine in survey.machines:
            compute = min(
                machine.devices.intersection(computes), default=named_for.get(machine.name)
            )
            if compute:
                attached |= dict.fromkeys(machine.devices, compute)
            if not (compute and self._is_ours(survey, machine)):
                foreign |= machine.devices
        return Holdings({d: m for m in survey.machines for d in m.devices}, attached, foreign)

    def apply(self, change: HostChange, compute: str) -> None:
        """`compute` is the device that stands for the change's host."""
        self._cancel_edit()
        try:
            self._change(change, compute)
            self._give_back()
        except DirectorError:
            # An edit left open would block everyone who shares the director.
            with suppress(DirectorError):
                self._cancel_edit()
            raise

    def _may_take(self, device: str, group: Group) -> bool:
        loan = self.journal.loans.get(device)
        return group.name in (self.group, *self.source_groups, loan and loan.group)

    def _machine_name(self, compute: str) -> str:
        """A director allows only letters and digits, and wants names unique among all tenants."""
        return "rw" + hashlib.sha256(f"{self.group}/{compute}".encode()).hexdigest()[:12]

    def _is_ours(self, survey: Survey, machine: Machine) -> bool:
        adopted = any(self.adopted.get(device) == machine.name for device in machine.devices)
        return adopted or survey.group_of(machine).name == self.group

    def _change(self, change: HostChange, compute: str) -> None:
        survey = self.director.survey()
        name = self._machine_name(compute)
        ours = [machine for machine in survey.machines if self._is_ours(survey, machine)]
        machine = next((m for m in ours if compute in m.devices), None)
        machine = machine or next((m for m in ours if m.name == name), None)
        if machine is None and change.release:
            return
        present = machine.devices if machine else set()
        connect = set() if change.release else {compute, *change.attach} - present
        disconnect = present.intersection(change.detach)
        if taken := connect & (holdings := self.holdings(survey)).foreign.union(holdings.machine):
            raise Refused(f"someone else has {', '.join(sorted(taken))}")

        group = survey.group_of(machine) if machine else survey.group_named(self.group)
        group = group or self.director.create_group(self.group)
        self._borrow(survey, group, connect, also_note=disconnect | {compute})
        machine = machine or self.director.create_machine(group.id, name)
        if machine.p2p and not change.p2p:
            self.director.set_p2p(machine.id, False)
        if change.power_cycle and (connect | disconnect) - {compute}:
            # Power calls name a machine, so the host must be in one first.
            self._reprogram(machine, connect & {compute}, set())
            connect -= {compute}
            self._switch(machine, compute, on=False)
        self._reprogram(machine, connect, disconnect)
        if compute in self.journal.switched_off:
            self._switch(machine, compute, on=True)
        if change.p2p and not machine.p2p:
            self.director.set_p2p(machine.id, True)
        # Deleting the machine would also detach what someone has added to it by hand.
        if change.release and present - disconnect <= {compute}:
            self.director.delete_machine(machine.id)

    def _switch(self, machine: Machine, compute: str, on: bool) -> None:
        self.journal.switched_off.add(compute)
        self.save()
        self.director.set_power(machine.id, on)
        if on:
            self.journal.switched_off.remove(compute)
            self.save()

    def _borrow(self, survey: Survey, group: Group, devices: set[str], also_note: set[str]) -> None:
        """Bring devices into `group`, noting where each goes when we are done with it."""
        self.journal.erasing -= devices  # An old erase says nothing about what comes now.
        loans = self.journal.loans
        for device in devices | also_note:
            source = survey.group_with_free(device)
            home = source.name if source and source.name in self.source_groups else None
            loans[device] = Loan(
                group=group.name, home=loans[device].home if device in loans else home
            )
        self.save()
        for source in survey.groups:
            if source.id != group.id:
                self._edit_pool(source, remove=devices & source.free)
        self._edit_pool(group, add=devices - group.free)

    def _give_back(self) -> None:
        """What idles in a group is out of everyone else's reach, so it goes home."""
        survey = self.director.survey()
        own = survey.group_named(self.group)
        loans = {d: Loan(group=self.group) for d in (own.free if own else ())} | self.journal.loans
        in_use = {
            d
            for machine in survey.machines
            if self._is_ours(survey, machine)
            for d in machine.devices
        }
        loose = {d for d in loans if not survey.machine_with(d) and not survey.group_with_free(d)}
        for group in survey.groups:
            leaving = {
                d
                for d in group.free
                if d in loans and loans[d].group == group.name != loans[d].home
            }
            self._edit_pool(group, remove=leaving)
            loose |= leaving
        for group in survey.groups:
            self._edit_pool(group, add={d for d in loose if loans[d].home == group.name})
        self.journal.loans = {d: loan for d, loan in loans.items() if d in in_use}
        self.save()

    def _edit_pool(
        self, group: Group, add: Collection[str] = (), remove: Collection[str] = ()
    ) -> None:
        if add or remove:
            with self._editing("pool", group.id):
                for device in sorted(add):
                    self.director.add_to_group(group.id, device)
                for device in sorted(remove):
                    self.director.remove_from_group(group.id, device)
                self.director.finish_pool_edit(group.id)

    def _reprogram(self, machine: Machine, connect: set[str], disconnect: set[str]) -> None:
        if connect or disconnect:
            with self._editing("fabric", machine.id):
                for device in sorted(disconnect):
                    self.director.disconnect(machine.id, device)
                for device in sorted(connect):
                    self.director.connect(machine.id, device)
                self.director.reprogram(machine.id)

    @contextmanager
    def _editing(self, of: Literal["pool", "fabric"], target: int) -> Iterator[None]:
        self._note_edit((of, target))
        try:
            (self.director.edit_pool if of == "pool" else self.director.edit_fabric)(target)
        except Refused as error:
            self._note_edit(None)
            raise FabricBusy(f"waiting for the director to allow an edit: {error}") from error
        try:
            yield
        except Refused as error:
            if self._cancel_edit():
                raise
            # It was not the change that was refused: a restart has wiped the edit.
            raise Unavailable(f"the director has lost our edit: {error}") from error
        self._note_edit(None)

    def _cancel_edit(self) -> bool:
        """Cancel the edit that we may have left open, and no other. Return whether it was open."""
        if self.journal.edit is None:
            return False
        of, target = self.journal.edit
        cancel = (
            self.director.cancel_pool_edit if of == "pool" else self.director.cancel_fabric_edit
        )
        was_open = False
        with suppress(Refused):
            cancel(target)
            was_open = True
        self._note_edit(None)
        return was_open

    def _note_edit(self, edit: tuple[Literal["pool", "fabric"], int] | None) -> None:
        self.journal.edit = edit
        self.save()
