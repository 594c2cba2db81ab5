"""Whether a composition may attach a volume. A volume has one writer, or any number of readers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from rackweave.control.common.wording import some_of
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.inventory.inventory import Capabilities
from rackweave.domain.states import CompositionState, VolumeState
from rackweave.domain.volumes.storage_orders import VolumeFormat
from rackweave.domain.volumes.volumes import Access
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.volumes import VolumeRecord


@dataclass(frozen=True)
class Consumer:
    """A composition that wants a volume. One that is only planned has no id."""

    id: str | None
    name: str
    node_count: int
    hosts: Sequence[tuple[str, Capabilities]]
    """Each host's name, and what its fabric can do. Empty until the composition starts."""
    is_reserved: bool

    @classmethod
    def of(cls, composition: CompositionRecord) -> Self:
        hosts = [(node.host_name, node.capabilities) for node in composition.nodes]
        request = composition.placement_request
        count = request.node_count if request else len(hosts)
        is_reserved = composition.state is CompositionState.RESERVED
        return cls(composition.id, composition.name, count, hosts, is_reserved)


def incompatible_host(volume: VolumeRecord, consumer: Consumer) -> str | None:
    """The name of a simulated host that wants a real volume, or the reverse."""
    names = (name for name, fabric in consumer.hosts if fabric.simulated != volume.simulated)
    return next(names, None)


def require_live(volume: VolumeRecord) -> None:
    if volume.state in (VolumeState.FAILED, VolumeState.DELETING, VolumeState.DELETED):
        raise Refusal(Code.WRONG_STATE, f"volume {volume.name} is {volume.state}")


def require_attachable(
    volume: VolumeRecord, consumer: Consumer, access: Access, node: int | None = None
) -> None:
    _require_usable(volume)
    _require_no_conflict(volume, consumer, access)
    name, node_count = consumer.name, consumer.node_count
    if access is Access.READ_WRITE and consumer.is_reserved and not volume.multi_writer:
        raise Refusal(
            Code.WRONG_STATE,
            f"as its writer, a reservation would keep all other work off volume {volume.name} "
            "from now on; attach the volume to it once it has started",
        )
    if node is not None and node >= node_count:
        raise Refusal.of_field("node", f"{name} has nodes 0 to {node_count - 1}")
    if access is Access.READ_WRITE and node is None and node_count > 1 and not volume.multi_writer:
        message = f"{name} has {node_count} nodes, and only one may write; name a node"
        raise Refusal(Code.IN_USE, message)
    if host := incompatible_host(volume, consumer):
        message = f"of volume {volume.name} and {host}, only one is simulated"
        raise Refusal(Code.WRONG_STATE, message)


def _require_usable(volume: VolumeRecord) -> None:
    require_live(volume)
    # A volume that has failed to grow can be attached, so that its files can be saved.
    is_growing = volume.state is VolumeState.GROWING and not volume.reported.problem
    if is_growing and volume.format is VolumeFormat.EXT4:
        raise Refusal(Code.WRONG_STATE, f"volume {volume.name} is growing; wait until it is ready")
    if volume.state is VolumeState.UNAVAILABLE:
        raise Refusal(Code.WRONG_STATE, f"volume {volume.name} is unavailable: {volume.reason}")


def _require_no_conflict(volume: VolumeRecord, consumer: Consumer, access: Access) -> None:
    """Refuse an attachment that conflicts with a seal or another one, even one being detached."""
    writes = access is Access.READ_WRITE
    if writes and volume.sealed:
        raise Refusal(Code.WRONG_STATE, f"volume {volume.name} is sealed, and can only be read")
    if own := next((a for a in volume.attachments if a.composition_id == consumer.id), None):
        message = f"volume {volume.name} is already {own.state} on {consumer.name}, {own.access}"
        raise Refusal(Code.IN_USE, message)
    needs_it_alone = writes and not volume.multi_writer
    if others := [a for a in volume.attachments if a.exclusive or needs_it_alone]:
        names = [
            f"{a.composition} ({a.state}: {a.reason})" if a.state.leaving else a.composition
            for a in others
        ]
        advice = "detach first" if writes else "seal it, or detach that"
        message = f"volume {volume.name} is {others[0].access} on {some_of(names)}"
        raise Refusal(Code.IN_USE, f"{message}; it has one writer or many readers, so {advice}")
