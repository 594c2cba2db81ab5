"""Moving one node through its phases, as far as it can go without calling the driver.

`NodePhase` in `domain/states.py` describes the phases, and the legal moves between them.
"""

from collections.abc import Iterable, Sequence, Set

from rackweave.control.compositions import intent
from rackweave.control.drives import contents, erasing, keeping
from rackweave.control.events import events
from rackweave.control.hosts.checks import HostChecks
from rackweave.control.logins import checks as login_checks
from rackweave.control.reconciler.retries import Retries
from rackweave.control.volumes import composition_checks as volume_checks
from rackweave.domain.common.values import LONGEST_LINE
from rackweave.domain.inventory.inventory import FAILED_A_CHECK
from rackweave.domain.states import CompositionState, Contents, NodePhase
from rackweave.drivers.base import HostChange
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.inventory import DeviceRecord


class NodeProgress:
    """Works on one node in one reconciler pass. It changes records, and runs no query."""

    def __init__(self, retries: Retries, attached: Set[str], driver_has_confirmed: bool) -> None:
        """`attached` has the refs of the pooled devices that the fabric shows on the host."""
        self._retries, self._outbox = retries, retries.outbox
        self._composition, self._node = retries.composition, retries.node
        self._attached, self._driver_has_confirmed = attached, driver_has_confirmed
        self._is_releasing = self._composition.state is CompositionState.RELEASING
        self.checks = HostChecks(retries)

    def advance(self) -> HostChange | None:
        """Advance the node, and return the change to ask the driver for, if it needs one.

        If there is none, the node has settled, is waiting, needs spares, or was rolled back.
        """
        composition, node = self._composition, self._node
        # A built-in drive stays in place while it is erased, and must count as blank afterwards.
        exposed = (d for d in node.devices if d.is_in_place and not (d.built_in and d.is_leaving))
        note_used(composition, exposed)
        if composition.tentative and (obstacle := self._obstacle()):
            intent.roll_back(self._outbox, composition, obstacle)
            return None
        if not login_checks.have_let_go(self._retries):
            return None  # First, since a login's processes may be using volumes and devices.
        if self._is_releasing and (why := volume_checks.still_mounted(composition, node)):
            self._retries.wait(why)  # Before any detach, since a volume may use a pooled NIC.
            return None

        if not node.verify_only and (self._is_releasing or not node.host.trouble):
            change = self._change()
            # The driver is called even if nothing differs. A call that was cut short may have
            # left something behind that no observation shows, such as an open edit.
            if node.phase is NodePhase.CHANGING and not self._driver_has_confirmed:
                return change if self._may_apply(change) else None
            wrong_p2p = node.host.p2p != change.p2p and not self._is_releasing
            if change.attach or change.detach or wrong_p2p:
                self._retries.start_over("the fabric accepted the change but does not show it")
                return None

        if node.phase is NodePhase.CHANGING:
            self._enter(NodePhase.CLEANING if self._is_releasing else NodePhase.VERIFYING)
        if node.phase is NodePhase.VERIFYING and (node.host.trouble or self.checks.has_verified()):
            self._enter(NodePhase.MOUNTING if composition.is_new else NodePhase.CLEANING)
        if node.phase is NodePhase.MOUNTING and self._has_mounted():
            self._enter(NodePhase.CLEANING)
        if node.phase is NodePhase.CLEANING and self._has_cleaned_up():
            self._enter(NodePhase.SETTLED)
        return None

    def _enter(self, phase: NodePhase) -> None:
        self._node.enter(phase, self._outbox.now)
        self._node.holdup = None
        if phase is NodePhase.SETTLED:
            self._node.attempts = 0
        # A node that keeps starting over passes the same phases again, which is not progress.
        is_progress = phase is NodePhase.SETTLED or not self._node.last_failure
        if is_progress and self._composition.tentative:
            self._composition.progressed_at = self._outbox.now

    def _obstacle(self) -> str | None:
        """Why the change that is under way can no longer be completed."""
        composition, node = self._composition, self._node
        for device in node.devices:
            if device.wanted and not device.committed and device.trouble:
                return f"{device.name} {device.trouble}"
        if composition.is_new and (why := volume_checks.withdrawn(composition)):
            return why
        if composition.is_new and self._attached - {device.ref for device in node.devices}:
            return f"{node.host.name} was taken by someone else"
        return node.host.trouble

    def _change(self) -> HostChange:
        """What the driver must do so that the host has exactly the wanted devices."""
        node = self._node
        pooled = [device for device in node.devices if not device.built_in]
        can = self._composition.capabilities_for(node, self._is_releasing)
        may_power_cycle = self._composition.allow_power_cycle and can.power
        return HostChange(
            host=node.host.ref,
            attach=tuple(d.ref for d in pooled if d.wanted and not d.is_in_place and not d.trouble),
            detach=tuple(d.ref for d in pooled if not d.wanted and d.is_in_place),
            p2p=node.p2p,
            release=self._is_releasing,
            power_cycle=may_power_cycle and not node.host.can_hot_plug(can),
        )

    def _may_apply(self, change: HostChange) -> bool:
        if job := self._node.stopping_job:
            self._retries.wait(f"waiting for {job} to stop")
            return False
        return self.checks.allows(change)

    def _has_mounted(self) -> bool:
        if why := volume_checks.not_yet_mounted(self._composition):
            self._retries.wait(why)
        return not why

    def _has_cleaned_up(self) -> bool:
        """Erase and free the devices that the node has given up. True once the node is clean."""
        # A device that is still attached, to a host that we have lost, stays claimed for now.
        leaving = [
            d for d in self._node.devices if d.is_leaving and (d.built_in or not d.is_in_place)
        ]
        for drive in (device for device in leaving if device.is_to_be_erased):
            self._erase(drive)
        being_erased = [device for device in leaving if device.erase_began_at]
        # The host is asked last, because it takes one task at a time and may be erasing a drive.
        is_clean = not being_erased and (not self._is_releasing or self.checks.has_cleaned())
        self._free([d for d in leaving if is_clean or not (d.built_in or d.erase_began_at)])
        if being_erased:
            self._retries.wait(f"erasing {being_erased[0].name}")
        return is_clean

    def _erase(self, drive: DeviceRecord) -> None:
        fabric = self._node.capabilities
        if self._composition.ignore_agent and erasing.is_for_the_agent(drive, fabric):
            erasing.give_up(self._outbox, drive, "its host's agent was ignored")
        elif drive.erase_began_at:
            return
        elif drive.fault:  # Its user had no chance to copy the data off it.
            erasing.give_up(self._outbox, drive, "it had stopped working in its host")
        elif drive.zeroed and not self._composition.ignore_agent:
            erasing.succeeded(self._outbox, drive, f"zeroed by {self._node.host.name}")
        else:
            erasing.begin(self._outbox, drive, fabric, self._node.host)

    def _free(self, devices: Sequence[DeviceRecord]) -> None:
        node = self._node
        keeping.start_grace(self._outbox, self._composition, devices)
        for device in devices:
            is_ours = device.erasable or not device.built_in
            if is_ours and device.contents is Contents.UNKNOWN and not device.kept_project_id:
                warning = f"{device.name} is held with its data: {device.hold_reason}"
                node.warnings = [*node.warnings, warning]
            if device.is_defective and device.in_service:  # So the next request does not get it.
                device.in_service = False
                device.note = f"{FAILED_A_CHECK}: it {device.fault}"[:LONGEST_LINE]
                message = f"taken out of service; {device.note}"
                events.record(self._outbox, None, "device.updated", device, message)
            node.free(device)


def note_used(composition: CompositionRecord, devices: Iterable[DeviceRecord]) -> list[str]:
    """Mark blank drives as used, and return their ids. An array marks its own as they join it."""
    return [] if composition.serves_volumes else contents.note_used(devices)
