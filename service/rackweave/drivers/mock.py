"""The `mock` driver: it works the simulated director as the `liqid` driver works a real one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from pydantic import BaseModel

from rackweave.domain.inventory import Capabilities
from rackweave.domain.states import Health
from rackweave.drivers.base import (
    FabricDriver,
    HostChange,
    Observation,
    ObservedDevice,
    ObservedHost,
    ObservedSwitch,
)
from rackweave.drivers.errors import DriverError
from rackweave.drivers.tenant import Journal, Tenant, in_driver_words
from rackweave.simulator.director import SimulatedDirector, Wiring, compute_device
from rackweave.simulator.scenario import Scenario
from rackweave.simulator.topology import serial


class _Stored(BaseModel):
    scenario: str = ""
    wiring: Wiring = Wiring()
    journal: Journal = Journal()


class MockDriver(FabricDriver[Scenario]):
    config_model = Scenario
    observe_seconds = 0  # It changes only with its settings, which brings a discovery anyway.

    def capabilities(self) -> Capabilities:
        return Capabilities(
            p2p=True, erase=True, power=True, simulated=not self.config.real_devices
        )

    def observe(self) -> Observation:
        with self._session() as (director, tenant):
            held = tenant.holdings(director.survey(), director.hosts)
        hosts = []
        host_of = {device: director.hosts[compute].name for device, compute in held.compute.items()}
        for compute, host in director.hosts.items():
            machine = held.machine.get(compute)
            hosts.append(
                ObservedHost(
                    ref=host.name,
                    name=host.name,
                    switch=host.switch,
                    max_devices=host.max_devices,
                    links=host.links,
                    role=host.role,
                    p2p=bool(machine and machine.p2p),
                    machine=machine.name if machine else None,
                    foreign=compute in held.foreign,
                )
            )
        devices = [
            replace(device, attached_to=host_of.get(name), foreign=name in held.foreign)
            if name in host_of or name in held.foreign
            else device
            for name, device in self._idle_devices.items()
        ]
        switches = [ObservedSwitch(**dict(entry)) for entry in self.config.topology.switches]
        return Observation(switches=switches, hosts=hosts, devices=devices)

    def apply(self, change: HostChange) -> None:
        with self._session() as (_, tenant):
            tenant.apply(change, compute_device(change.host))

    def erase(self, device: str) -> None:
        with self._session() as (director, tenant):
            director.erase(device)
            tenant.give_back_erased(device)

    @cached_property
    def _idle_devices(self) -> dict[str, ObservedDevice]:
        failed = set(self.config.failed_devices)
        return {
            name: ObservedDevice(
                ref=name,
                name=name,
                kind=entry.kind,
                model=entry.model,
                serial=serial(self.context.fabric_name, name, entry),
                memory_gib=entry.memory_gib,
                capacity_gib=entry.capacity_gib,
                link_generation=entry.link_generation,
                link_lanes=entry.lanes,
                switch=entry.switch,
                health=Health.FAILED if name in failed else Health.OK,
                attached_to=entry.host,
                built_in=entry.host is not None,
                socket=entry.sockets[0] if entry.sockets else None,
            )
            for name, entry in self.config.topology.named_devices().items()
        }

    @cached_property
    def _fingerprint(self) -> str:
        return self.config.fingerprint()

    @cached_property
    def _director(self) -> SimulatedDirector:
        return self.config.director(Wiring(), self.context.pause, self.config.faults)

    @contextmanager
    def _session(self) -> Iterator[tuple[SimulatedDirector, Tenant]]:
        """The director as it was left.

        Its wiring is stored apart from the inventory and in transactions of its own. So, like
        hardware, it outlives the service and can disagree with it. The journal is stored in the
        same write, so the two need saving only when time passes.
        """
        self.context.pause(self.config.delay_seconds)
        stored = _Stored.model_validate(self.context.recall())
        saved = stored.model_dump()
        if stored.scenario != self._fingerprint:
            self.config.stage(stored.wiring)
            stored.scenario = self._fingerprint

        def save() -> None:
            nonlocal saved
            if (now := stored.model_dump()) != saved:
                self.context.remember(stored.model_dump(mode="json"))
                saved = now

        def sleep(seconds: float) -> None:
            save()  # A crash during the reprogram leaves the edit open, as it would for real.
            self.context.pause(seconds)

        director = self._director
        director.resume(stored.wiring, sleep)
        adopted = {compute_device(host): name for host, name in self.context.adopted.items()}
        try:
            with in_driver_words():
                yield director, Tenant(director, stored.journal, lambda: None, adopted)
        except DriverError:
            save()
            raise
        save()
