"""Shapes, which describe the devices that a node should have, and placement requests."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from rackweave.domain.common.values import Flag, Input, Line, Name, Reference, Size, View, whole
from rackweave.domain.errors import FieldProblem
from rackweave.domain.inventory.inventory import DeviceKind

MOST_DEVICES_IN_A_LINE = 1024
MOST_NODES = 512
MOST_LINES_BY_KIND = 16


class Affinity(StrEnum):
    """How strictly a node's GPUs must share a chassis or a CPU socket."""

    REQUIRED = "required"
    PREFERRED = "preferred"
    ANY = "any"


class DeviceRequest(Input):
    """One line of a request: `count` devices of a `kind`, `total_gib` of memory, or a `device`."""

    kind: DeviceKind | None = None
    count: Annotated[int, whole(1, MOST_DEVICES_IN_A_LINE)] | None = Field(
        default=None, description="How many, for each node."
    )
    total_gib: Size | None = Field(
        default=None,
        description="For the kind `memory`, in place of `count`: each node gets units of pooled "
        "memory that add up to at least this much.",
    )
    model: Line | None = Field(
        default=None,
        description="The whole name, or words of it that only one model has, such as `a100`. "
        "Letter case is ignored.",
    )
    min_memory_gib: Size | None = None
    min_capacity_gib: Size | None = None
    labels: Annotated[dict[Name, Line], Field(max_length=16)] | None = Field(
        default=None, description="Each device must have all of these labels, with these values."
    )
    built_in: Flag | None = Field(
        default=None,
        description="True for the host's own devices only, false for pooled ones only. "
        "Default: either, the host's own first.",
    )
    device: Reference | None = Field(
        default=None, description="A device's name or id. Stands alone in its line."
    )

    @model_validator(mode="after")
    def _is_one_form_or_the_other(self) -> Self:
        given = {name for name, value in vars(self).items() if value is not None}
        if self.device is not None:
            for extra in sorted(given - {"device"}):
                raise FieldProblem("cannot be combined with an exact device", extra)
        elif self.total_gib is not None:
            if self.kind is not DeviceKind.MEMORY:
                raise FieldProblem("is only for the kind memory", "total_gib")
            if self.count is not None:
                raise FieldProblem("cannot be combined with total_gib", "count")
        else:
            for required in ("kind", "count"):
                if required not in given:
                    raise FieldProblem("required, unless the line names a device", required)
        return self


def _check_lines(lines: list[DeviceRequest]) -> list[DeviceRequest]:
    if sum(line.device is None for line in lines) > MOST_LINES_BY_KIND:
        raise ValueError(f"at most {MOST_LINES_BY_KIND} lines may ask by kind and count")
    if sum(line.total_gib is not None for line in lines) > 1:
        raise ValueError("only one line may have total_gib")
    return lines


DeviceRequests = Annotated[
    list[DeviceRequest],
    Field(min_length=1, max_length=256, description="What each node is to have."),
    AfterValidator(_check_lines),
]


class ShapeSpec(Input):
    """The fields of a request that describe each node."""

    devices: DeviceRequests
    p2p: Flag | None = Field(
        default=None,
        description="GPU peer-to-peer, which takes effect from two GPUs. "
        "Default: on where the fabric has it.",
    )
    mix_gpu_models: Flag = Field(
        default=False, description="Whether GPUs of no stated model may differ in model."
    )
    same_chassis: Affinity = Field(
        default=Affinity.ANY,
        description="Whether a node's GPUs are to be all in one chassis, or all built in. "
        "With `any` they still come from the fewest chassis, after the host's own.",
    )
    same_socket: Affinity = Field(
        default=Affinity.ANY, description="Whether a node's GPUs are to hang from one CPU socket."
    )


class ShapeUpdate(Input):
    """Changes to the fields of a `ShapeSpec`. Omitted fields are unchanged."""

    devices: DeviceRequests | None = None
    p2p: Flag | None = None
    mix_gpu_models: Flag | None = None
    same_chassis: Affinity | None = None
    same_socket: Affinity | None = None


class Shape(View):
    """The devices and options requested for each node. Exact devices appear by id."""

    devices: list[DeviceRequest]
    p2p: bool | None
    mix_gpu_models: bool
    same_chassis: Affinity = Affinity.ANY
    same_socket: Affinity = Affinity.ANY


class PlacementRequest(View):
    """The planner's input: a shape, a node count and constraints. Stored while it is queued."""

    shape: Shape
    node_count: int = 1
    host: str | None = None
    fabric: str | None = None
    among: list[str] | None = Field(default=None, description="The ids of the only hosts to try.")
    allow_power_cycle: bool = False
    project_id: str | None = Field(default=None, description="Whose kept drives it may name.")
    owner: str | None = Field(default=None, description="Set only if it names devices.")
    is_a_check: bool = Field(default=False, description="It may name GPUs that are out of service.")

    @property
    def named_devices(self) -> list[str]:
        return [line.device for line in self.shape.devices if line.device is not None]
