"""Makes the change to one host, and waits until the service shows it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from rackweave.drivers.attempts import Attempts
from rackweave.drivers.base import DriverContext, HostChange
from rackweave.drivers.errors import ChangeRefused
from rackweave.drivers.polling import poll
from rackweave.drivers.redfish import granting
from rackweave.drivers.redfish.config import RedfishConfig
from rackweave.drivers.redfish.machines import Editor
from rackweave.drivers.redfish.power import Power, can_switch
from rackweave.drivers.redfish.replies import NotOffered, Stale
from rackweave.drivers.redfish.resource import Resource
from rackweave.drivers.redfish.state import (
    ZONES,
    Device,
    FabricState,
    Host,
    Machine,
    Port,
    machine_name,
)
from rackweave.drivers.redfish.survey import Survey
from rackweave.drivers.redfish.writer import Outcome, Writer

_MAX_RACES = 5


@dataclass
class Changer:
    change: HostChange
    config: RedfishConfig
    context: DriverContext
    survey: Survey
    writer: Writer

    def __post_init__(self) -> None:
        self._power = Power(self.survey.reader, self.writer, self.context, self.config.task_seconds)
        self._refs = {self.change.host, *self.change.attach, *self.change.detach}
        self._attempts = Attempts.of_change(self.context, self.change)

    def run(self) -> None:
        if self.writer.has_task:
            self.survey.expect_changes(self._refs)
        # Wait for an earlier worker's task. Its result does not matter: we read the state next.
        with suppress(ChangeRefused, Stale):
            self.writer.resume()
        for _ in range(_MAX_RACES - 1):
            # Someone else changed the fabric and may have taken a device, so start again.
            with suppress(Stale):
                return self._attempt()
        return self._attempt()

    def _attempt(self) -> None:
        change, state = self.change, self._recheck()
        host = state.hosts.get(change.host)
        if change.power_cycle and host and not host.foreign and any(self._moves(state, host)):
            self._switch_off(state, host)
            # A shutdown takes minutes, in which anything may have become someone else's.
            state = self._recheck()
            host = state.hosts.get(change.host)
        if host is None or host.foreign:
            if change.release or not (change.attach or change.detach):
                return
            raise ChangeRefused(f"{change.host} is {_unusable(host is None)}")
        add, remove = self._moves(state, host)
        # Deleting a machine detaches what is in it, even on a service that cannot edit machines.
        deleting_is_enough = (
            change.release
            and not change.power_cycle
            and not any(device.memory for device in remove)
            and len(_emptied_machines(host, remove)) == len(host.machines)
        )
        if add or (remove and not deleting_is_enough):
            granting.note_unfinished(self.context, host.ref, [d.ref for d in add if d.memory])
            state = self._move(state, host, add, remove)
            host = self._grant(state, [device.ref for device in add]).hosts[host.ref]
        granting.note_unfinished(self.context, host.ref, [])
        if change.power_cycle and host.system and can_switch(host.system):
            self._power.switch_on(host.system)
        if change.release and (emptied := _emptied_machines(host, remove)):
            editor = Editor(self.survey.reader, self.writer, state)
            outcomes = [outcome for machine in emptied for outcome in editor.delete(machine)]
            self._confirm(
                outcomes, host, remove, lambda now: _shows(now, host, [], remove, emptied)
            )

    def _recheck(self) -> FabricState:
        change = self.change
        # The editor rereads each block or endpoint just before it takes it.
        checked_later = () if change.power_cycle else change.attach
        return self.survey.recheck(self._refs, checked_later)

    def _moves(self, state: FabricState, host: Host) -> tuple[list[Device], list[Device]]:
        """The devices still to attach and to detach. Raises if one may not be moved."""
        return self._additions(state), self._removals(state, host)

    def _additions(self, state: FabricState) -> list[Device]:
        host, additions = self.change.host, []
        for ref in dict.fromkeys(self.change.attach):
            device = state.devices.get(ref)
            if device is None or device.foreign or device.hosts - {host}:
                raise ChangeRefused(f"{ref} is {_unusable(device is None)}")
            if host not in device.reachable_from:
                raise ChangeRefused(f"{ref} cannot be reached from {host}")
            if not device.hosts:
                additions.append(device)
        for ref in granting.unfinished(self.context, host):
            device = state.devices.get(ref)
            is_half_attached = device and device.hosts == {host} and not device.foreign
            if device and is_half_attached and ref not in self.change.detach:
                additions.append(device)
        return additions

    def _removals(self, state: FabricState, host: Host) -> list[Device]:
        removals = []
        for ref in dict.fromkeys(self.change.detach):
            device = state.devices.get(ref)
            if device is None or host.ref not in device.hosts:
                continue
            if not device.foreign:
                removals.append(device)
            elif not self.change.release:
                raise ChangeRefused(f"{ref} is someone else's")
        return removals

    def _switch_off(self, state: FabricState, host: Host) -> None:
        if host.system and can_switch(host.system):
            self._power.switch_off(host.system, self._attempts)
        elif host.system or state.style is ZONES:  # A block in no system is not running.
            raise ChangeRefused(f"the service cannot switch {host.ref} off")

    def _move(
        self, state: FabricState, host: Host, add: list[Device], remove: list[Device]
    ) -> FabricState:
        """Take memory back, and then edit the host's machines."""
        if outcomes := granting.disconnect(self.survey.reader, self.writer, remove):
            state = self._confirm(
                outcomes, host, remove, lambda now: not _are_connected(now, remove)
            )
            host, outcomes = state.hosts[host.ref], []
        editor = Editor(self.survey.reader, self.writer, state)
        joining = [d for d in add if d.joins_machines and d.resource.uri not in host.members]
        joined, leaving = [], {d.resource.uri: d.resource for d in remove if d.joins_machines}
        for port in host.ports:
            arriving = [device for device in joining if host.port_for(device) is port]
            try:
                outcomes += self._edit(editor, port, [d.resource for d in arriving], leaving)
                joined += arriving
            except NotOffered:
                # A fabric whose zones cannot be edited may grant memory by a connection alone.
                if host.members & leaving.keys() or not all(map(granting.is_connectable, arriving)):
                    raise
        if not outcomes:
            return state
        moved = [*joined, *remove]
        return self._confirm(outcomes, host, moved, lambda now: _shows(now, host, joined, remove))

    def _edit(
        self, editor: Editor, port: Port, add: list[Resource], remove: Mapping[str, Resource]
    ) -> list[Outcome]:
        name = machine_name(self.context, port.resource.uri)
        if add and not port.machines:
            if port.collection is None:
                raise NotOffered(f"the service has nowhere to compose {port.resource.uri}")
            return editor.create(port.collection, name, [port.resource, *add])
        outcomes = []
        for machine in reversed(port.machines):
            arriving = add if machine is port.machines[0] else []
            leaving = [device for uri, device in remove.items() if uri in machine.members]
            try:
                outcomes += editor.edit(machine, arriving, leaving)
            except NotOffered as error:
                is_physical = machine.resource.text("SystemType") == "Physical"
                if is_physical and machine.members == {port.resource.uri} and port.collection:
                    # We guessed that it takes blocks, since the service offered no other way.
                    return editor.create(port.collection, name, [port.resource, *arriving])
                if not (editor.state.compose_action and machine.disposable):
                    raise
                if not self.change.power_cycle:
                    raise ChangeRefused(
                        f"{error}. The system can only be composed anew, which restarts the host: "
                        "set the fabric's hot_plug to false, and allow a power cycle"
                    ) from None
                outcomes += editor.recompose(machine, name, arriving, leaving)
        return outcomes

    def _grant(self, state: FabricState, added: Sequence[str]) -> FabricState:
        """Create the chunks and then the connections that the added memory lacks."""

        def ungranted(now: FabricState) -> list[Device]:
            return [d for ref in added if (d := now.devices.get(ref)) and granting.is_ungranted(d)]

        host = state.hosts[self.change.host]
        if outcomes := granting.create_chunks(self.writer, ungranted(state)):
            state = self._confirm(
                outcomes,
                host,
                ungranted(state),
                lambda now: not any(d.memory and d.memory.new_chunk for d in ungranted(now)),
            )
        if waiting := [d for ref in added if (d := state.devices.get(ref)) and d.memory]:
            # Editing a zone takes time, in which someone else may have been granted the memory.
            state = self.survey.recheck([device.ref for device in waiting])
            self._additions(state)
            host, waiting = state.hosts.get(host.ref, host), ungranted(state)
            outcomes = [
                o for d in waiting for o in granting.connect(self.writer, self.context, host, d)
            ]
            state = self._confirm(outcomes, host, waiting, lambda now: not ungranted(now))
        return state

    def _confirm(
        self,
        outcomes: Sequence[Outcome],
        host: Host,
        devices: Sequence[Device],
        is_done: Callable[[FabricState], bool],
    ) -> FabricState:
        """Reread what the writes have touched, until the fabric shows them."""
        warnings = "; ".join(outcome.warnings for outcome in outcomes if outcome.warnings)
        touched = _touched(host, devices)

        def changed_state() -> FabricState | None:
            state = self.survey.reread(touched)
            if now := state.hosts.get(host.ref):
                if is_done(state):
                    return state
                touched.update(_touched(now, []))
            if warnings:
                raise ChangeRefused(f"the service did not make the whole change: {warnings}")
            return None

        seconds = self.config.settle_seconds
        awaited = f"the fabric to show the change to {host.ref}"
        state = poll(self.context, changed_state, until=bool, seconds=seconds, awaited=awaited)
        assert state is not None
        if state.hosts[host.ref].foreign and not self.change.release:
            raise ChangeRefused(
                f"{host.ref} is now in a machine that is shared, or that does not have the "
                f"name {machine_name(self.context, host.ref)}"
            )
        return state


