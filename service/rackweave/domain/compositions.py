"""What a user asks to have composed, and what they get."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from rackweave.domain.errors import FieldProblem
from rackweave.domain.estimates import Estimate, TrainingSpec
from rackweave.domain.inventory import Device, DeviceKind
from rackweave.domain.pages import Page
from rackweave.domain.states import CompositionState
from rackweave.domain.values import Flag, Input, Line, Name, Reference, Size, View, whole

MOST_DEVICES_IN_A_LINE = 1024
MOST_NODES = 512
_MOST_LINES_BY_KIND = 16


class DeviceRequest(Input):
    """One line of a request: `count` devices of a `kind`, or one exact `device`."""

    kind: DeviceKind | None = None
    count: Annotated[int, whole(1, MOST_DEVICES_IN_A_LINE)] | None = Field(
        default=None, description="How many, for each node."
    )
    model: Line | None = Field(default=None, description="The whole name, in any letter case.")
    min_memory_gib: Size | None = None
    min_capacity_gib: Size | None = None
    device: Reference | None = Field(
        default=None, description="A device's name or id. Stands alone in its line."
    )

    @model_validator(mode="after")
    def _is_one_form_or_the_other(self) -> Self:
        given = self.model_dump(exclude_none=True)
        if self.device is not None:
            for extra in sorted(given.keys() - {"device"}):
                raise FieldProblem("cannot be combined with an exact device", extra)
        else:
            for required in ("kind", "count"):
                if required not in given:
                    raise FieldProblem("required, unless the line names a device", required)
        return self


def _check_lines(lines: list[DeviceRequest]) -> list[DeviceRequest]:
    if sum(line.device is None for line in lines) > _MOST_LINES_BY_KIND:
        raise ValueError(f"at most {_MOST_LINES_BY_KIND} lines may ask by kind and count")
    return lines


DeviceRequests = Annotated[
    list[DeviceRequest],
    Field(min_length=1, max_length=256, description="What each node is to have."),
    AfterValidator(_check_lines),
]


class NodesSpec(Input):
    """What a composition and a dry run of it both ask for."""

    name: Name | None = None
    devices: DeviceRequests
    node_count: Annotated[int, whole(1, MOST_NODES)] = Field(
        default=1, description="How many nodes, all alike."
    )
    host: Reference | None = Field(default=None, description="Default: any free host.")
    fabric: Reference | None = Field(default=None, description="Default: any fabric.")
    p2p: Flag | None = Field(
        default=None,
        description="GPU peer-to-peer, which takes effect from two GPUs. "
        "Default: on where the fabric has it.",
    )
    mix_gpu_models: Flag = Field(
        default=False, description="Whether GPUs of no stated model may differ in model."
    )
    allow_power_cycle: Flag = Field(
        default=False,
        description="Whether a host that cannot hot-plug may be switched off for each change, "
        "the release included.",
    )
    auto_repair: Flag = Field(
        default=False, description="Whether a spare replaces a broken device with no request."
    )
    project: Reference | None = Field(
        default=None, description="Default: the token's project, or `default` for an admin."
    )

    @model_validator(mode="after")
    def _names_nothing_for_several_nodes(self) -> Self:
        if self.node_count > 1 and self.host is not None:
            raise FieldProblem("names one host, so node_count must be 1", "host")
        return self


class PlanSpec(NodesSpec):
    """A composition to try out."""

    estimate: TrainingSpec | None = Field(
        default=None, description="Training whose throughput to predict on the planned nodes."
    )


class CompositionSpec(NodesSpec):
    """A composition to make."""

    name: Name = Field(description="Unique among the project's live compositions.")


class CompositionUpdate(Input):
    """A new shape for a composition. A field left out stays as it is."""

    devices: DeviceRequests | None = None
    p2p: Flag | None = None
    mix_gpu_models: Flag | None = None
    allow_power_cycle: Flag | None = None
    auto_repair: Flag | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise FieldProblem("required, unless another field is given", "devices")
        return self


class AdoptionSpec(Input):
    """A machine that someone else composed, to be taken over as it is."""

    name: Name
    host: Reference
    fabric: Reference | None = Field(default=None, description="Settles an ambiguous `host`.")
    project: Reference | None = Field(default=None, description="Default: `default`.")


class Shape(View):
    """What was asked for each node. Exact devices appear by id."""

    devices: list[DeviceRequest]
    p2p: bool | None
    mix_gpu_models: bool


class PlannedNode(View):
    """A host, and the devices chosen for it."""

    host: str
    host_id: str | None = Field(description="Null once the composition has ended.")
    fabric: str
    p2p: bool = Field(description="Whether GPU peer-to-peer is part of this node.")
    devices: list[Device]


class Node(PlannedNode):
    """A host, and the devices that a composition holds for it."""

    verified: bool = Field(description="Whether the host itself has seen every device working.")
    warnings: list[str] = Field(description="Such as a slow link, or a drive that was not erased.")


class Plan(View):
    """What a request would get at this moment. Nothing is held."""

    nodes: list[PlannedNode]
    reasons: list[str] = Field(description="Why these hosts and devices.")
    estimate: Estimate | None = Field(default=None, description="If the request asked for one.")


class Composition(View):
    """One or more nodes, composed and released together."""

    id: str
    name: str
    project: str
    state: CompositionState
    reason: str | None = Field(description="Why it failed, is degraded, or is held up.")
    rolled_back: bool = Field(description="The latest change could not be made, and is undone.")
    request: Shape
    allow_power_cycle: bool
    auto_repair: bool
    node_count: int
    p2p: bool = Field(description="Whether GPU peer-to-peer is part of every node.")
    nodes: list[Node]
    created_by: str
    created_at: datetime
    updated_at: datetime
    ended_at: datetime | None

    @property
    def settled(self) -> bool:
        return self.state.settled


class Shortage(View):
    """Something that a request wanted more of than a fabric has free."""

    fabric: str
    what: str = Field(description="`host`, or the devices as the request described them.")
    wanted: int
    free: int


class CompositionPage(Page[Composition]):
    """A page of compositions."""
