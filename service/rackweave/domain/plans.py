"""What the planner chose and why, or what it found lacking."""

from pydantic import Field

from rackweave.domain.estimates import Estimate
from rackweave.domain.inventory import Device
from rackweave.domain.values import View


class PlannedNode(View):
    """A host, and the devices chosen for it."""

    host: str
    host_id: str | None = Field(description="Null once the composition has ended.")
    fabric: str
    p2p: bool = Field(description="Whether GPU peer-to-peer is part of this node.")
    devices: list[Device]


class Plan(View):
    """What a request would get at this moment. Nothing is held."""

    nodes: list[PlannedNode]
    reasons: list[str] = Field(description="Why these hosts and devices.")
    estimate: Estimate | None = Field(default=None, description="If the request asked for one.")


class Shortage(View):
    """Something that a request wanted more of than a fabric has free."""

    fabric: str
    what: str = Field(description="`host`, or the devices as the request described them.")
    wanted: int
    free: int
