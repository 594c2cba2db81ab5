"""Checking that a benchmark can read the volume or the folders that it names."""

from collections.abc import Sequence
from typing import NamedTuple

from rackweave import store
from rackweave.domain.benchmarks.results import VolumeUsed
from rackweave.domain.benchmarks.workloads import DataSource
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.hosts.agents import DataRoots
from rackweave.domain.states import AttachmentState, VolumeState
from rackweave.domain.volumes.storage_orders import VolumeFormat
from rackweave.domain.volumes.volumes import Access
from rackweave.store.records.benchmarks import BenchmarkRecord
from rackweave.store.records.compositions import CompositionRecord, NodeRecord
from rackweave.store.records.volumes import AttachmentRecord, VolumeRecord
from rackweave.store.transaction import Tx

FIELD = "data.volume"


class Wait(NamedTuple):
    """Says that a benchmark's volume cannot be read yet, but is worth waiting for."""

    why: str


def _refusal(message: str) -> Refusal:
    return Refusal.of_field(FIELD, message, Code.WRONG_STATE)


def require_files(volume: VolumeRecord) -> None:
    if volume.format is not VolumeFormat.EXT4:
        raise _refusal(f"volume {volume.name} is {volume.format}; a job needs an ext4 one")
    if volume.array_id is None or volume.state in (VolumeState.UNAVAILABLE, VolumeState.DELETING):
        raise _refusal(f"volume {volume.name} is {volume.state}")


def stand_in(volume: VolumeRecord) -> str | None:
    """The folder that is read in place of a simulated volume. Refuses if it was never filled."""
    if not volume.simulated:
        return None
    if volume.last_fill is None:
        raise _refusal(
            f"volume {volume.name} is simulated and holds nothing; fill it from a folder, "
            "which jobs then read in its place"
        )
    return volume.last_fill.source


def outside_roots(
    data: DataSource, stand_in: str | None, project: str, host: str, roots: DataRoots
) -> Refusal | None:
    """The refusal to give if some of the data is not under the project's data roots on a host."""
    if stand_in is not None and not roots.allow(project, stand_in):
        what = f"volume {data.volume} is simulated, and {stand_in}, which stands in for it,"
        return Refusal.of_field(FIELD, f"{what} is {roots.refusal(project, host)}")
    if fields := data.outside(roots.of(project)):
        return Refusal.of_field(f"data.{fields[0]}", roots.refusal(project, host))
    return None


def attachment_of(composition: CompositionRecord, volume_name: str) -> AttachmentRecord | None:
    live = (each for each in composition.attachments if each.ended_at is None)
    return next((each for each in live if each.volume == volume_name), None)


def volume_for(
    tx: Tx, composition: CompositionRecord, nodes: Sequence[NodeRecord], data: DataSource
) -> VolumeUsed | Wait | None:
    """The volume that `data` names, if any. Raises a refusal if waiting would not help."""
    if (name := data.volume) is None:
        return None
    if (attachment := attachment_of(composition, name)) is None:
        raise _refusal(f"volume {name} is not attached to the composition; attach it first")
    volume, state = store.volumes.get(tx, attachment.volume_id), attachment.state
    require_files(volume)
    if state.leaving:
        raise _refusal(f"volume {name} is being detached from {composition.name}")
    if state is AttachmentState.FAILED:
        raise _refusal(f"volume {name} is incomplete: {attachment.reason}")
    mounts = {mount.node_id: mount for mount in attachment.mounts}
    if mounts and any(node.id not in mounts for node in nodes):
        raise _refusal(f"volume {name} is attached to node {attachment.node} only; run on that one")
    if data.directory is not None and (volume.simulated or attachment.access is Access.READ_ONLY):
        how = "simulated" if volume.simulated else "attached read-only"
        raise _refusal(f"volume {name} is {how}, so no scratch file can be made in it")
    if state is not AttachmentState.ATTACHED:
        if attachment.fill_from is None:
            stand_in(volume)
        return Wait(": ".join(filter(None, (f"volume {name} is {state}", attachment.reason))))
    return VolumeUsed(
        id=volume.id,
        name=name,
        simulated=volume.simulated,
        stand_in=stand_in(volume),
        protection=volume.protection,
        drives=len(volume.members),
        transport="+".join(sorted({mounts[n.id].transport or "unknown" for n in nodes})),
        degraded=volume.state is VolumeState.DEGRADED,
    )


def waits_for(tx: Tx, benchmark: BenchmarkRecord, composition: CompositionRecord) -> str | None:
    """Why a queued benchmark must wait for its volume, if it must."""
    try:
        volume = volume_for(tx, composition, benchmark.job.nodes_in(composition), benchmark.data)
    except Refusal:
        return None  # It is cancelled when its turn comes.
    return volume.why if isinstance(volume, Wait) else None
