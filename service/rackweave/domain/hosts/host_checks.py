"""The messages by which a host's agent verifies, quiesces and cleans its devices.

An *identity* is what a host knows a device by wherever it appears: a GPU's UUID, a drive's
serial, a NIC's permanent address. Indexes and device files are not identities.
"""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from rackweave.domain.common.values import Input, Line, Size, View, whole
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.usage.readings import GpuUtilization

Sentences = Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=20)]


class HostDevice(Input):
    """A PCI device as the host's agent sees it."""

    identity: Line
    kind: DeviceKind | None = Field(description="Null for one that the agent does not recognise.")
    address: Line = Field(description="Its PCI address at this moment.")
    model: Line | None = None
    serial: Line | None = None
    memory_gib: Size | None = None
    capacity_gib: Size | None = None
    problems: Sentences = Field(
        default_factory=list, description="Why it does not work now, in words that follow its name."
    )
    faulty: bool = Field(default=False, description="The problems are its own, not the host's.")
    warnings: Sentences = Field(default_factory=list, description="Such as a slow link.")
    used_by_host: Line | None = Field(
        default=None, description="For a drive: what on the host uses it now, such as a mount."
    )
    numa_nodes: list[Annotated[int, whole(0, 65535)]] = Field(
        default_factory=list, max_length=64, description="For memory: where it is online."
    )


class HostAction(StrEnum):
    VERIFY = "verify"
    QUIESCE = "quiesce"
    CLEAN = "clean"


class ExpectedDevice(View):
    """A device that the fabric shows attached to the host."""

    id: str
    name: str
    kind: DeviceKind
    serial: str | None
    capacity_gib: float | None = None
    identities: list[str] = Field(
        description="What the host matched it to before. Several, for devices that arrived "
        "together and cannot be told apart."
    )
    leaving: bool = Field(
        description="For `quiesce`: it is about to be detached. For `clean`: it is built in, and "
        "the composition is giving it up."
    )
    arriving: bool = Field(
        default=False,
        description="For `verify`: the composition has not had it before, so its settings are to "
        "be reset.",
    )
    erase: bool = Field(default=False, description="For `clean`: this drive is to be erased.")


class HostTask(View):
    """A verify, quiesce or clean task for a host's agent. It is safe to repeat."""

    id: str
    action: HostAction
    devices: list[ExpectedDevice]
    baseline: list[str] | None = Field(
        description="The identities that the host had before any of these came, if that is known."
    )
    p2p: bool
    release: bool = Field(
        default=False,
        description="For `clean`: the composition is leaving the host, so its scratch files go.",
    )


class Finding(Input):
    """The result of a task for one expected device."""

    device_id: Line
    identities: list[Line] = Field(default_factory=list, max_length=4096)
    problems: Sentences = Field(default_factory=list, description="Any of these fails the task.")
    warnings: Sentences = Field(default_factory=list)
    faulty: bool = Field(
        default=False,
        description="The problems are the device's own and not the host's, so a spare would work.",
    )
    zeroed: bool = Field(
        default=False,
        description="For `quiesce`: it is memory, and the host has overwritten all of it.",
    )


class HostAnswer(Input):
    """The outcome of a task."""

    task_id: Line
    findings: list[Finding] = Field(max_length=4096)
    problems: Sentences = Field(
        default_factory=list, description="Those of no one device. Any of these fails the task."
    )
    p2p_works: bool | None = Field(
        default=None,
        description="For `verify`: whether the host found that its GPUs can use peer-to-peer.",
    )


class HostReport(Input):
    """A host's current devices, and the outcome of its last task, if any."""

    instance: Line = Field(description="New each time that the agent starts.")
    version: Line
    devices: list[HostDevice] = Field(max_length=4096)
    answer: HostAnswer | None = None
    in_use: bool | None = Field(
        default=None, description="Whether anything uses a watched device. Null is unknown."
    )
    gpus: Annotated[list[GpuUtilization], Field(max_length=4096)] | None = Field(
        default=None, description="Each GPU's utilization. Null if the report has no new readings."
    )
    cleans: bool = Field(default=False, description="The agent can carry out `clean`.")
    p2p_problem: Annotated[str, Field(max_length=1000)] | None = Field(
        default=None,
        description="Why peer-to-peer would not work on this host, whichever GPUs it were given.",
    )


class HostOrders(View):
    """The reply to a host's report: its next task, and the devices to watch for use."""

    task: HostTask | None
    watch: list[str] = Field(
        default_factory=list, description="The identities whose use the next report is to tell of."
    )
