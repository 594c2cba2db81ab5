"""The `mock` driver. It changes a simulated director in the same way as `liqid` does a real one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel, Field

from rackweave.domain.inventory.inventory import Capabilities, DeviceKind
from rackweave.domain.states import Health
from rackweave.drivers.base import (
    FabricDriver,
    HostChange,
    Observation,
    ObservedDevice,
    ObservedHost,
    ObservedSwitch,
)
from rackweave.drivers.errors import ChangeRefused, DriverError
from rackweave.drivers.tenant import Journal, Tenant, as_driver_errors
from rackweave.simulator.director import SimulatedDirector, Wiring, compute_device
from rackweave.simulator.scenario import Scenario
from rackweave.simulator.topology import serial


class _Stored(BaseModel):
    """The driver's state. Like hardware, it outlives the server and can differ from the inventory.

    The wiring and the journal are stored in one write, so they never disagree with each other.
    """

    scenario: str = ""
    """The fingerprint of the settings that were last applied to the wiring."""
    wiring: Wiring = Field(default_factory=Wiring)
    journal: Journal = Field(default_factory=Journal)


class MockConfig(Scenario):
    @cached_property
    def _last_observations(self) -> dict[str, Observation]:
        """By fabric name. They are cached here because a config outlives its driver instances."""
        return {}


class MockDriver(FabricDriver[MockConfig]):
    config_model = MockConfig
    observe_seconds = 0  # It changes only with its settings, and a new setting starts a discovery.

    _has_unsaved_changes = False

    def capabilities(self) -> Capabilities:
        return Capabilities(
            p2p=True, erase=True, power=True, simulated=not self.config.real_devices
        )

    def observe(self) -> Observation:
        """Reuse the objects of unchanged hosts and devices, which the reconciler compares fast."""
        # With faults, even a read changes the state, because the director counts its calls.
        with self._calling_director(changes_state=bool(self.config.faults)) as director:
            state = director.survey()
            owners = self._tenant.ownership(state, director.hosts)
        cache, fabric = self.config._last_observations, self.context.fabric_name
        last = cache.get(fabric) or _empty_fabric(self.config, fabric)
        hosts, devices = [], []
        for compute, host in zip(director.hosts, last.hosts, strict=True):
            machine, foreign = state.machine_by_device.get(compute), compute in owners.foreign
            name, p2p = (machine.name, machine.p2p) if machine else (None, False)
            if (host.machine, host.p2p, host.foreign) != (name, p2p, foreign):
                host = replace(host, machine=name, p2p=p2p, foreign=foreign)
            hosts.append(host)
        host_of = {d: director.hosts[compute].name for d, compute in owners.host_of.items()}
        for device in last.devices:
            attached_to, foreign = host_of.get(device.ref), device.ref in owners.foreign
            has_changed = device.attached_to != attached_to or device.foreign != foreign
            if has_changed and not device.built_in:
                device = replace(device, attached_to=attached_to, foreign=foreign)
            devices.append(device)
        cache[fabric] = Observation(switches=last.switches, hosts=hosts, devices=devices)
        return cache[fabric]

    def apply(self, change: HostChange) -> None:
        with self._calling_director():
            self._tenant.apply(change, compute_device(change.host))

    def erase(self, device: str) -> None:
        with self._calling_director() as director:
            if device in director.devices and director.devices[device].kind is DeviceKind.MEMORY:
                if not self.config.erases_memory:
                    raise ChangeRefused("the fabric cannot erase memory")
                director.wiring.record_erase(device)
            elif device in director.devices:
                director.erase(device)
                self._tenant.return_erased(device)
            else:  # The drive is built in. On a real fabric its host's agent would erase it.
                director.wiring.record_erase(device)

    def unsaved_state(self) -> dict[str, Any] | None:
        if not self._has_unsaved_changes:
            return None
        self._has_unsaved_changes = False
        return self._stored.model_dump(mode="json")

    def close(self) -> None:
        self._save()

    def _save(self) -> None:
        if (state := self.unsaved_state()) is not None:
            self.context.remember(state)

    @contextmanager
    def _calling_director(self, changes_state: bool = True) -> Iterator[SimulatedDirector]:
        config = self.config
        self.context.pause(config.delay_seconds)
        director = self._director
        self._has_unsaved_changes |= changes_state
        try:
            with as_driver_errors():
                yield director
        except DriverError:
            self._save()
            raise
        # Delays and faults are for testing crashes and errors, where hardware must change before
        # the inventory does. Without them, the state waits for the reconciler's next commit.
        if config.faults or config.delay_seconds or config.reprogram_seconds:
            self._save()

    def _sleep(self, seconds: float) -> None:
        self._save()  # A crash during a reprogram must leave the edit open, as on a real director.
        self.context.pause(seconds)
        self._has_unsaved_changes = True  # The reprogram now takes effect.

    @cached_property
    def _stored(self) -> _Stored:
        stored = _Stored.model_validate(self.context.recall())
        if stored.scenario != self.config.fingerprint:
            self.config.apply_to(stored.wiring)
            stored.scenario = self.config.fingerprint
            self._has_unsaved_changes = True
        return stored

    @cached_property
    def _director(self) -> SimulatedDirector:
        return self.config.director(self._stored.wiring, self._sleep, self.config.faults)

    @cached_property
    def _tenant(self) -> Tenant:
        hosts, context = self._director.hosts, self.context

        def adopted_machine(device: str) -> str | None:
            return context.adopted.get(hosts[device].name) if device in hosts else None

        return Tenant(self._director, self._stored.journal, lambda: None, adopted_machine)


def _empty_fabric(config: MockConfig, fabric: str) -> Observation:
    """The fabric with nothing composed on it."""
    topology, failed = config.topology, set(config.failed_devices)
    with_data = set(config.drives_with_data)
    hosts = [
        ObservedHost(
            ref=host.name,
            name=host.name,
            switch=host.switch,
            max_devices=host.max_devices,
            links=host.links,
            role=host.role,
            agentless=True,
        )
        for host in topology.named_hosts
    ]
    devices = [
        ObservedDevice(
            ref=name,
            name=name,
            kind=entry.kind,
            model=entry.model,
            serial=serial(fabric, name, entry),
            memory_gib=entry.memory_gib,
            capacity_gib=entry.capacity_gib,
            link_generation=entry.link_generation,
            link_lanes=entry.lanes,
            switch=entry.switch,
            health=Health.FAILED if name in failed else Health.OK,
            attached_to=entry.host,
            built_in=entry.host is not None,
            socket=entry.sockets[0] if entry.sockets else None,
            # A real host's built-in drive may be the one that it boots from.
            blank=name not in with_data and not (entry.host and config.real_devices),
        )
        for name, entry in topology.named_devices.items()
    ]
    switches = [ObservedSwitch(**dict(entry)) for entry in topology.switches]
    return Observation(switches=switches, hosts=hosts, devices=devices)
