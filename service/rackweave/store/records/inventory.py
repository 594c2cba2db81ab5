"""Records of fabrics, switches, hosts and devices.

A `ref` is the driver's own name for a host or a device. A field named `stated_...` is set by an
admin, and overrides what the fabric reports.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from rackweave.domain.checks.checks import CheckHistory, LastCheck, PendingCheck, Verdict
from rackweave.domain.hosts.agents import DataRoots
from rackweave.domain.inventory.inventory import (
    Capabilities,
    DeviceKind,
    HostLinks,
    HostRole,
    SkippedResource,
)
from rackweave.domain.logins.login_orders import LoginMode, LoginReport
from rackweave.domain.states import BROKEN, Contents, DeviceState, Health, HostState
from rackweave.domain.usage.readings import HostReadings
from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class FabricRecord(Record):
    id: str
    name: str
    driver: str
    config: Mapping[str, Any]
    capabilities: Capabilities
    """What its driver declares, less what has failed a trial."""
    trial_results: Mapping[str, str] | None = None
    """For each capability that has been tried, whether it `passed` or `failed` the last time."""
    address: str | None
    """The fabric manager's address. It is unique, so that one manager is not registered twice."""
    observe_seconds: int
    burn_in_seconds: int = 0
    check_interval_seconds: int = 0
    observe_at: datetime | None = None
    """When to observe it next, to find changes that others have made."""
    revision: int = 0
    """Goes up with each request for a discovery. An observation begun earlier is then discarded."""
    discovery_pending: bool = False
    observed_at: datetime
    observation_digest: str | None = None
    """Identifies the observation that the stored hosts and devices agree with."""
    error: str | None = None
    skipped: list[SkippedResource] | None = None
    skipped_count: int = 0
    paused: bool = False
    restored_from: datetime | None = None
    """The time of the backup that the fabric was restored from. Resuming it clears this."""
    calendar_version: int = 0
    """Becomes the highest of all fabrics whenever it gets a reservation or a maintenance window."""
    created_at: datetime

    def schedule_observation(self, now: datetime) -> None:
        every = self.observe_seconds
        self.observe_at = now + timedelta(seconds=every) if every else None


@dataclass(kw_only=True, eq=False)
class SwitchRecord(Record):
    id: str
    fabric_id: str
    name: str
    parent: str | None = None
    uplink_gbytes_per_s: float | None = None


@dataclass(kw_only=True, eq=False)
class HostRecord(Record):
    id: str
    fabric_id: str
    ref: str

    # What the fabric reports.
    name: str
    switch: str | None = None
    max_devices: int | None = None
    present: bool = True
    is_foreign: bool = False
    has_devices: bool = False
    """Whether any pooled device is attached to it, by us or by someone else."""
    p2p: bool = False
    machine: str | None = None
    links: Mapping[str, Any] | None = None
    role: HostRole | None = None

    # What an admin has set.
    hot_plug: bool = True
    agentless: bool = False
    device_limit: int | None = None
    stated_links: Mapping[str, Any] | None = None
    stated_role: HostRole | None = None
    in_service: bool = True
    note: str | None = None

    trial_id: str | None = None
    """The trial that it is set aside for."""

    # From its agent's storage reports.
    portals: Sequence[Mapping[str, Any]] | None = None
    """Where the host can serve volumes. None until its agent has asked for storage orders."""
    leftover_mounts: Sequence[str] | None = None
    """Why the host cannot unmount the volumes that it was fenced from."""
    storage_report: str | None = None
    """A digest of the last storage report, so that an identical report needs no write."""
    storage_found: Mapping[str, Sequence[str]] | None = None
    """The ids of the volumes and mounts on the host. Kept only while its fabric is paused."""

    # Read from other tables, and not saved with the host.
    fabric: str = ""
    state: HostState = HostState.FREE
    has_uncleaned_drive: bool = False
    composition: str | None = None
    composition_id: str | None = None
    project_id: str | None = None
    serves_volumes: bool | None = None
    managed_by: str | None = None
    agent_version: str | None = None
    agent_instance: str | None = None
    agent_data_roots: Sequence[str] | None = None
    agent_project_data_roots: Mapping[str, Sequence[str]] | None = None
    agent_inventory: Sequence[Mapping[str, Any]] | None = None
    """The devices that the agent sees. None if there is no agent that checks devices."""
    agent_cleans: bool | None = None
    agent_allows_jobs: bool | None = None
    agent_runs_images: bool | None = None
    agent_p2p_problem: str | None = None
    agent_gpu_readings: HostReadings | None = None
    agent_logins: LoginReport | None = None
    """None if the host takes no logins, and has nothing left from when it did."""
    agent_seen_at: datetime | None = None
    agent_expires_at: datetime | None = None

    @property
    def data_roots(self) -> DataRoots | None:
        """The folders that jobs may read. None until the agent reports them by asking for work."""
        if self.agent_data_roots is None:
            return None
        return DataRoots.reported(self.agent_data_roots, self.agent_project_data_roots)

    def agent_is_online(self, now: datetime) -> bool:
        return self.agent_expires_at is not None and self.agent_expires_at > now

    def can_hot_plug(self, fabric: Capabilities) -> bool:
        return self.hot_plug and fabric.hot_plug

    @property
    def effective_device_limit(self) -> int | None:
        """The lower of the fabric's limit and the admin's."""
        return min(filter(None, (self.max_devices, self.device_limit)), default=None)

    @property
    def effective_links(self) -> HostLinks:
        return HostLinks.model_validate({**(self.links or {}), **(self.stated_links or {})})

    @property
    def effective_role(self) -> HostRole:
        return self.stated_role or self.role or HostRole.COMPUTE

    @property
    def trouble(self) -> str | None:
        """Why a composition can no longer use this host."""
        if not self.present:
            return f"{self.name} is missing from the fabric"
        return f"{self.name} was taken by someone else" if self.is_foreign else None

    @property
    def lack_of_agent(self) -> str | None:
        """The reason to refuse device moves, if the host needs an agent and has none."""
        if self.agentless or self.agent_inventory is not None:
            return None
        return (
            f"{self.name} has no agent; start one there, or an admin may run "
            f"`rackweave host configure {self.name} --agentless`"
        )

    @property
    def lack_of_logins(self) -> str | None:
        """Why nobody can log in to this host, if that is so."""
        report = self.agent_logins
        if report is None or report.mode is LoginMode.OFF:
            return f"logins are off on {self.name}; its admin can give its agent --allow-logins"
        return None if report.ssh else f"{self.name} is not set up for logins: {report.ssh_problem}"


