"""The calls of a Liqid-style director, which the simulator answers and the drivers make.

A director is the fabric manager. Each device is in one of three places: the *system pool*, the
free pool of a *group*, or a *machine* of a group. A host is a device too, called a *compute
device*, and it can use the other devices of its machine.

Devices move only within an *edit*, and only when that edit is finished. A *pool edit* moves them
between the system pool and a group. A *fabric edit* moves them between a group and a machine, and
finishes with a *reprogram*. A director allows one open edit at a time, and no call shows it.
"""

from dataclasses import dataclass, field
from typing import Protocol


class DirectorError(Exception):
    """The director did not confirm a call."""


class Refused(DirectorError):
    """The director refused the call, and changed nothing."""


class Unavailable(DirectorError):
    """The director could not be reached, or could not handle the call."""


class ReplyLost(DirectorError):
    """The call may have been carried out, but its reply never came."""


@dataclass
class Group:
    id: int
    name: str
    free: set[str] = field(default_factory=set)


@dataclass
class Machine:
    id: int
    name: str
    group: int
    devices: set[str] = field(default_factory=set)
    p2p: bool = False


class DirectorState:
    """A director's groups and machines, with machines indexed by id, name and device."""

    def __init__(self, groups: dict[int, Group], machines: dict[int, Machine]) -> None:
        self.group_by_id = groups
        self.machine_by_id = machines
        self.machine_by_name = {machine.name: machine for machine in machines.values()}
        self.machine_by_device = {d: m for m in machines.values() for d in m.devices}

    @property
    def groups(self) -> list[Group]:
        return list(self.group_by_id.values())

    @property
    def machines(self) -> list[Machine]:
        return list(self.machine_by_id.values())

    def group_named(self, name: str) -> Group | None:
        return next((group for group in self.groups if group.name == name), None)

    def is_grouped(self, device: str) -> bool:
        """Whether the device is outside the system pool."""
        return device in self.machine_by_device or any(device in g.free for g in self.groups)


class Director(Protocol):
    def survey(self) -> DirectorState:
        """Read the groups and machines. Later changes may or may not show in the result."""

    def lists(self, device: str) -> bool:
        """Whether the last survey listed the device. A machine may refer to one that is gone."""

    def is_off(self, compute: str) -> bool:
        """Whether the host was shown as off in the last survey, or in a wait since."""

    def wait_for_power(self, compute: str, on: bool) -> bool:
        """Wait a limited time for the host to follow `set_power`. Return whether it did."""

    def can_switch(self, compute: str) -> bool:
        """Whether the director knows the host's BMC, through which it switches the power."""

    def is_gpu(self, device: str) -> bool: ...
    def is_drive(self, device: str) -> bool: ...
    def create_group(self, name: str) -> Group: ...
    def edit_pool(self, group: int) -> None: ...
    def add_to_group(self, group: int, device: str) -> None: ...
    def remove_from_group(self, group: int, device: str) -> None: ...
    def finish_pool_edit(self, group: int) -> None: ...
    def cancel_pool_edit(self, group: int) -> None: ...
    def create_machine(self, group: int, name: str) -> Machine: ...
    def delete_machine(self, machine: int) -> None: ...
    def edit_fabric(self, machine: int) -> None: ...
    def connect(self, machine: int, device: str) -> None: ...
    def disconnect(self, machine: int, device: str) -> None: ...
    def reprogram(self, machine: int) -> None: ...
    def cancel_fabric_edit(self, machine: int) -> None: ...
    def set_p2p(self, machine: int, on: bool) -> None: ...
    def set_power(self, machine: int, on: bool) -> None: ...
