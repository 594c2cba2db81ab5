"""The calls that the reconciler makes to a driver, and how their outcomes are recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from rackweave.control.drives import contents, erasing
from rackweave.control.reconciler.retries import Retries
from rackweave.domain.hosts.host_checks import HostAnswer, HostTask
from rackweave.drivers.base import FabricDriver, HostChange
from rackweave.drivers.errors import ChangeRefused, DriverError, FabricBusy, StillWorking
from rackweave.settings import ServerSettings
from rackweave.store.outbox import Outbox
from rackweave.store.records.compositions import CompositionRecord, NodeRecord
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.records.reconciler import FabricState


@dataclass(frozen=True)
class Apply:
    """The step that changes one host's devices."""

    node_id: str
    generation: int
    """The composition's generation when the step was decided."""
    subject: str
    change: HostChange
    marked_used: Sequence[str]
    """The ids of the blank drives that were marked as used for this step."""
    task: HostTask | None
    answer: HostAnswer | None
    """The host's consent to the step. The node gets it back if the step is skipped."""

    def take(self, driver: FabricDriver[Any]) -> None:
        driver.apply(self.change)


@dataclass(frozen=True)
class Erase:
    ref: str
    began_at: datetime | None
    """When the erase began, which tells it from a later erase of the same drive."""
    subject: str

    def take(self, driver: FabricDriver[Any]) -> None:
        driver.erase(self.ref)


Step = Apply | Erase


@dataclass
class Outcomes:
    """What has become of the steps that the last pass decided on."""

    succeeded: list[Step] = field(default_factory=list)
    failed: list[tuple[Step, DriverError]] = field(default_factory=list)
    skipped: list[Step] = field(default_factory=list)

    @property
    def confirmed_changes(self) -> set[tuple[str, int]]:
        """The node id and the generation of each change that the driver has confirmed."""
        return {(s.node_id, s.generation) for s in self.succeeded if isinstance(s, Apply)}


def record(
    outbox: Outbox, state: FabricState, outcomes: Outcomes, settings: ServerSettings
) -> None:
    """Record the steps' outcomes. A successful `Apply` counts only once the fabric shows it."""
    nodes = {node.id: (composition, node) for composition, node in state.nodes()}
    for step in outcomes.succeeded:
        if isinstance(step, Erase) and (drive := _still_being_erased(state, step)):
            erasing.succeeded(outbox, drive)
    for step in outcomes.skipped:
        if isinstance(step, Apply) and step.node_id in nodes:
            _change_skipped(*nodes[step.node_id], step)
    for step, error in outcomes.failed:
        if isinstance(step, Apply) and step.node_id in nodes:
            _change_failed(Retries(outbox, *nodes[step.node_id], settings), step, error)
        elif isinstance(step, Erase) and (drive := _still_being_erased(state, step)):
            _erase_failed(outbox, drive, error, settings)


def _still_being_erased(state: FabricState, step: Erase) -> DeviceRecord | None:
    """The drive, or None if an admin ended this erase during the driver's call."""
    drive = state.devices.get(step.ref)
    return drive if drive and drive.erase_began_at == step.began_at else None


def _change_skipped(composition: CompositionRecord, node: NodeRecord, step: Apply) -> None:
    """Undo what deciding on the step did, so that the node keeps its turn."""
    contents.note_never_attached(d for d in node.devices if d.id in step.marked_used)
    if step.generation == composition.generation and not node.fabric_is_paused:
        node.task, node.answer = step.task, step.answer


def _change_failed(retries: Retries, step: Apply, error: DriverError) -> None:
    if step.generation != retries.composition.generation:
        return  # That change is no longer wanted, and the new one is already due.
    if isinstance(error, ChangeRefused):
        contents.note_never_attached(d for d in retries.node.devices if d.ref in step.change.attach)
        retries.refused(f"the fabric refused the change: {error}")
    else:
        retries.start_over(str(error))


def _erase_failed(
    outbox: Outbox, drive: DeviceRecord, error: DriverError, settings: ServerSettings
) -> None:
    if isinstance(error, ChangeRefused):
        erasing.give_up(outbox, drive, str(error))
    elif isinstance(error, StillWorking | FabricBusy) or erasing.count_failure(
        outbox, drive, str(error)
    ):
        erasing.postpone(outbox, drive, settings.retry_seconds)
