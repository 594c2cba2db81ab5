"""The checks that a host must pass: before a device is attached or detached, after that, and
before the host is free again.

Each check returns False if the node cannot go on yet. It has then recorded why, through `Retries`.
"""

from rackweave.control.events import events
from rackweave.control.hosts import tasks
from rackweave.control.hosts.tasks import Verdict
from rackweave.control.reconciler.retries import Retries
from rackweave.domain.hosts.host_checks import HostAction
from rackweave.drivers.base import HostChange

# If one spare after another fails in the same host, the host is the likelier cause.
_MOST_SPARES = 3
_SILENT = "its agent is silent; start it, or an admin may ignore it"


class HostChecks:
    def __init__(self, retries: Retries) -> None:
        self._retries, self._outbox = retries, retries.outbox
        self._composition, self._node = retries.composition, retries.node
        self._host, self._fabric = self._node.host, self._node.capabilities
        has_agent = self._host.agent_inventory is not None and not self._composition.ignore_agent
        self._agent_checks = has_agent and not self._fabric.simulated
        self._agent_is_online = self._host.agent_is_online(self._outbox.now)
        self.needs_spares: str | None = None
        """Why spares are needed, if devices failed verification and should be replaced."""

    def allows(self, change: HostChange) -> bool:
        """Whether the driver may be asked for this change now."""
        # Only the host's consent to this very change may say that memory is zeroed.
        tasks.forget_zeroing(self._node.devices)
        # A release also takes away a device that only the host can still see.
        has_lost = change.release and any(map(tasks.is_lost, self._node.devices))
        detaches = bool(change.detach or has_lost)
        if (change.attach or detaches) and not self._allows_moves(change, detaches):
            return False
        tasks.note_baseline(self._node)
        return True

    def _allows_moves(self, change: HostChange, detaches: bool) -> bool:
        host, retries = self._host, self._retries
        if change.power_cycle:
            return True  # A host that is shut down has let go of everything.
        if not host.can_hot_plug(self._composition.capabilities_for(self._node, change.release)):
            is_allowed = self._composition.allow_power_cycle
            why = "the fabric cannot switch it off" if is_allowed else "may not be power-cycled"
            retries.refused(f"{host.name} cannot hot-plug, and {why}")
            return False
        if not self._composition.ignore_agent and host.lack_of_agent:
            retries.refused(host.lack_of_agent)
            return False
        if not self._agent_checks:
            return True
        if not self._agent_is_online:
            # This stops an attach too, since the device could be neither verified nor taken back.
            retries.start_over(_SILENT)
            return False
        if change.attach and change.p2p and host.agent_p2p_problem and self._composition.tentative:
            retries.refused(f"peer-to-peer would not work: {host.agent_p2p_problem}")
            return False
        return not detaches or self._has_let_go()

    def _has_let_go(self) -> bool:
        """Ask the host to let go of the departing devices, and return whether it has done so."""
        verdict = self._ask(HostAction.QUIESCE, "let go of its devices")
        if verdict and verdict.summary:
            self._retries.refused(f"the host cannot let go: {verdict.summary}")
        return verdict is not None and not verdict.summary

    def has_verified(self) -> bool:
        """Have the host verify its devices, and set `node.verified`. True if the node may go on."""
        node, tentative = self._node, self._composition.tentative
        # A new shape waits for a silent agent. An old one settles, and is verified on its return.
        if not self._agent_checks or not (tentative or self._agent_is_online):
            node.verified, node.warnings = False, []
            return True
        if (verdict := self._ask(HostAction.VERIFY, "verify its devices")) is None:
            return False
        if verdict.summary and tentative:
            self._replace_or_give_up(verdict)
            return False
        self._note_faults(verdict, verdict.checked)
        if verdict.warnings and verdict.warnings != node.warnings:
            message = "; ".join(verdict.warnings)
            events.record(self._outbox, None, "composition.warning", self._composition, message)
        # An older agent does not say, but it fails a node whose peer-to-peer would not work.
        p2p_works = node.p2p if verdict.p2p_works is None else verdict.p2p_works
        node.verified = not verdict.summary
        node.p2p_checked = p2p_works and node.verified
        node.warnings = verdict.warnings
        return True

    def _replace_or_give_up(self, verdict: Verdict) -> None:
        why = f"the host's check failed: {verdict.summary}"
        tried = sum(device.is_defective for device in self._node.devices if not device.committed)
        if verdict.defective and tried < _MOST_SPARES:
            self._note_faults(verdict, verdict.defective)
            if verdict.defective == verdict.problems.keys():
                self.needs_spares = why
                return
        self._retries.refused(why)

    def _note_faults(self, verdict: Verdict, device_ids: set[str]) -> None:
        for device in self._node.devices:
            # A GPU that computes wrongly still passes its host's verification.
            if device.id in device_ids and not (device.fault and device.is_out_for_a_failed_check):
                device.fault = verdict.problems.get(device.id)
                device.is_defective = device.id in verdict.defective

    def has_cleaned(self) -> bool:
        """Have the host remove what the composition left on it. True if the node may go on."""
        host, composition = self._host, self._composition
        was_used = composition.committed_shape is not None
        if not (was_used and host.agent_cleans) or host.trouble or composition.ignore_agent:
            return True
        if self._fabric.simulated:
            # Only a job leaves anything on such a host, and its agent may be long gone.
            if not (self._agent_is_online and composition.job_last_ran_at):
                return True
        elif not self._agent_is_online:
            self._retries.start_over(_SILENT)
            return False
        if (verdict := self._ask(HostAction.CLEAN, "clean up")) is None:
            return False
        self._note_faults(verdict, verdict.defective)
        if verdict.summary:
            self._retries.ask_host_again(f"the host cannot clean up: {verdict.summary}")
        return not verdict.summary

    def _ask(self, action: HostAction, to: str) -> Verdict | None:
        devices = () if self._fabric.simulated else self._node.devices
        if (verdict := tasks.ask(self._outbox, self._node, action, devices)) is None:
            self._retries.wait(f"waiting for the host to {to}")
        return verdict
