"""The `redfish` driver. A change or an erase rereads only the resources that bear on it."""

from collections import Counter
from collections.abc import Mapping
from functools import cache, partial

from rackweave.domain.inventory.inventory import Capabilities, DeviceKind
from rackweave.drivers.attempts import erase_attempts
from rackweave.drivers.base import (
    FabricDriver,
    HostChange,
    Observation,
    ObservedDevice,
    ObservedHost,
    Skipped,
)
from rackweave.drivers.errors import ChangeRefused, DriverError, FabricUnavailable
from rackweave.drivers.redfish import erasing
from rackweave.drivers.redfish.change import Changer
from rackweave.drivers.redfish.config import RedfishConfig
from rackweave.drivers.redfish.names import last_part, name_all
from rackweave.drivers.redfish.power import can_switch
from rackweave.drivers.redfish.reader import Documents, Reader
from rackweave.drivers.redfish.resource import Resource
from rackweave.drivers.redfish.session import Session
from rackweave.drivers.redfish.state import Device, FabricState
from rackweave.drivers.redfish.survey import Survey
from rackweave.drivers.redfish.topology import Topology
from rackweave.drivers.redfish.writer import Writer

_ERASE_WAIT_SECONDS = 2


class RedfishDriver(FabricDriver[RedfishConfig]):
    config_model = RedfishConfig
    observe_seconds = 60  # An observation costs a request for each resource.

    _can_erase = False
    _can_switch = False
    _opened: Session | None = None
    _surveying: Survey | None = None

    def capabilities(self) -> Capabilities:
        return Capabilities(
            erase=self._can_erase, power=self._can_switch, hot_plug=self.config.hot_plug
        )

    def observe(self) -> Observation:
        self._surveying = None
        return self._report()

    def observe_again(self, last: Observation, *, whole: bool) -> Observation:
        assert isinstance(last.cache, Documents)
        if whole:
            self._surveying = self._new_survey(Documents(), outdated=last.cache.by_uri)
        else:
            self._surveying = self._new_survey(last.cache, outdated={})
        return self._report()

    def _report(self) -> Observation:
        reader, state = self._survey.reader, self._survey.report()
        try:
            topology = Topology(reader, state)
            switches, switch_of = topology.switches, topology.switch_of
        except FabricUnavailable as error:
            # They only guide placement, so they must not hold up a release.
            switches, switch_of = [], {}
            reader.unreadable["switches and chassis"] = str(error)
        self._can_erase = any(device.hardware.erases for device in state.devices.values())
        self._can_switch = any(can_switch(host.system) for host in state.hosts.values())
        host_names, device_names = self._host_names(state), _device_names(state)
        # Many devices share one set of hosts, so compare each set only once.
        is_every_host = cache(lambda hosts: bool(hosts) and hosts >= state.hosts.keys())
        return Observation(
            switches=switches,
            hosts=[
                ObservedHost(
                    ref=ref,
                    name=host_names[ref],
                    switch=switch_of.get(ref),
                    machine=last_part(host.machines[0].resource.uri) if host.machines else None,
                    foreign=host.foreign,
                )
                for ref, host in sorted(state.hosts.items())
            ],
            devices=[
                _observed(
                    device,
                    device_names[ref],
                    switch_of.get(ref),
                    is_every_host(device.reachable_from),
                )
                for ref, device in sorted(state.devices.items())
            ],
            skipped=[
                Skipped(ref=ref, reason=reason)
                for found in (state.skipped, reader.unreadable)
                for ref, reason in sorted(found.items())
            ],
            cache=reader.documents,
        )

    def apply(self, change: HostChange) -> None:
        if change.p2p and not change.release:
            raise ChangeRefused("Redfish has no way to switch peer-to-peer on")
        erasing.forget(self.context, change.attach)
        writer = self._writer(change.host, self.config.task_seconds)
        Changer(change, self.config, self.context, self._survey, writer).run()

    def erase(self, device: str) -> None:
        body = {"SanitizationType": self.config.erase_type} if self.config.erase_type else {}
        writer_for = partial(
            self._writer, seconds=min(self.config.task_seconds, _ERASE_WAIT_SECONDS)
        )
        try:
            with erase_attempts(self.context, device) as attempts:
                targets = erasing.targets(self._survey.recheck([device]), device)
                erasing.erase(self.context, device, targets, body, writer_for, attempts)
        except ChangeRefused:
            erasing.forget(self.context, [device])
            raise

    def close(self) -> None:
        if self._opened:
            self._opened.close()
            self._opened = self._surveying = None

    @property
    def _session(self) -> Session:
        if self._opened is None:
            self._opened = Session(self.config, self.context)
        return self._opened

    @property
    def _survey(self) -> Survey:
        if self._surveying is None:
            self._surveying = self._new_survey(Documents(), outdated={})
        return self._surveying

    def _new_survey(self, documents: Documents, outdated: Mapping[str, Resource]) -> Survey:
        reader = Reader(self._session, self.context, documents, outdated)
        return Survey(reader, self.config, self.context)

    def _writer(self, subject: str, seconds: float) -> Writer:
        return Writer(self._session, self.context, subject, seconds)

    def _host_names(self, state: FabricState) -> dict[str, str]:
        renamed = self.config.host_names
        # Name every port, so that a host's name does not depend on which ports are joined.
        own = name_all(port.resource.uri for host in state.hosts.values() for port in host.ports)
        names = {ref: renamed.get(own[ref], own[ref]) for ref in state.hosts}
        for name, count in Counter(names.values()).most_common(1):
            if count > 1:
                raise DriverError(f"host_names gives the name {name}, which another host has")
        return names


def _device_names(state: FabricState) -> dict[str, str]:
    """Name a pool's units last: chunks come and go, and must not rename another device."""
    names = name_all(ref for ref, device in state.devices.items() if device.joins_machines)
    return names | name_all(state.devices.keys() - names.keys(), taken=names.values())


def _observed(device: Device, name: str, switch: str | None, reaches_all: bool) -> ObservedDevice:
    hardware = device.hardware
    return ObservedDevice(
        ref=device.ref,
        name=name,
        kind=hardware.kind,
        model=hardware.model,
        serial=hardware.serial,
        memory_gib=hardware.memory_gib,
        capacity_gib=hardware.capacity_gib,
        link_generation=hardware.link_generation,
        link_lanes=hardware.link_lanes,
        switch=switch,
        health=hardware.health,
        contains_drives=hardware.kind is not DeviceKind.NVME and bool(hardware.drives),
        attached_to=min(device.hosts) if len(device.hosts) == 1 else None,
        foreign=device.foreign,
        reachable_from=None if reaches_all else device.reachable_from,
    )
