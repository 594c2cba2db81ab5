"""The `redfish` driver. It reads the service afresh for every observation, change and erase."""

from collections import Counter
from functools import cache, partial

from rackweave.domain.inventory.inventory import Capabilities, DeviceKind
from rackweave.drivers.attempts import erase_attempts
from rackweave.drivers.base import (
    FabricDriver,
    HostChange,
    Observation,
    ObservedDevice,
    ObservedHost,
)
from rackweave.drivers.errors import ChangeRefused, DriverError
from rackweave.drivers.redfish import erasing, ownership
from rackweave.drivers.redfish.change import Changer
from rackweave.drivers.redfish.config import RedfishConfig
from rackweave.drivers.redfish.names import last_part, name_all
from rackweave.drivers.redfish.power import can_switch
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.session import Session
from rackweave.drivers.redfish.state import Device, FabricState
from rackweave.drivers.redfish.writer import Writer

_ERASE_WAIT_SECONDS = 2


class RedfishDriver(FabricDriver[RedfishConfig]):
    config_model = RedfishConfig
    observe_seconds = 60  # An observation costs a request for each resource.

    _can_erase = False
    _can_switch = False
    _opened: Session | None = None

    def capabilities(self) -> Capabilities:
        return Capabilities(
            erase=self._can_erase, power=self._can_switch, hot_plug=self.config.hot_plug
        )

    def observe(self) -> Observation:
        state = self._read_state()
        self._can_erase = any(device.hardware.erase_actions for device in state.devices.values())
        self._can_switch = any(can_switch(host.system) for host in state.hosts.values())
        host_names, device_names = self._host_names(state), name_all(state.devices)
        # Many devices share one set of hosts, so compare each set only once.
        is_every_host = cache(lambda hosts: bool(hosts) and hosts >= state.hosts.keys())
        return Observation(
            switches=[],
            hosts=[
                ObservedHost(
                    ref=uri,
                    name=host_names[uri],
                    machine=last_part(host.machines[0].resource.uri) if host.machines else None,
                    foreign=host.foreign,
                )
                for uri, host in sorted(state.hosts.items())
            ],
            devices=[
                _observed(device, device_names[uri], is_every_host(device.reachable_from))
                for uri, device in sorted(state.devices.items())
            ],
        )

    def apply(self, change: HostChange) -> None:
        if change.p2p and not change.release:
            raise ChangeRefused("Redfish has no way to switch peer-to-peer on")
        erasing.forget(self.context, change.attach)
        writer = self._writer(change.host, self.config.task_seconds)
        Changer(change, self.config, self.context, self._new_reader, self._read_state, writer).run()

    def erase(self, device: str) -> None:
        body = {"SanitizationType": self.config.erase_type} if self.config.erase_type else {}
        writer_for = partial(
            self._writer, seconds=min(self.config.task_seconds, _ERASE_WAIT_SECONDS)
        )
        try:
            with erase_attempts(self.context, device) as attempts:
                targets = erasing.targets(self._read_state(), device)
                erasing.erase(self.context, device, targets, body, writer_for, attempts)
        except ChangeRefused:
            erasing.forget(self.context, [device])
            raise

    def close(self) -> None:
        if self._opened:
            self._opened.close()
            self._opened = None

    @property
    def _session(self) -> Session:
        if self._opened is None:
            self._opened = Session(self.config, self.context)
        return self._opened

    def _new_reader(self) -> Reader:
        return Reader(self._session, self.context)

    def _writer(self, subject: str, seconds: float) -> Writer:
        return Writer(self._session, self.context, subject, seconds)

    def _read_state(self) -> FabricState:
        return ownership.read_state(self._new_reader(), self.config, self.context)

    def _host_names(self, state: FabricState) -> dict[str, str]:
        renamed = self.config.host_names
        names = {uri: renamed.get(name, name) for uri, name in name_all(state.hosts).items()}
        for name, count in Counter(names.values()).most_common(1):
            if count > 1:
                raise DriverError(f"host_names gives the name {name}, which another host has")
        return names


def _observed(device: Device, name: str, reaches_all: bool) -> ObservedDevice:
    hardware = device.hardware
    return ObservedDevice(
        ref=device.resource.uri,
        name=name,
        kind=hardware.kind,
        model=hardware.model,
        serial=hardware.serial,
        memory_gib=hardware.memory_gib,
        capacity_gib=hardware.capacity_gib,
        link_generation=hardware.link_generation,
        link_lanes=hardware.link_lanes,
        health=hardware.health,
        contains_drives=hardware.kind is not DeviceKind.NVME and bool(hardware.drives),
        attached_to=min(device.hosts) if len(device.hosts) == 1 else None,
        foreign=device.foreign,
        reachable_from=None if reaches_all else device.reachable_from,
    )