@dataclass(kw_only=True, eq=False)
class DeviceRecord(Record):
    """A device, together with the claim that a node has on it, if any."""

    id: str
    fabric_id: str
    ref: str
    state: DeviceState = DeviceState.UNAVAILABLE
    """Derived from the other fields on each save. It is stored so that it can be indexed."""

    # What the fabric reports. For a built-in device with a `host_identity`, the agent reports it.
    name: str
    kind: DeviceKind
    model: str
    serial: str | None = None
    memory_gib: float | None = None
    capacity_gib: float | None = None
    link_generation: int | None = None
    link_lanes: int | None = None
    socket: int | None = None
    switch: str | None = None
    health: Health = Health.OK
    attached_host_id: str | None = None
    is_foreign: bool = False
    reachable_from: Sequence[str] | None = None
    """The ids of the only hosts that it can be attached to. None means any host."""
    built_in: bool = False
    host_identity: str | None = None
    stores_data: bool = False
    """Whether it is a drive, contains drives, or is pooled memory."""

    # What an admin has set.
    stated_socket: int | None = None
    in_service: bool = True
    note: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    erasable: bool = False
    """Whether an admin has allowed this built-in drive to be erased and given out."""

    # What is on a drive. `control/drives/` changes these.
    contents: Contents | None = None
    hold_reason: str | None = None
    kept_project_id: str | None = None
    """The project whose data is kept on the drive after a lease ends, until it claims it again."""
    kept_owner: str | None = None
    """The person whose data that is. It has a meaning only while `kept_project_id` is set."""
    kept_until: datetime | None = None
    """The end of the grace period, which begins when no composition has the drive."""
    erase_warning_at: datetime | None = None
    """When to warn that the grace period is ending. None once that has been done."""
    erase_began_at: datetime | None = None
    erase_due_at: datetime | None = None
    """When next to ask the driver to erase the drive. None if the host's agent erases it."""
    erase_failures: int = 0
    zeroed: bool = False
    """Whether this is memory that its host zeroed when it let go, and has not had again since."""

    # Checks of a GPU. `control/checks/` changes these.
    last_check: LastCheck | None = None
    check_history: CheckHistory | None = None
    pending_check: PendingCheck | None = None
    server_checked_at: datetime | None = None
    suspected_by: str | None = None
    """The id of the project whose check took it out of service, until the server has tested it."""

    trial_id: str | None = None
    """The trial that it is set aside for, which attaches it without a claim."""

    # The claim. `NodeRecord.claim` and `NodeRecord.free` make it and drop it.
    node_id: str | None = None
    wanted: bool = False
    """Whether the device is part of the composition's `shape`."""
    committed: bool = False
    """Whether the device is part of the composition's `committed_shape`."""
    was_blank: bool = False
    """Whether the drive was blank when it was claimed."""
    identities: Sequence[str] | None = None
    """The device's identity on its host. Several, if the host cannot tell it from others."""
    fault: str | None = None
    """Why the device cannot be used, although the fabric shows nothing wrong."""
    is_defective: bool = False
    """Whether the `fault` lies with the device itself, and not with its host."""

    # Read from other tables, and not saved with the device.
    fabric: str = ""
    host: str | None = None
    """The name of the host that it is attached to."""
    claimed_for_host_id: str | None = None
    composition: str | None = None
    composition_id: str | None = None
    project_id: str | None = None
    kept_for: str | None = None
    is_in_a_busy_host: bool = False

    @property
    def shown_state(self) -> DeviceState:
        """The state in the API.

        An unclaimed built-in device stays `free` while its host is composed, so that the host's
        composition can grow into it. Nobody else can have it, so it is shown as `unavailable`.
        """
        is_out_of_reach = self.state is DeviceState.FREE and self.is_in_a_busy_host
        return DeviceState.UNAVAILABLE if is_out_of_reach else self.state

    @property
    def known_identity(self) -> str | None:
        """The device's identity on its host, from the agent or from a `host_identity` label."""
        return self.host_identity or self.labels.get("host_identity")

    @property
    def effective_socket(self) -> int | None:
        return self.socket if self.stated_socket is None else self.stated_socket

    @property
    def is_in_place(self) -> bool:
        """Whether a claimed device is attached to the host that it is claimed for."""
        return self.attached_host_id == self.claimed_for_host_id and not self.is_foreign

    @property
    def is_leaving(self) -> bool:
        """Whether a claimed device is needed neither by the new shape nor for a rollback."""
        return not (self.wanted or self.committed)

    @property
    def is_taken(self) -> bool:
        """Whether someone other than Rackweave has it."""
        attached_elsewhere = self.attached_host_id not in (None, self.claimed_for_host_id)
        return self.is_foreign or (attached_elsewhere and not (self.built_in or self.trial_id))

    @property
    def can_be_kept(self) -> bool:
        """Whether its data outlasts a lease. A host moves all data off memory that it gives up."""
        return self.stores_data and self.kind is not DeviceKind.MEMORY

    @property
    def is_to_be_erased(self) -> bool:
        """Whether a claimed drive is leaving with data that is not kept for its project."""
        return self.is_leaving and self.contents is Contents.USED and not self.kept_project_id

    @property
    def erase_has_just_ended(self) -> bool:
        """Whether the erase has ended, or was given up, since the record was loaded."""
        return self.erase_began_at is None and self.has_changed("erase_began_at")

    @property
    def trouble(self) -> str | None:
        """Why a claimed device cannot be used, worded to follow its name: "has failed"."""
        return self.trouble_on_fabric or self.fault

    @property
    def trouble_on_fabric(self) -> str | None:
        if self.health is Health.MISSING:
            return "is missing from the fabric"
        if self.is_taken:
            return "was taken by someone else" + (f", for {self.host}" if self.host else "")
        return "has failed" if self.health is Health.FAILED else None

    @property
    def can_be_checked(self) -> bool:
        """Whether the server could compose it for a check. It need not be in service."""
        is_unused = self.node_id is None and not self.is_taken and self.health not in BROKEN
        return is_unused and not self.trial_id and self.contents in (None, Contents.BLANK)

    @property
    def is_out_for_a_failed_check(self) -> bool:
        is_faulty = self.last_check is not None and self.last_check.verdict is Verdict.FAULTY
        return is_faulty and not self.in_service

    def hold_after_deletion(self, erasable: bool) -> None:
        """Hold a drive that is found again after it was deleted, whatever its fabric says of it.

        A built-in drive that was given out may hold a project's data, so it stays `erasable`,
        which keeps its host from being given out.
        """
        self.contents, self.erasable = Contents.UNKNOWN, erasable and self.built_in
        self.hold_reason = "it was deleted while it was missing, and has come back"

    def derive_state(self) -> DeviceState:
        if self.erase_began_at is not None:
            return DeviceState.CLEANING
        if self.node_id is not None:
            if self.is_in_place:
                return DeviceState.ATTACHED
            return DeviceState.CLEANING if self.is_to_be_erased else DeviceState.CLAIMED
        if self.is_taken:
            return DeviceState.FOREIGN
        if self.health in BROKEN:
            return DeviceState.UNAVAILABLE
        if self.kept_project_id is not None:
            return DeviceState.KEPT
        is_the_hosts_own = self.built_in and self.contents is not None and not self.erasable
        if not self.in_service or is_the_hosts_own:
            return DeviceState.UNAVAILABLE
        if self.contents not in (None, Contents.BLANK):
            return DeviceState.HELD
        return DeviceState.UNAVAILABLE if self.trial_id else DeviceState.FREE
