"""What the planner chose and why, or what it found lacking."""

from enum import StrEnum

from pydantic import Field

from rackweave.domain.common.values import View
from rackweave.domain.compositions.shapes import Affinity, DeviceRequest
from rackweave.domain.estimates import Estimate
from rackweave.domain.inventory.inventory import Device


class PlannedNode(View):
    """A host, and the devices chosen for it."""

    host: str
    host_id: str | None = Field(description="Null once the composition has ended.")
    fabric: str
    p2p: bool = Field(description="Whether GPU peer-to-peer is part of this node.")
    devices: list[Device]


class Uplink(View):
    """The link from a PCIe switch to the one above it."""

    switch: str
    parent: str
    gbytes_per_s: float | None = Field(description="One way. Null is unknown.")


class NodePaths(View):
    """The PCIe paths between a node's host and devices. Switches are identified by name."""

    host_id: str
    gpu_chassis: list[str] = Field(description="Those that its pooled GPUs are in, if known.")
    hub: str | None = Field(description="The switch at which its pooled GPUs meet.")
    links: list[Uplink] = Field(description="Every known link that joins the host and devices.")
    narrowest_link: Uplink | None = Field(description="Among `links` whose width is known.")


class NetworkSpan(View):
    """What is known of the network between the hosts."""

    networks: list[str]
    edge_switches: list[str]
    blocking_factor: float | None = Field(
        description="The worst that their traffic meets: 1 under one edge switch. Null is unknown."
    )


class Plan(View):
    """The hosts and devices that a request would get now. Nothing is reserved."""

    nodes: list[PlannedNode]
    reasons: list[str] = Field(description="Why these hosts and devices.")
    paths: list[NodePaths] = Field(description="For each of `nodes`, in the same order.")
    network: NetworkSpan | None = Field(description="Null for one node.")
    search_complete: bool = Field(
        description="False if the search reached a limit: the plan fits, but a better may exist."
    )
    estimate: Estimate | None = Field(default=None, description="If the request asked for one.")


class Constraint(StrEnum):
    """A placement rule that can make a request fail."""

    FREE_DEVICES = "free_devices"
    FREE_HOSTS = "free_hosts"
    HOST_LIMIT = "host_limit"
    REACH = "reach"
    GPU_MODEL = "gpu_model"
    SAME_CHASSIS = "same_chassis"
    SAME_SOCKET = "same_socket"
    P2P = "p2p"


class Shortage(View):
    """A resource of which a fabric has fewer free than the request needs."""

    fabric: str
    constraint: Constraint
    what: str = Field(description="`host`, or the devices as the request described them.")
    wanted: int
    free: int


class NearestRequest(View):
    """A request that fits: a body to plan or (with a name) compose, or to PATCH after a resize."""

    devices: list[DeviceRequest]
    p2p: bool | None = None
    mix_gpu_models: bool | None = None
    same_chassis: Affinity | None = None
    same_socket: Affinity | None = None
    node_count: int | None = None
    host: str | None = None
    fabric: str | None = None
    allow_power_cycle: bool | None = None


class Nearest(View):
    """The closest alternative to a refused request that would have fitted."""

    summary: str = Field(description="How it differs, for a person.")
    request: NearestRequest
