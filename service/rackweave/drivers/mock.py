"""The `mock` driver: it works the simulated director as a Liqid client works a real one."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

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
from rackweave.drivers.errors import ChangeRefused, FabricBusy, FabricTimeout, FabricUnavailable
from rackweave.simulator import faults
from rackweave.simulator.director import Director, Group, Machine, Wiring, compute_device
from rackweave.simulator.scenario import Scenario

GROUP = "rackweave"


class MockDriver(FabricDriver[Scenario]):
    config_model = Scenario

    def capabilities(self) -> Capabilities:
        return Capabilities(p2p=True, erase=True, simulated=True)

    def observe(self) -> Observation:
        with self._director() as director:
            survey = director.survey()
        others = {group.id for group in survey.groups if group.name != GROUP}
        foreign = {name for group in survey.groups if group.id in others for name in group.free}
        host_of: dict[str, str] = {}
        with_p2p = set()
        for machine in survey.machines:
            if machine.group in others:
                foreign |= machine.devices
            for compute in machine.devices & director.hosts.keys():
                host_of |= dict.fromkeys(machine.devices, director.hosts[compute].name)
                if machine.p2p:
                    with_p2p.add(compute)
        failed = set(self.config.failed_devices)
        return Observation(
            switches=[ObservedSwitch(**s.model_dump()) for s in self.config.topology.switches],
            hosts=[
                ObservedHost(
                    ref=host.name,
                    **host.model_dump(),
                    p2p=compute in with_p2p,
                    foreign=compute in foreign,
                )
                for compute, host in director.hosts.items()
            ],
            devices=[
                ObservedDevice(
                    ref=name,
                    name=name,
                    kind=entry.kind,
                    model=entry.model,
                    serial="SIM" + _digest(f"{self.context.fabric_name}/{name}").upper(),
                    memory_gib=entry.memory_gib,
                    capacity_gib=entry.capacity_gib,
                    link_generation=entry.link_generation,
                    link_lanes=entry.lanes,
                    switch=entry.switch,
                    health=Health.FAILED if name in failed else Health.OK,
                    attached_to=host_of.get(name),
                    foreign=name in foreign,
                )
                for name, entry in director.devices.items()
            ],
        )

    def apply(self, change: HostChange) -> None:
        with self._director() as director:
            _cancel_own_edit(director)
            try:
                _change_host(director, change)
            except faults.DirectorError:
                # An edit left open would block everyone who shares the director.
                with suppress(faults.DirectorError):
                    _cancel_own_edit(director)
                raise

    def erase(self, device: str) -> None:
        with self._director() as director:
            director.erase(device)

    @contextmanager
    def _director(self) -> Iterator[Director]:
        """The director as it was left, with its errors put in the interface's words.

        Its wiring is stored apart from the inventory and in transactions of its own. So, like
        hardware, it outlives the service and can disagree with it.
        """
        self.context.pause()
        stored = self.context.recall()
        wiring = Wiring.model_validate(stored.get("wiring", {}))
        scenario = self.config.fingerprint()
        if stored.get("scenario") != scenario:
            self.config.stage(wiring)
        saved = (stored.get("scenario"), wiring.model_copy(deep=True))

        def save() -> None:
            nonlocal saved
            if saved != (scenario, wiring):
                state = {"scenario": scenario, "wiring": wiring.model_dump(mode="json")}
                self.context.remember(state)
                saved = (scenario, wiring.model_copy(deep=True))

        def sleep(seconds: float) -> None:
            save()  # A crash during the reprogram leaves the edit open, as it would for real.
            self.context.pause(seconds)

        try:
            yield self.config.director(wiring, sleep)
        except faults.DirectorError as error:
            save()
            raise _ERRORS[type(error)](str(error)) from error
        save()


_ERRORS: dict[type[faults.DirectorError], type[Exception]] = {
    faults.Refused: ChangeRefused,
    faults.EditOpen: FabricBusy,
    faults.Unavailable: FabricUnavailable,
    faults.ReplyLost: FabricTimeout,
}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _ours(director: Director) -> tuple[Group | None, list[Machine]]:
    survey = director.survey()
    group = next((group for group in survey.groups if group.name == GROUP), None)
    return group, [machine for machine in survey.machines if group and machine.group == group.id]


def _cancel_own_edit(director: Director) -> None:
    """No call lists an open edit, so try each of ours. Someone else's is left alone."""
    group, machines = _ours(director)
    if group:
        with suppress(faults.Refused):
            director.cancel_pool_edit(group.id)
    for machine in machines:
        with suppress(faults.Refused):
            director.cancel_fabric_edit(machine.id)


def _change_host(director: Director, change: HostChange) -> None:
    group, machines = _ours(director)
    if group is None:
        if change.release:
            return
        group = director.create_group(GROUP)
    name = f"rw{_digest(change.host)}"  # A director allows only letters and digits.
    machine = next((machine for machine in machines if machine.name == name), None)
    compute = compute_device(change.host)
    present = machine.devices if machine else set()
    connect = set() if change.release else {compute, *change.attach} - present
    disconnect = present.intersection(change.detach)

    _edit_pool(director, group.id, add=connect - group.free)
    if machine is None and connect:
        machine = director.create_machine(group.id, name)
    if machine is not None:
        if machine.p2p and not change.p2p:
            director.set_p2p(machine.id, False)
        if connect or disconnect:
            director.edit_fabric(machine.id)
            for device in sorted(disconnect):
                director.disconnect(machine.id, device)
            for device in sorted(connect):
                director.connect(machine.id, device)
            director.reprogram(machine.id)
        if change.p2p and not machine.p2p:
            director.set_p2p(machine.id, True)
        # Deleting the machine would also detach what someone has added to it by hand.
        if change.release and present - disconnect <= {compute}:
            director.delete_machine(machine.id)

    # What idles in our group is out of everyone else's reach, so it goes back.
    group, _ = _ours(director)
    if group:
        _edit_pool(director, group.id, remove=group.free)


def _edit_pool(
    director: Director, group: int, add: set[str] | None = None, remove: set[str] | None = None
) -> None:
    if add or remove:
        director.edit_pool(group)
        for device in sorted(add or ()):
            director.add_to_group(group, device)
        for device in sorted(remove or ()):
            director.remove_from_group(group, device)
        director.finish_pool_edit(group)
