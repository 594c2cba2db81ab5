"""The simulated director: groups, machines, and one edit at a time.

A device lies in the system pool, in one group's free pool, or in one machine of that group.
A host is a device too. Nothing moves until the edit that asks for it is finished.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Concatenate, Literal, ParamSpec, TypeVar

from pydantic import BaseModel

from rackweave.domain.inventory import DeviceKind
from rackweave.simulator.faults import (
    Call,
    EditOpen,
    Effect,
    Fault,
    Refused,
    ReplyLost,
    Unavailable,
)
from rackweave.simulator.topology import Topology

_HIGHEST_MACHINE_ID = 16_383

P = ParamSpec("P")
R = TypeVar("R")


def compute_device(host: str) -> str:
    """The device that stands for a host. No pooled device can have such a name."""
    return f"host:{host}"


class Group(BaseModel):
    id: int
    name: str
    free: set[str] = set()


class Machine(BaseModel):
    id: int
    name: str
    group: int
    devices: set[str] = set()
    p2p: bool = False


class Edit(BaseModel):
    of: Literal["pool", "fabric"]
    target: int
    add: set[str] = set()
    remove: set[str] = set()


class Wiring(BaseModel):
    """All that a director remembers. It is stored, so fields may be added but not changed."""

    groups: dict[int, Group] = {}
    machines: dict[int, Machine] = {}
    edit: Edit | None = None
    reprograms: int = 0
    erasures: dict[str, int] = {}
    calls: dict[str, int] = {}

    def members(self, group: int) -> set[str]:
        in_machines = (m.devices for m in self.machines.values() if m.group == group)
        return self.groups[group].free.union(*in_machines)

    def take_out(self, devices: set[str]) -> None:
        """Put devices back in the system pool, wherever they are."""
        for group in self.groups.values():
            group.free -= devices
        for machine in self.machines.values():
            machine.devices -= devices


@dataclass(frozen=True)
class Survey:
    """What a client can read. As on a real director, an open edit is not part of it."""

    groups: list[Group]
    machines: list[Machine]


def _call(
    method: "Callable[Concatenate[Director, P], R]",
) -> "Callable[Concatenate[Director, P], R]":
    """Make a method a call that faults can strike."""
    call = Call(method.__name__)

    @wraps(method)
    def wrapper(self: "Director", /, *args: P.args, **kwargs: P.kwargs) -> R:
        effect = self._next_effect(call)
        if effect is Effect.REFUSE:
            raise Refused(f"{call} failed (injected fault)")
        if effect is Effect.UNAVAILABLE:
            raise Unavailable(f"no connection for {call} (injected fault)")
        result = method(self, *args, **kwargs)
        if effect is Effect.LOSE_REPLY:
            raise ReplyLost(f"no reply to {call} (injected fault)")
        return result

    return wrapper


class Director:
    def __init__(
        self,
        topology: Topology,
        wiring: Wiring,
        *,
        faults: Sequence[Fault] = (),
        reprogram_seconds: float = 0,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.wiring = wiring
        self.devices = topology.named_devices()
        self.hosts = {compute_device(host.name): host for host in topology.hosts}
        self._faults = faults
        self._reprogram_seconds = reprogram_seconds
        self._sleep = sleep
        placed = set[str]().union(*(wiring.members(group) for group in wiring.groups))
        wiring.take_out(placed - self.devices.keys() - self.hosts.keys())  # Unplugged since.

    @_call
    def survey(self) -> Survey:
        copy = self.wiring.model_copy(deep=True)
        return Survey(list(copy.groups.values()), list(copy.machines.values()))

    @_call
    def create_group(self, name: str) -> Group:
        _check_name(name, [group.name for group in self.wiring.groups.values()])
        group = Group(id=max(self.wiring.groups, default=0) + 1, name=name)
        self.wiring.groups[group.id] = group
        return group.model_copy(deep=True)

    @_call
    def delete_group(self, group: int) -> None:
        self._group(group)
        self._check_no_edit()
        self.wiring.machines = {i: m for i, m in self.wiring.machines.items() if m.group != group}
        del self.wiring.groups[group]

    @_call
    def edit_pool(self, group: int) -> None:
        self._group(group)
        self._check_no_edit()
        self.wiring.edit = Edit(of="pool", target=group)

    @_call
    def add_to_group(self, group: int, device: str) -> None:
        edit = self._edit("pool", group)
        if device not in self.devices and device not in self.hosts:
            raise Refused(f"there is no device {device}")
        if any(device in self.wiring.members(other) for other in self.wiring.groups):
            raise Refused(f"{device} is not in the system pool")
        edit.add.add(device)

    @_call
    def remove_from_group(self, group: int, device: str) -> None:
        edit = self._edit("pool", group)
        self._check_free_in(group, device)
        edit.remove.add(device)

    @_call
    def finish_pool_edit(self, group: int) -> None:
        edit, pool = self._edit("pool", group), self._group(group)
        pool.free = (pool.free | edit.add) - edit.remove
        self.wiring.edit = None

    @_call
    def cancel_pool_edit(self, group: int) -> None:
        self._edit("pool", group)
        self.wiring.edit = None

    @_call
    def create_machine(self, group: int, name: str) -> Machine:
        self._group(group)
        machines = self.wiring.machines
        _check_name(name, [machine.name for machine in machines.values()])
        number = next((i for i in range(1, _HIGHEST_MACHINE_ID + 1) if i not in machines), None)
        if number is None:
            raise Refused("no machine id is left")
        machines[number] = Machine(id=number, name=name, group=group)
        return machines[number].model_copy(deep=True)

    @_call
    def delete_machine(self, machine: int) -> None:
        deleted = self._machine(machine)
        self._check_no_edit()
        self._group(deleted.group).free |= deleted.devices
        del self.wiring.machines[machine]

    @_call
    def edit_fabric(self, machine: int) -> None:
        self._machine(machine)
        self._check_no_edit()
        self.wiring.edit = Edit(of="fabric", target=machine)

    @_call
    def connect(self, machine: int, device: str) -> None:
        edit = self._edit("fabric", machine)
        self._check_free_in(self._machine(machine).group, device)
        edit.add.add(device)

    @_call
    def disconnect(self, machine: int, device: str) -> None:
        edit = self._edit("fabric", machine)
        if device not in self._machine(machine).devices:
            raise Refused(f"{device} is not in machine {machine}")
        edit.remove.add(device)

    @_call
    def reprogram(self, machine: int) -> None:
        edit, target = self._edit("fabric", machine), self._machine(machine)
        devices = (target.devices | edit.add) - edit.remove
        hosts = [self.hosts[name] for name in devices & self.hosts.keys()]
        if len(hosts) > 1:
            raise Refused("a machine has one host")
        for host in hosts:
            if host.max_devices is not None and len(devices) - 1 > host.max_devices:
                raise Refused(f"{host.name} takes at most {host.max_devices} devices")
        if self._reprogram_seconds:
            self._sleep(self._reprogram_seconds)
        pool = self._group(target.group)
        pool.free = (pool.free | edit.remove) - edit.add
        target.devices = devices
        self.wiring.reprograms += 1
        self.wiring.edit = None

    @_call
    def cancel_fabric_edit(self, machine: int) -> None:
        self._edit("fabric", machine)
        self.wiring.edit = None

    @_call
    def set_p2p(self, machine: int, on: bool) -> None:
        target = self._machine(machine)
        if target.p2p == on:
            raise Refused(f"peer-to-peer is already {'on' if on else 'off'}")
        target.p2p = on

    @_call
    def erase(self, device: str) -> None:
        if device not in self.devices or self.devices[device].kind is not DeviceKind.NVME:
            raise Refused(f"{device} is not a drive")
        if any(device in machine.devices for machine in self.wiring.machines.values()):
            raise Refused(f"{device} is in a machine")
        self.wiring.erasures[device] = self.wiring.erasures.get(device, 0) + 1

    def p2p_in_effect(self, machine: int) -> bool:
        """The flag alone does nothing: it takes a host and two GPUs."""
        target = self._machine(machine)
        kinds = [self.devices[name].kind for name in target.devices & self.devices.keys()]
        has_host = not target.devices.isdisjoint(self.hosts)
        return target.p2p and has_host and kinds.count(DeviceKind.GPU) >= 2

    def _next_effect(self, call: Call) -> Effect | None:
        faults = [fault for fault in self._faults if fault.call is call]
        if not faults:
            return None
        earlier = self.wiring.calls.get(call, 0)
        self.wiring.calls[call] = earlier + 1
        return next((fault.effect for fault in faults if fault.strikes(earlier)), None)

    def _group(self, group: int) -> Group:
        if group not in self.wiring.groups:
            raise Refused(f"there is no group {group}")
        return self.wiring.groups[group]

    def _machine(self, machine: int) -> Machine:
        if machine not in self.wiring.machines:
            raise Refused(f"there is no machine {machine}")
        return self.wiring.machines[machine]

    def _edit(self, of: str, target: int) -> Edit:
        edit = self.wiring.edit
        if edit is None or (edit.of, edit.target) != (of, target):
            raise Refused(f"no {of} edit is open for {target}")
        return edit

    def _check_no_edit(self) -> None:
        if self.wiring.edit is not None:
            raise EditOpen("another edit is open on the director")

    def _check_free_in(self, group: int, device: str) -> None:
        if device not in self._group(group).free:
            raise Refused(f"{device} is not in the free pool of group {group}")


def _check_name(name: str, taken: list[str]) -> None:
    if not (name.isascii() and name.isalnum()):
        raise Refused("a name has only letters and digits")
    if name in taken:
        raise Refused(f"the name {name} is taken")
