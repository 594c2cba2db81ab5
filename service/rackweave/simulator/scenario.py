"""What a user sets up on a simulated fabric: hardware, delay, faults, and other tenants."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from rackweave.common.director import Group
from rackweave.domain.common.values import Flag, Input, Line, Name
from rackweave.domain.errors import FieldProblem
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.simulator.director import Edit, SimulatedDirector, Wiring, compute_device
from rackweave.simulator.faults import Fault
from rackweave.simulator.topology import Topology, bundled

_OTHER_TENANT = "others"
_WITH_DATA = (DeviceKind.NVME, DeviceKind.MEMORY)


class Scenario(Input):
    topology: Topology = Field(
        description=f"One of {', '.join(bundled())}, or your own topology as an object."
    )
    reprogram_seconds: Annotated[float, Field(ge=0, le=3600)] = 0
    delay_seconds: Annotated[float, Field(ge=0, le=3600)] = 0
    real_devices: Flag = False
    faults: list[Fault] = Field(default_factory=list, max_length=100)
    failed_devices: list[Name] = Field(default_factory=list)
    drives_with_data: list[Name] = Field(default_factory=list)
    foreign_machines: dict[Name, list[Name]] = Field(default_factory=dict)
    foreign_edit: Flag = False
    forgets_erases: Flag = False
    erases_memory: Flag = True
    power_seconds: Annotated[float, Field(ge=0, le=3600)] = 0
    hides_power: Flag = False
    hosts_without_bmc: list[Name] = Field(default_factory=list)
    bare_ids: Flag = False
    redirect_to: Line | None = None

    @field_validator("topology", mode="before")
    @classmethod
    def _load_bundled(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if value not in bundled():
            raise ValueError(
                f"not a bundled topology ({', '.join(bundled())}). "
                "Send your own as an object: the server reads no files"
            )
        return bundled()[value]

    @model_validator(mode="after")
    def _names_what_exists(self) -> Self:
        devices = self.topology.named_devices
        for index, name in enumerate(self.failed_devices):
            if name not in devices:
                raise FieldProblem(f"unknown device '{name}'", "failed_devices", index)
        devices = dict(self.topology.pooled_devices)
        for index, name in enumerate(self.drives_with_data):
            if name not in devices or devices[name].kind not in _WITH_DATA:
                raise FieldProblem(
                    f"'{name}' is not a pooled drive or memory", "drives_with_data", index
                )
        hosts = {host.name for host in self.topology.named_hosts}
        for index, host in enumerate(self.hosts_without_bmc):
            if host not in hosts:
                raise FieldProblem(f"unknown host '{host}'", "hosts_without_bmc", index)
        for host, names in self.foreign_machines.items():
            if host not in hosts:
                raise FieldProblem("unknown host", "foreign_machines", host)
            for name in names:
                if devices.pop(name, None) is None:
                    raise FieldProblem(f"'{name}' is unknown or repeated", "foreign_machines", host)
        return self

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def director(
        self, wiring: Wiring, sleep: Callable[[float], object], faults: Sequence[Fault] = ()
    ) -> SimulatedDirector:
        return SimulatedDirector(
            self.topology,
            wiring,
            faults=faults,
            reprogram_seconds=self.reprogram_seconds,
            sleep=sleep,
        )

    def apply_to(self, wiring: Wiring) -> None:
        """Reset the faults' counts, put data on drives, and make the other tenant's changes."""
        wiring.calls.clear()
        # Fill only the newly listed drives, so that a restart does not bring back erased data.
        wiring.with_data |= set(self.drives_with_data) - wiring.staged_data
        wiring.staged_data = set(self.drives_with_data)
        group = wiring.indexed.group_named(_OTHER_TENANT)
        if group is None:
            if not (self.foreign_machines or self.foreign_edit):
                return
            group = Group(id=wiring.next_group_id(), name=_OTHER_TENANT)
            wiring.groups[group.id] = group
        if wiring.staged != self.foreign_machines:
            wiring.staged = self.foreign_machines
            self._replace_foreign_machines(wiring, group)
        their_edit = Edit(of="pool", target=group.id)
        if self.foreign_edit:
            wiring.edit = their_edit
        elif wiring.edit == their_edit:
            wiring.edit = None

    def _replace_foreign_machines(self, wiring: Wiring, group: Group) -> None:
        for machine in wiring.indexed.machines:
            if machine.group == group.id:
                wiring.remove_machine(machine)
        number = 1
        for host, names in self.foreign_machines.items():
            number = wiring.next_machine_id(number)
            machine = wiring.add_machine(number, f"{_OTHER_TENANT}{number}", group.id)
            wiring.put_in(machine, {compute_device(host), *names})