def _touched(host: Host, devices: Sequence[Device]) -> set[str]:
    """The resources in which a change of these devices on this host shows."""
    uris: set[str | None] = {machine.resource.uri for machine in host.machines}
    uris.update(uri for port in host.ports for uri in (port.resource.uri, port.collection))
    uris.update(device.resource.uri for device in devices)
    for memory in filter(None, (device.memory for device in devices)):
        uris.update([memory.collection], (each.resource.uri for each in memory.connections))
        uris.add(memory.new_chunk[0] if memory.new_chunk else None)
    return set(filter(None, uris))


def _emptied_machines(host: Host, leaving: Sequence[Device]) -> list[Machine]:
    """Our machines that hold only the host and devices that are being detached."""
    named = {each.resource.uri for each in host.ports} | {device.ref for device in leaving}
    return [m for m in host.machines if m.disposable and m.members <= named]


def _are_connected(state: FabricState, devices: Sequence[Device]) -> bool:
    now = (state.devices.get(device.ref) for device in devices)
    return any(device and device.memory and device.memory.connections for device in now)


def _shows(
    state: FabricState,
    before: Host,
    added: Sequence[Device],
    removed: Sequence[Device],
    gone: Sequence[Machine] = (),
) -> bool:
    host = state.hosts[before.ref]
    moved = [state.devices.get(device.ref) for device in (*added, *removed)]
    return (
        host.members.issuperset(device.ref for device in added)
        and not any(device and device.in_transit for device in moved)
        and not any(device and host.ref in device.hosts for device in moved[len(added) :])
        and not {m.resource.uri for m in gone} & {m.resource.uri for m in host.machines}
    )


def _unusable(is_gone: bool) -> str:
    return "not on the fabric" if is_gone else "someone else's"
