"""The simulated director. `rackweave.common.director` describes its rules."""

import time
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from itertools import count
from typing import Concatenate, Literal, ParamSpec, TypeVar

from pydantic import BaseModel, Field

from rackweave.common.director import DirectorState, Group, Machine, Refused, ReplyLost, Unavailable
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.simulator.faults import Call, Effect, Fault, next_effect
from rackweave.simulator.topology import Topology

_MAX_MACHINE_ID = 16_383

P = ParamSpec("P")
R = TypeVar("R")


def compute_device(host: str) -> str:
    """The name of a host's compute device. It has a colon, so no other device can have it."""
    return f"host:{host}"


@dataclass
class Edit:
    of: Literal["pool", "fabric"]
    target: int
    add: set[str] = field(default_factory=set)
    remove: set[str] = field(default_factory=set)


class Wiring(BaseModel):
    """All of a simulated director's state. It is stored, so fields may be added but not changed.

    Change machines only through the methods here, which keep the indexes of `indexed` current.
    """

    groups: dict[int, Group] = Field(default_factory=dict)
    machines: dict[int, Machine] = Field(default_factory=dict)
    edit: Edit | None = None
    switched_off: set[str] = Field(default_factory=set)
    p2p_without_effect: set[int] = Field(default_factory=set)
    """The machines that were off, or had under two GPUs, since their peer-to-peer flag was set."""
    reprograms: int = 0
    erasures: dict[str, int] = Field(default_factory=dict)
    """How often each drive has been erased."""
    with_data: set[str] = Field(default_factory=set)
    """The drives that hold data. The settings put data on a drive, and an erase removes it."""
    calls: dict[str, int] = Field(default_factory=dict)
    """How often each call that has a fault has been made since the settings last changed."""
    staged: dict[str, list[str]] = Field(default_factory=dict)
    """The setting `foreign_machines`, as it was last applied."""
    staged_data: set[str] = Field(default_factory=set)
    """The setting `drives_with_data`, as it was last applied."""

    @cached_property
    def indexed(self) -> DirectorState:
        return DirectorState(self.groups, self.machines)

    def grouped(self) -> set[str]:
        """Every device that is not in the system pool."""
        return set(self.indexed.machine_by_device).union(*(g.free for g in self.groups.values()))

    def has_p2p(self, machine: Machine) -> bool:
        """Whether peer-to-peer really works. No call of a director shows this."""
        return machine.p2p and machine.id not in self.p2p_without_effect

    def next_group_id(self) -> int:
        return max(self.groups, default=0) + 1

    def next_machine_id(self, start: int = 1) -> int:
        return next(number for number in count(start) if number not in self.machines)

    def add_machine(self, number: int, name: str, group: int) -> Machine:
        machine = Machine(number, name, group)
        self.machines[number] = self.indexed.machine_by_name[name] = machine
        return machine

    def remove_machine(self, machine: Machine) -> None:
        """Its devices go to the system pool."""
        self.take_out(set(machine.devices))
        self.indexed.machine_by_name.pop(machine.name, None)
        self.p2p_without_effect.discard(machine.id)
        del self.machines[machine.id]

    def put_in(self, machine: Machine, devices: set[str]) -> None:
        """Move devices into a machine, wherever they are."""
        self.take_out(devices)
        machine.devices |= devices
        self.indexed.machine_by_device |= dict.fromkeys(devices, machine)

    def take_out(self, devices: set[str]) -> None:
        """Move devices to the system pool, wherever they are."""
        for group in self.groups.values():
            group.free -= devices
        for device in devices:
            if machine := self.indexed.machine_by_device.pop(device, None):
                machine.devices.remove(device)

    def record_erase(self, drive: str) -> None:
        self.erasures[drive] = self.erasures.get(drive, 0) + 1
        self.with_data.discard(drive)


def _call(
    method: "Callable[Concatenate[SimulatedDirector, P], R]",
) -> "Callable[Concatenate[SimulatedDirector, P], R]":
    """Decorate a director call, so that the faults in the settings apply to it."""
    call = Call(method.__name__)

    @wraps(method)
    def wrapper(self: "SimulatedDirector", /, *args: P.args, **kwargs: P.kwargs) -> R:
        if not self._faults:
            return method(self, *args, **kwargs)
        effect = next_effect(self._faults, self.wiring.calls, call)
        if effect is Effect.RESTART:
            self.wiring.edit = None
        if effect is Effect.REFUSE:
            raise Refused(f"{call} failed (injected fault)")
        if effect is Effect.UNAVAILABLE:
            raise Unavailable(f"no connection for {call} (injected fault)")
        result = method(self, *args, **kwargs)
        if effect is Effect.LOSE_REPLY:
            raise ReplyLost(f"no reply to {call} (injected fault)")
        return result

    return wrapper


