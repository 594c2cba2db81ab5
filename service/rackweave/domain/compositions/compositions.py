"""What a user asks to have composed, and what they get."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from rackweave.domain.common.durations import Seconds, SecondsOrZero
from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Flag, Input, Line, Name, Owner, Reference, View, whole
from rackweave.domain.compositions.plans import PlannedNode
from rackweave.domain.compositions.shapes import (
    MOST_NODES,
    DeviceRequests,
    Shape,
    ShapeSpec,
    ShapeUpdate,
)
from rackweave.domain.errors import FieldProblem
from rackweave.domain.estimates import TrainingSpec
from rackweave.domain.identity.projects import Priority
from rackweave.domain.reservations.moments import Moment
from rackweave.domain.states import CompositionState
from rackweave.domain.volumes.volumes import Attachment, VolumeRequest


class NodesSpec(ShapeSpec):
    """The fields that are common to a composition request and its dry run."""

    name: Name | None = None
    profile: Reference | None = Field(
        default=None, description="Gives `devices` and what goes with them, unless given here."
    )
    devices: DeviceRequests = Field(default_factory=list)
    node_count: Annotated[int, whole(1, MOST_NODES)] = Field(
        default=1, description="How many nodes, all alike."
    )
    host: Reference | None = Field(default=None, description="Default: any free host.")
    fabric: Reference | None = Field(default=None, description="Default: any fabric.")
    allow_power_cycle: Flag = Field(
        default=False,
        description="Whether a host that cannot hot-plug may be switched off for each change, "
        "the release included.",
    )
    auto_repair: Flag = Field(
        default=False, description="Whether a spare replaces a broken device with no request."
    )
    project: Reference | None = Field(
        default=None, description="Default: the caller's only project, or `default` for an admin."
    )
    lease_seconds: SecondsOrZero | None = Field(
        default=None,
        description="Release it so long after its devices are claimed, unless it is renewed; "
        "0 for never. Default: the project's longest lease, or else never.",
    )
    starts_at: Moment | None = Field(
        default=None,
        description="Reserve it from this time, for `lease_seconds`. It is `reserved` until then, "
        "or is refused if it cannot be kept.",
    )
    idle_seconds: Seconds | None = Field(
        default=None,
        description="Release it once nothing has used it for so long. The project's idle limit is "
        "the default, and the most.",
    )
    queue: Flag = Field(
        default=False, description="Wait, holding nothing, if it fits only later. Not on a dry run."
    )
    priority: Priority | None = Field(
        default=None, description="The higher goes first in the queue. Default: 0."
    )
    volumes: Annotated[list[VolumeRequest], Field(max_length=32)] | None = Field(
        default=None, description="To mount on every node before it is ready."
    )

    @model_validator(mode="after")
    def _is_complete_and_consistent(self) -> Self:
        if not self.devices and self.profile is None:
            raise FieldProblem("required, unless a profile is named", "devices")
        if self.node_count > 1 and self.host is not None:
            raise FieldProblem("names one host, so node_count must be 1", "host")
        if self.starts_at and self.queue:
            raise FieldProblem("cannot be combined with starts_at", "queue")
        return self


class PlanSpec(NodesSpec):
    """A composition to plan as a dry run, without claiming anything."""

    estimate: TrainingSpec | None = Field(
        default=None, description="Training whose throughput to predict on the planned nodes."
    )


class CompositionSpec(NodesSpec):
    """A composition to create."""

    name: Name = Field(description="Unique among the project's live compositions.")
    managed_by: Line | None = Field(
        default=None,
        description="The program that resizes and releases it, such as a Kubernetes cluster's "
        "controller. People are shown this text, and the program finds its compositions by it.",
    )


class CompositionUpdate(ShapeUpdate):
    """Changes to a composition's shape or settings. Omitted fields are unchanged."""

    profile: Reference | None = Field(
        default=None, description="Start from this profile's shape, not from the present one."
    )
    allow_power_cycle: Flag | None = None
    auto_repair: Flag | None = None
    idle_seconds: SecondsOrZero | None = Field(default=None, description="0 for never.")
    priority: Priority | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise FieldProblem("required, unless another field is given", "devices")
        return self


