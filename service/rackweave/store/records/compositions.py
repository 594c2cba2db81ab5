"""Records of compositions, their nodes, and profiles."""

from bisect import insort
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

from rackweave.domain.common.ids import new_id
from rackweave.domain.compositions.shapes import PlacementRequest, Shape
from rackweave.domain.hosts.host_checks import HostAnswer, HostTask
from rackweave.domain.inventory.inventory import Capabilities
from rackweave.domain.states import CompositionState, Contents, NodePhase, WaitsFor, move
from rackweave.store.records.base import Record
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.records.volumes import AttachmentRecord, MountRecord


@dataclass(kw_only=True, eq=False)
class ProfileRecord(Record):
    id: str
    name: str
    description: str | None
    shape: Shape
    created_by: str
    created_at: datetime


@dataclass(kw_only=True, eq=False)
class NodeRecord(Record):
    """One host of a composition, with the devices that are claimed for it."""

    id: str
    composition_id: str
    host_id: str | None
    """`host_id` and `fabric_id` are cleared when the composition ends. The names are kept."""
    fabric_id: str | None
    host_name: str
    fabric_name: str
    p2p: bool = False
    adopted: bool = False
    machine: str | None = None
    """The fabric's name for the machine that was adopted."""

    # The reconciler's progress.
    phase: NodePhase = NodePhase.SETTLED
    due_at: datetime | None = None
    """When the reconciler should next work on the node. None exactly when it is `settled`."""
    attempts: int = 0
    holdup: str | None = None
    """What the node is waiting for, as shown to the user."""
    last_failure: str | None = None
    """The last failure that was recorded as an event, so that each retry does not repeat it."""
    verify_only: bool = False
    """Whether to leave the fabric as it is, even where it differs from the claims."""

    # The task for the host's agent, and what the agent has reported.
    task: HostTask | None = None
    answer: HostAnswer | None = None
    baseline: Sequence[str] | None = None
    """The identities of the devices that the host had before the first attach."""
    verified: bool = False
    p2p_checked: bool = False
    warnings: Sequence[str] = ()
    quiet_since: datetime | None = None
    """The agent saw no process use the devices from this time until `quiet_at`."""
    quiet_at: datetime | None = None

    # Loaded from other tables. A node that has ended has none of these.
    loaded_host: HostRecord | None = None
    capabilities: Capabilities = field(default_factory=Capabilities)
    """The capabilities of the node's fabric."""
    fabric_is_paused: bool = False
    devices: list[DeviceRecord] = field(default_factory=list)
    freed: list[DeviceRecord] = field(default_factory=list)
    """Devices whose claims were dropped since the node was loaded. They are saved with it."""
    mounts: Sequence[MountRecord] = ()
    stopping_job: str | None = None
    """The title of a job that has been told to stop, but may still be using the devices."""

    @property
    def host(self) -> HostRecord:
        assert self.loaded_host is not None, "a node that has ended has no host"
        return self.loaded_host

    def enter(self, phase: NodePhase, now: datetime) -> None:
        self.phase = move(self.phase, phase)
        self.due_at = None if phase is NodePhase.SETTLED else now

    def make_due(self, now: datetime) -> None:
        """If the node is waiting, make it due now."""
        if self.due_at is not None:
            self.due_at = min(self.due_at, now)

    def claim(self, device: DeviceRecord, composition: "CompositionSummary") -> None:
        device.node_id, device.claimed_for_host_id = self.id, self.host_id
        device.composition, device.composition_id = composition.name, composition.id
        device.project_id = composition.project_id
        device.wanted, device.was_blank = True, device.contents is Contents.BLANK
        insort(self.devices, device, key=attrgetter("id"))

    def free(self, device: DeviceRecord) -> None:
        device.node_id = device.claimed_for_host_id = None
        device.composition = device.composition_id = device.project_id = None
        device.wanted = device.committed = False
        self.devices.remove(device)
        self.freed.append(device)