class SimulatedDirector:
    def __init__(
        self,
        topology: Topology,
        wiring: Wiring,
        *,
        faults: Sequence[Fault] = (),
        reprogram_seconds: float = 0,
        sleep: Callable[[float], object] = time.sleep,
    ) -> None:
        self.wiring = wiring
        self.devices = topology.pooled_devices
        self.hosts = {compute_device(host.name): host for host in topology.named_hosts}
        self._faults = faults
        self._reprogram_seconds = reprogram_seconds
        self._sleep = sleep
        self._first_machine_id_to_try = 1
        # The topology may have changed, which unplugs the devices that it no longer has.
        wiring.take_out({device for device in wiring.grouped() if not self.lists(device)})

    @_call
    def survey(self) -> DirectorState:
        """The live state. A copy would make each change cost more on a larger fabric."""
        return self.wiring.indexed

    @_call
    def create_group(self, name: str, number: int | None = None) -> Group:
        _check_name(name, [group.name for group in self.wiring.groups.values()])
        group = Group(id=self.wiring.next_group_id() if number is None else number, name=name)
        if group.id < 1 or group.id in self.wiring.groups:
            raise Refused(f"the group id {group.id} is taken or out of range")
        self.wiring.groups[group.id] = group
        return group

    @_call
    def delete_group(self, group: int) -> None:
        self.group(group)
        self._check_no_edit()
        for machine in self.wiring.indexed.machines:
            if machine.group == group:
                self.wiring.remove_machine(machine)
        self._first_machine_id_to_try = 1
        del self.wiring.groups[group]

    @_call
    def edit_pool(self, group: int) -> None:
        self.group(group)
        self._check_no_edit()
        self.wiring.edit = Edit(of="pool", target=group)

    @_call
    def add_to_group(self, group: int, device: str) -> None:
        edit = self.open_edit("pool", group)
        if not self.lists(device):
            raise Refused(f"there is no device {device}")
        if self.wiring.indexed.is_grouped(device):
            raise Refused(f"{device} is not in the system pool")
        edit.add.add(device)

    @_call
    def remove_from_group(self, group: int, device: str) -> None:
        edit = self.open_edit("pool", group)
        self._check_free_in(group, device)
        edit.remove.add(device)

    @_call
    def finish_pool_edit(self, group: int) -> None:
        edit, pool = self.open_edit("pool", group), self.group(group)
        pool.free |= edit.add
        pool.free -= edit.remove
        self.wiring.edit = None

    @_call
    def cancel_pool_edit(self, group: int) -> None:
        self.open_edit("pool", group)
        self.wiring.edit = None

    @_call
    def create_machine(self, group: int, name: str, number: int | None = None) -> Machine:
        self.group(group)
        _check_name(name, self.wiring.indexed.machine_by_name)
        if number is None:
            number = self.wiring.next_machine_id(self._first_machine_id_to_try)
            self._first_machine_id_to_try = number
        if number in self.wiring.machines or not 1 <= number <= _MAX_MACHINE_ID:
            raise Refused(f"the machine id {number} is taken or out of range")
        return self.wiring.add_machine(number, name, group)

    @_call
    def delete_machine(self, machine: int) -> None:
        deleted = self.machine(machine)
        self._check_no_edit()
        devices = set(deleted.devices)
        self.wiring.remove_machine(deleted)
        self.group(deleted.group).free |= devices
        self._first_machine_id_to_try = min(self._first_machine_id_to_try, machine)

    @_call
    def edit_fabric(self, machine: int) -> None:
        self.machine(machine)
        self._check_no_edit()
        self.wiring.edit = Edit(of="fabric", target=machine)

    @_call
    def connect(self, machine: int, device: str) -> None:
        edit = self.open_edit("fabric", machine)
        self._check_free_in(self.machine(machine).group, device)
        edit.add.add(device)

    @_call
    def disconnect(self, machine: int, device: str) -> None:
        edit = self.open_edit("fabric", machine)
        if device not in self.machine(machine).devices:
            raise Refused(f"{device} is not in machine {machine}")
        edit.remove.add(device)

    @_call
    def reprogram(self, machine: int) -> None:
        edit, target = self.open_edit("fabric", machine), self.machine(machine)
        devices = (target.devices | edit.add) - edit.remove
        hosts = [self.hosts[name] for name in devices if name in self.hosts]
        if len(hosts) > 1:
            raise Refused("a machine has one host")
        for host in hosts:
            if host.max_devices is not None and len(devices) - 1 > host.max_devices:
                raise Refused(f"{host.name} takes at most {host.max_devices} devices")
        if self._reprogram_seconds:
            self._sleep(self._reprogram_seconds)
            if self.wiring.edit is not edit:
                raise Refused("the edit was lost during the reprogram")
        # Skip the devices that the settings have unplugged or moved since the edit named them.
        pool = self.group(target.group)
        added, removed = edit.add & pool.free, edit.remove & target.devices
        self.wiring.take_out(removed)
        pool.free |= removed
        self.wiring.put_in(target, added)
        self._review_p2p(target)
        self.wiring.reprograms += 1
        self.wiring.edit = None

    @_call
    def cancel_fabric_edit(self, machine: int) -> None:
        self.open_edit("fabric", machine)
        self.wiring.edit = None

    @_call
    def set_p2p(self, machine: int, on: bool) -> None:
        target = self.machine(machine)
        if target.p2p == on:
            raise Refused(f"peer-to-peer is already {'on' if on else 'off'}")
        target.p2p = on
        self.wiring.p2p_without_effect.discard(machine)
        self._review_p2p(target)

    @_call
    def set_power(self, machine: int, on: bool) -> None:
        self.switch(self.host_of(machine), on)

    def switch(self, compute: str, on: bool) -> None:
        if on:
            self.wiring.switched_off.discard(compute)
        else:
            self.wiring.switched_off.add(compute)
        if machine := self.wiring.indexed.machine_by_device.get(compute):
            self._review_p2p(machine)

    def wait_for_power(self, compute: str, on: bool) -> bool:
        return self.is_off(compute) != on

    def can_switch(self, compute: str) -> bool:
        return True

    def is_off(self, compute: str) -> bool:
        return compute in self.wiring.switched_off

    @_call
    def erase(self, device: str) -> None:
        if not self.is_drive(device):
            raise Refused(f"{device} is not a drive")
        if device in self.wiring.indexed.machine_by_device:
            raise Refused(f"{device} is in a machine")
        self.wiring.record_erase(device)

    def lists(self, device: str) -> bool:
        return device in self.devices or device in self.hosts

    def is_drive(self, device: str) -> bool:
        return device in self.devices and self.devices[device].kind is DeviceKind.NVME

    def is_gpu(self, device: str) -> bool:
        return device in self.devices and self.devices[device].kind is DeviceKind.GPU

    def host_of(self, machine: int) -> str:
        """The compute device in a machine."""
        for device in self.machine(machine).devices:
            if device in self.hosts:
                return device
        raise Refused(f"machine {machine} has no host")

    def group(self, group: int) -> Group:
        if group not in self.wiring.groups:
            raise Refused(f"there is no group {group}")
        return self.wiring.groups[group]

    def machine(self, machine: int) -> Machine:
        if machine not in self.wiring.machines:
            raise Refused(f"there is no machine {machine}")
        return self.wiring.machines[machine]

    def open_edit(self, of: str, target: int) -> Edit:
        edit = self.wiring.edit
        if edit is None or (edit.of, edit.target) != (of, target):
            raise Refused(f"no {of} edit is open for {target}")
        return edit

    def _review_p2p(self, machine: Machine) -> None:
        """The vendor says only when the flag is effective. We simulate the worst reading of that:
        the flag stays on, and has no effect until it is set again.
        """
        is_off = not self.wiring.switched_off.isdisjoint(machine.devices)
        if machine.p2p and (is_off or sum(map(self.is_gpu, machine.devices)) < 2):
            self.wiring.p2p_without_effect.add(machine.id)

    def _check_no_edit(self) -> None:
        if self.wiring.edit is not None:
            raise Refused("another edit is open on the director")

    def _check_free_in(self, group: int, device: str) -> None:
        if device not in self.group(group).free:
            raise Refused(f"{device} is not in the free pool of group {group}")


def _check_name(name: str, taken: Container[str]) -> None:
    if not (name.isascii() and name.isalnum()):
        raise Refused("a name has only letters and digits")
    if name in taken:
        raise Refused(f"the name {name} is taken")