class Renewal(Input):
    """A request to give a lease a new end time, or none."""

    lease_seconds: SecondsOrZero | None = Field(
        default=None, description="From now, and not 0. Default: as long as the last time."
    )
    endless: Flag = Field(default=False, description="Take the lease away, so that it never ends.")

    @model_validator(mode="after")
    def _has_one_meaning(self) -> Self:
        if self.lease_seconds == 0:
            message = "0 could mean now or never; release it, or ask for an endless lease"
            raise FieldProblem(message, "lease_seconds")
        if self.endless and self.lease_seconds:
            raise FieldProblem("cannot be combined with lease_seconds", "endless")
        return self


class AdoptionSpec(Input):
    """A machine that someone else composed, to be taken over as it is."""

    name: Name
    host: Reference
    fabric: Reference | None = Field(default=None, description="Settles an ambiguous `host`.")
    project: Reference | None = Field(default=None, description="Default: `default`.")


class NodeMemory(View):
    """A node's pooled memory, as far as its host has it online."""

    total_gib: float
    numa_nodes: list[int] = Field(description="As `numactl --membind` takes them.")


class Node(PlannedNode):
    """A host, and the devices that a composition holds for it."""

    verified: bool = Field(description="Whether the host itself has seen every device working.")
    p2p_checked: bool = Field(
        default=False,
        description="Whether the host found that its GPUs can use peer-to-peer. Benchmarks use it "
        "only then.",
    )
    warnings: list[str] = Field(description="Such as a slow link, or a drive that was not erased.")
    memory: NodeMemory | None = Field(
        default=None, description="Null unless the host's agent reports pooled memory online."
    )
    address: str | None = Field(
        default=None,
        description="Where people log in over SSH. The composition's `/logins` has the rest.",
    )
    no_address_reason: str | None = Field(default=None, description="Why nobody can log in.")


class Composition(View):
    """One or more nodes, composed and released together."""

    id: str
    name: str
    project: str
    state: CompositionState
    reason: str | None = Field(
        description="Why it failed, is degraded, waits, or was released unasked. While it is "
        "`reserved`: why it is at risk."
    )
    rolled_back: bool = Field(description="The latest change could not be made, and is undone.")
    request: Shape
    allow_power_cycle: bool
    auto_repair: bool
    profile: str | None = Field(default=None, description="The one that `request` began from.")
    priority: int = 0
    queue_position: int | None = Field(default=None, description="While `queued`; 1 is next.")
    expected_start: datetime | None = Field(
        default=None,
        description="While `queued`: its turn, if the leases in its way run to their ends. "
        "Null if one has no end, or the turn is far down the queue.",
    )
    starts_at: datetime | None = Field(default=None, description="The start of a reservation.")
    lease_seconds: int | None = None
    expires_at: datetime | None = Field(default=None, description="When its lease ends.")
    idle_seconds: int | None = Field(
        default=None, description="Its own idle time, or its project's limit if that is shorter."
    )
    idle_limit_seconds: int | None = Field(default=None, description="Its project's idle limit.")
    node_count: int
    p2p: bool = Field(description="Whether GPU peer-to-peer is part of every node.")
    nodes: list[Node] = Field(description="None while it is `queued` or `reserved`.")
    volumes: list[Attachment] = Field(default_factory=list)
    owner: Owner = None
    shared_with: list[str] = Field(
        default_factory=list, description="The people who may log in besides its owner."
    )
    managed_by: str | None = Field(
        default=None, description="The program that resizes and releases it, if one does."
    )
    created_by: str
    created_at: datetime
    updated_at: datetime
    ended_at: datetime | None

    @property
    def settled(self) -> bool:
        return self.state.settled


class FormerDrive(View):
    """A drive that a composition gave up, and what has become of the data on it."""

    id: str
    name: str
    erased_at: datetime | None = Field(description="Null if no erase has been recorded since.")
    kept_until: datetime | None = Field(description="Set while it is kept for the project.")


class FormerDrives(View):
    """The drives that a composition gave up, in a resize or at its end."""

    composition_id: str
    drives: list[FormerDrive]


class CompositionPage(Page[Composition]):
    """A page of compositions."""
