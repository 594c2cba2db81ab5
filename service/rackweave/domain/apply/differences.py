"""The steps from what exists to what a rack file asks for."""

from enum import StrEnum
from typing import Any

from pydantic import Field

from rackweave.domain.common.values import View
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import AttachmentState, CompositionState


class StepAction(StrEnum):
    REGISTER_FABRIC = "register_fabric"
    CONFIGURE_FABRIC = "configure_fabric"
    CONFIGURE_HOST = "configure_host"
    CREATE_PROJECT = "create_project"
    UPDATE_PROJECT = "update_project"
    MAP_GROUP = "map_group"
    UNMAP_GROUP = "unmap_group"
    SET_PRICE = "set_price"
    ADD_ROUTE = "add_route"
    UPDATE_ROUTE = "update_route"
    REMOVE_ROUTE = "remove_route"
    CREATE_PROFILE = "create_profile"
    REPLACE_PROFILE = "replace_profile"
    UPDATE = "update"
    RENEW = "renew"
    WAIT = "wait"
    RELEASE = "release"
    RESIZE = "resize"
    COMPOSE = "compose"
    DETACH_VOLUME = "detach_volume"
    ATTACH_VOLUME = "attach_volume"


class FieldChange(View):
    """A changed field of a request. A value is null where the field is not set."""

    field: str
    before: Any
    after: Any


class DeviceMove(View):
    """A device that joins a composition, or leaves it."""

    id: str
    name: str
    kind: DeviceKind
    host: str


class Preview(View):
    """What a change to a composition would do. Nothing has been changed."""

    attached: list[DeviceMove] = Field(
        description="From what is free now. The change chooses again."
    )
    detached: list[DeviceMove]
    erased: list[DeviceMove] = Field(description="Drives whose data would be lost.")
    warnings: list[str]


class StepCall(View):
    """The API request that carries out a step."""

    method: str
    path: str
    query: dict[str, Any] = Field(default_factory=dict)
    body: dict[str, Any] | None = None


class RackStep(View):
    """One step in applying a rack file, and its effect once the earlier steps have finished."""

    action: StepAction
    name: str = Field(description="Of the thing that the step makes or changes.")
    summary: str = Field(description="What changes, in words.")
    changes: list[FieldChange] = Field(default_factory=list)
    recreates: bool = Field(
        default=False,
        description="Whether this step releases or composes a composition that is made again.",
    )
    attached: list[DeviceMove] = Field(
        default_factory=list, description="From what is free now. The call chooses again."
    )
    detached: list[DeviceMove] = Field(default_factory=list)
    erased: list[DeviceMove] = Field(default_factory=list, description="Drives whose data is lost.")
    warnings: list[str] = Field(default_factory=list)
    call: StepCall
    holds: list[str] | None = Field(
        default=None,
        description="The ids of the devices that the composition at `call.path` has now. "
        "If it has others when the step's turn comes, the step is out of date.",
    )
    until: list[CompositionState] = Field(
        default_factory=list,
        description="Wait for one of these states before going on. The step has failed if it "
        "settles in another, or is `rolled_back`. If empty, do not wait.",
    )
    until_attachment: list[AttachmentState] = Field(
        default_factory=list,
        description="Like `until`, for a call that answers with an attachment.",
    )


class RackDifference(View):
    """The steps that applying the file would take. Nothing has been changed or reserved."""

    project: str
    steps: list[RackStep] = Field(description="In order. Empty if all is as the file says.")
    unchanged: list[str] = Field(description="The file's compositions that need no step.")
    unlisted: list[str] = Field(description="Not in the file, and left alone without `prune`.")
    notes: list[str] = Field(description="On unchanged compositions that are not `ready`.")