@dataclass(kw_only=True, eq=False)
class CompositionSummary(Record):
    """A composition's own row, without its nodes."""

    id: str
    name: str
    project_id: str
    state: CompositionState = CompositionState.QUEUED
    reason: str | None = None
    profile: str | None = None
    """The name of the profile that the shape was copied from. Later edits to it do not apply."""
    allow_power_cycle: bool = False
    auto_repair: bool = False
    serves_volumes: bool = False
    """Whether the server owns the composition, to hold a storage array's host and drives."""
    managed_by: str | None = None
    """The program that resizes and releases it, in that program's own words."""
    owner_id: str | None
    """The account that requested the composition, or that it has been handed over to."""
    owner: str | None
    """That account's name if it is a person. Otherwise None, and it is the whole project's."""
    created_by: str
    created_at: datetime
    updated_at: datetime
    ended_at: datetime | None = None

    # The change that is under way, or the last one.
    shape: Shape
    committed_shape: Shape | None = None
    """The last shape that was reached. A rollback returns to it."""
    tentative: bool = True
    """Whether `shape` is not reached yet, and so may still be rolled back."""
    lost_only_p2p: bool = False
    """While it is degraded: whether peer-to-peer being off is its only fault."""
    rolled_back: bool = False
    ignore_agent: bool = False
    generation: int = 0
    """Goes up with each change, so that a late result from an earlier change is ignored."""
    progressed_at: datetime
    """When the change began, or last moved a node forward. Its time-out counts from here."""

    # Its place in the queue.
    priority: int = 0
    placement_request: PlacementRequest | None = None
    """Set only if it had to wait, and only until it is first ready."""
    demand: Sequence[tuple[str, str, int]] | None = None
    """The devices that it will count against its project's quotas, as (kind, model, count)."""
    waits_for: WaitsFor | None = None
    expected_start: datetime | None = None
    could_start_at: datetime | None = None
    """When the request could first have started, but waited for a placement in fewer chassis."""

    starts_at: datetime | None = None
    """The start of a reservation. It has a `placement_request` and a `demand` too."""

    # Automatic release, when the lease or the idle time runs out.
    lease_seconds: int | None = None
    expires_at: datetime | None = None
    idle_seconds: int | None = None
    notices: Mapping[str, Mapping[str, str]] | None = None
    """The warnings that it will be released, by cause: `lease` or `idle`."""
    reminded_of: datetime | None = None
    """The end of a long lease that its owner has been told of, a day ahead."""
    review_at: datetime | None = None
    """When the next warning, or the automatic release, may be due."""

    # Logins.
    shared_with: Sequence[str] | None = None
    """The names of the people who may log in besides its owner, while they are in its project."""
    scratch: bool = False
    """Whether each node is to mount a pooled drive for them."""

    # Read from its project.
    project: str
    drive_grace_seconds: int
    idle_limit_seconds: int | None

    @property
    def effective_idle_seconds(self) -> int | None:
        """The shorter of its own idle time and its project's limit."""
        return min(filter(None, (self.idle_seconds, self.idle_limit_seconds)), default=None)

    @property
    def ended_with_its_lease(self) -> bool:
        """Whether the composition has ended, and its lease had run out by then."""
        ended, expires = self.ended_at, self.expires_at
        return ended is not None and expires is not None and expires <= ended

    @property
    def reserved_period(self) -> tuple[float, float]:
        """A reservation's start and end, in seconds since 1970."""
        assert self.starts_at is not None, "only a reservation has a period"
        assert self.expires_at is not None, "and it always has an end"
        return self.starts_at.timestamp(), self.expires_at.timestamp()

    @property
    def wants_repair(self) -> bool:
        """Peer-to-peer is restored unasked if nothing else is wrong, since no device moves."""
        if self.state is not CompositionState.DEGRADED or self.rolled_back:
            return False
        return self.auto_repair or self.lost_only_p2p


@dataclass(kw_only=True, eq=False)
class CompositionRecord(CompositionSummary):
    """A composition with its nodes, their hosts and their devices. These are saved together."""

    nodes: list[NodeRecord] = field(default_factory=list)

    # Volume and job data that the composition's rules need. This is not saved with it.
    attachments: Sequence[AttachmentRecord] = ()
    """All of the composition's attachments, including those that have ended."""
    has_jobs: bool = False
    """Whether a job was ever submitted to it."""
    job_last_ran_at: datetime | None = None

    @property
    def devices(self) -> list[DeviceRecord]:
        return [device for node in self.nodes for device in node.devices]

    @property
    def is_new(self) -> bool:
        """Whether it is still being composed for the first time."""
        return self.tentative and self.committed_shape is None

    @property
    def paused_fabric(self) -> str | None:
        """The name of a paused fabric on which it has a node."""
        return next((node.fabric_name for node in self.nodes if node.fabric_is_paused), None)

    def capabilities_for(self, node: NodeRecord, is_release: bool) -> Capabilities:
        """The capabilities with which the node's devices are moved.

        A release that has no other way may use one that failed a trial. Otherwise a trial on spare
        parts could leave every running composition unable to end.
        """
        can = node.capabilities
        has_a_way = node.host.can_hot_plug(can) or (self.allow_power_cycle and can.power)
        return can.declared if is_release and not has_a_way else can

    def add_node(self, host: HostRecord, fabric: FabricRecord) -> NodeRecord:
        node = NodeRecord(
            id=new_id("nod"),
            composition_id=self.id,
            host_id=host.id,
            host_name=host.name,
            fabric_id=fabric.id,
            fabric_name=fabric.name,
            loaded_host=host,
            capabilities=fabric.capabilities,
            fabric_is_paused=fabric.paused,
        )
        self.nodes.append(node)
        return node
