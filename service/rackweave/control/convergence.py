"""Deciding the next step for a node, from stored intent and the latest observation alone.

A node goes through: the host lets go, the fabric changes, the host verifies, and what is left
over is erased and freed. Nothing here calls a driver or remembers an earlier pass. Each function
runs in one transaction, with the fabric locked and its lease held.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rackweave.control import device_states, events, host_checks, intent, settling
from rackweave.control.device_states import is_in_place, is_leaving, trouble
from rackweave.control.host_states import agent_is_online, can_hot_plug
from rackweave.control.setbacks import Setbacks
from rackweave.control.storage import gates
from rackweave.domain.host_checks import HostAction
from rackweave.domain.inventory import Capabilities, DeviceKind
from rackweave.domain.states import CompositionState
from rackweave.drivers import ChangeRefused, DriverError, HostChange, StillWorking
from rackweave.settings import ServerSettings
from rackweave.store import benchmarks, claims, compositions, inventory, tables, volumes
from rackweave.store.transaction import Row, Tx


@dataclass(frozen=True)
class Apply:
    node: Row
    generation: int
    change: HostChange


@dataclass(frozen=True)
class Erase:
    node: Row
    device: Row


Step = Apply | Erase

_MOST_AT_ONCE = 64


def next_steps(tx: Tx, fabric_id: str, can: Capabilities, settings: ServerSettings) -> list[Step]:
    """Settle all that the observation allows, up to the first thing that needs the driver.

    That is one step, with those that it cannot bear on: a drive's erasure comes with the node's
    others, and a step that moves nothing with its like on the composition's other nodes.
    """
    while due := compositions.due_nodes(tx, fabric_id, tx.now, limit=1):
        first = _Turn(tx, due[0], can, settings)
        if not (steps := first.take()):
            continue
        if not first.only_confirms():
            return steps
        if (others := _alike(first, settings)) is not None:
            return steps + others
    return []


def expect(tx: Tx, fabric_id: str, done: Sequence[Step]) -> None:
    """What `next_steps` will read. A node that has just had a step is most likely the next."""
    tx.expect(compositions.due_nodes, fabric_id, tx.now, limit=1)
    for step in done[:1]:
        _expect_turn(tx, step.node)
        if isinstance(step, Apply) and not step.change.release:
            tx.expect(inventory.has_unclaimed_devices, step.node.host_id)


def _expect_turn(tx: Tx, node: Row) -> None:
    tx.expect(Tx.lock, tables.compositions, node.composition_id)
    tx.expect(inventory.host, node.host_id)
    tx.expect(claims.of_nodes, [node.id])
    tx.expect(volumes.attachments_to, node.composition_id)


def _alike(first: "_Turn", settings: ServerSettings) -> list[Step] | None:
    """None if one of them rolled the composition back, which makes all the steps void."""
    tx, composition, steps = first.tx, first.composition, []
    due = compositions.due_nodes(tx, first.node.fabric_id, tx.now, limit=_MOST_AT_ONCE)
    for node in due:
        if node.composition_id == composition.id and node.id != first.node.id:
            turn = _Turn(tx, node, first.can, settings)
            if not turn.only_confirms():
                continue
            if own := turn.take():
                steps += own
            elif compositions.get(tx, composition.id).generation != composition.generation:
                return None
    return steps


class _Turn:
    """One look at one node. It ends with steps, a time to look again, or the node at rest."""

    def __init__(self, tx: Tx, node: Row, can: Capabilities, settings: ServerSettings) -> None:
        self.tx = tx
        self.node = node
        self.can = can
        _expect_turn(tx, node)
        if not node.applied:
            tx.expect(benchmarks.running_on, node.host_id)
        self.composition = tx.lock(tables.compositions, node.composition_id)
        self.host = inventory.host(tx, node.host_id)
        self.devices = claims.of_nodes(tx, [node.id])
        self.setbacks = Setbacks(tx, node, self.composition, settings)
        self.releasing = self.composition.state == CompositionState.RELEASING
        has_agent = self.host.agent_inventory is not None
        self.host_has_a_say = has_agent and not can.simulated and not self.composition.ignore_agent

    def take(self) -> list[Step]:
        if self.composition.tentative and (obstacle := self._obstacle()):
            intent.roll_back(self.tx, self.composition, obstacle)
            return []
        if self.releasing and (
            why := gates.still_mounted(self.tx, self.composition, self.node, self.host)
        ):
            self.setbacks.wait(why)  # First, since the volume may come through a pooled NIC.
            return []
        change = self._change()
        wrong_p2p = self.host.p2p != change.p2p and not self.releasing
        host_is_ours = not settling.host_trouble(self.host)
        # Even with no difference the driver is called once: a call that was cut short may have
        # left something that no observation shows, such as an open edit.
        unfinished = change.attach or change.detach or wrong_p2p or not self.node.applied
        if unfinished and not self.node.verify_only and (host_is_ours or self.releasing):
            return self._apply(change)
        if host_is_ours and not self.releasing and not self._verified():
            return []
        if self._is_new() and (why := gates.not_yet_mounted(self.tx, self.composition)):
            self.setbacks.wait(why)
            return []
        return self._tidy_up()

    def only_confirms(self) -> bool:
        """Whether the driver is still to be called, for a node that has no device to move."""
        built_in = all(device.built_in for device in self.devices)
        return built_in and not self.node.applied and not self.node.verify_only

    def _is_new(self) -> bool:
        return bool(self.composition.tentative and self.composition.committed_shape is None)

    def _obstacle(self) -> str | None:
        """Why a change that is under way can no longer be made."""
        for device in self.devices:
            if device.wanted and not device.committed and (why := trouble(device)):
                return f"{device.name} {why}"
        if self._is_new() and (why := gates.withdrawn(self.tx, self.composition)):
            return why
        if self._is_new() and self._host_has_others():
            return f"{self.host.name} was taken by someone else"
        return settling.host_trouble(self.host)

    def _host_has_others(self) -> bool:
        return self.host.has_devices and inventory.has_unclaimed_devices(self.tx, self.host.id)

    def _change(self) -> HostChange:
        pooled = [device for device in self.devices if not device.built_in]
        return HostChange(
            host=self.host.ref,
            attach=tuple(
                d.ref for d in pooled if d.wanted and not is_in_place(d) and not trouble(d)
            ),
            detach=tuple(d.ref for d in pooled if not d.wanted and is_in_place(d)),
            p2p=self.node.p2p,
            release=self.releasing,
            power_cycle=self._is_cold() and self.composition.allow_power_cycle and self.can.power,
        )

    def _is_cold(self) -> bool:
        return not can_hot_plug(self.host, self.can)

    def _apply(self, change: HostChange) -> list[Step]:
        job = benchmarks.running_on(self.tx, self.host.id)
        if job and job.cancelling:
            self.setbacks.wait(f"waiting for benchmark {job.id} to stop")
        elif self.node.applied:
            self.setbacks.stumble("the fabric accepted the change but does not show it")
        elif not (change.attach or self._takes_away(change)) or self._host_allows(change):
            host_checks.note_baseline(self.tx, self.node, self.host, self.devices)
            # From now on, since we may never get to see that the host had the drive.
            drives = [
                d.id for d in self.devices if d.kind == DeviceKind.NVME and d.ref in change.attach
            ]
            if not self.composition.serves_volumes:  # An array writes only to a drive that joins.
                self.tx.update_all(tables.claims, drives, needs_erase=True)
            if self.node.task:
                self.tx.update(tables.nodes, self.node.id, task=None, answer=None)
            return [Apply(self.node, self.composition.generation, change)]
        return []

    def _takes_away(self, change: HostChange) -> bool:
        """A release may also take a device that only the host can still see."""
        return bool(
            change.detach or (change.release and any(map(host_checks.is_lost, self.devices)))
        )

    def _host_allows(self, change: HostChange) -> bool:
        if change.power_cycle:
            return True  # Shutting down lets go of everything.
        if self._is_cold():
            self.setbacks.refused(f"{self.host.name} cannot hot-plug, and may not be power-cycled")
            return False
        if not self.host_has_a_say:
            return True
        if not agent_is_online(self.tx, self.host):
            # Nor is anything attached, which could be neither verified nor taken back.
            self.setbacks.stumble("its agent is silent; start it, or an admin may ignore it")
            return False
        if not self._takes_away(change):
            return True
        verdict = host_checks.ask(self.tx, self.node, HostAction.QUIESCE, self.devices)
        if verdict is None:
            self.setbacks.wait("waiting for the host to let go of its devices")
        elif verdict.problems:
            self.setbacks.refused(f"the host cannot let go: {verdict.summary}")
        return verdict is not None and not verdict.problems

    def _verified(self) -> bool:
        """Whether the node may go on. Its `verified` says whether the host vouched for it."""
        tx, tentative = self.tx, self.composition.tentative
        # A new shape waits for a silent agent. An old one settles, and is verified on its return.
        if not self.host_has_a_say or not (tentative or agent_is_online(tx, self.host)):
            if self.node.verified or self.node.warnings:
                tx.update(tables.nodes, self.node.id, verified=False, warnings=[])
            return True
        verdict = host_checks.ask(tx, self.node, HostAction.VERIFY, self.devices)
        if verdict is None:
            self.setbacks.wait("waiting for the host to verify its devices")
            return False
        if verdict.problems and tentative:
            self.setbacks.refused(f"the host's check failed: {verdict.summary}")
            return False
        for device in self.devices:
            if device.id in verdict.asked and device.fault != verdict.problems.get(device.id):
                tx.update(tables.claims, device.id, fault=verdict.problems.get(device.id))
        if verdict.warnings and verdict.warnings != self.node.warnings:
            events.record(
                tx, None, "composition.warning", self.composition, "; ".join(verdict.warnings)
            )
        tx.update(
            tables.nodes, self.node.id, verified=not verdict.problems, warnings=verdict.warnings
        )
        return True

    def _tidy_up(self) -> list[Step]:
        # What is still attached, to a host that is out of our hands, stays claimed for later.
        leaving = [d for d in self.devices if is_leaving(d) and (d.built_in or not is_in_place(d))]
        erasures: list[Step] = []
        for device in leaving:
            if device.needs_erase:
                why_not = device_states.trouble_on_fabric(device)
                if why_not is None and self.can.erase:
                    erasures.append(Erase(self.node, device))
                else:
                    why = f"it {why_not}" if why_not else "the fabric cannot erase"
                    _set_aside(self.tx, device, why)
        if erasures:
            return erasures
        device_states.set_free(self.tx, self.node.id, {device.id for device in leaving})
        self.tx.update(tables.nodes, self.node.id, due_at=None, attempts=0, holdup=None)
        if not self.releasing:
            self.tx.expect(compositions.due_nodes, self.node.fabric_id, self.tx.now, limit=1)
        settling.conclude(self.tx, self.composition)
        return []


def succeeded(tx: Tx, step: Step) -> None:
    composition = tx.lock(tables.compositions, step.node.composition_id)
    if isinstance(step, Erase):
        tx.update(tables.claims, step.device.id, needs_erase=False)
        events.record(tx, None, "device.erased", step.device, "erased")
    elif step.generation == composition.generation:
        tx.update(tables.nodes, step.node.id, applied=True, holdup=None)


def failed(tx: Tx, step: Step, error: DriverError, settings: ServerSettings) -> None:
    composition = tx.lock(tables.compositions, step.node.composition_id)
    setbacks = Setbacks(tx, step.node, composition, settings)
    if isinstance(step, Erase):
        if isinstance(error, ChangeRefused):
            _set_aside(tx, step.device, str(error))
        elif isinstance(error, StillWorking):
            setbacks.wait(f"erasing {step.device.name}")
        else:
            setbacks.stumble(f"erasing {step.device.name}: {error}")
    elif step.generation != composition.generation:
        pass  # Nobody wants that change any more, and the new one is already due.
    elif isinstance(error, ChangeRefused):
        setbacks.refused(f"the fabric refused the change: {error}")
    else:
        setbacks.stumble(str(error))


def _set_aside(tx: Tx, drive: Row, why: str) -> None:
    """Keep a drive that may hold someone's data out of the pool, until an admin decides."""
    note = f"may hold data; not erased, because {why}"
    tx.update(tables.devices, drive.id, in_service=False, note=note)
    tx.update(tables.claims, drive.id, needs_erase=False)
    events.record(tx, None, "device.updated", drive, f"taken out of service; {note}")
    node = tx.lock(tables.nodes, drive.node_id)
    tx.update(tables.nodes, node.id, warnings=[*node.warnings, f"{drive.name} {note}"])
