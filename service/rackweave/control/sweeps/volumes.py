"""The volumes that a sweep's points read. They are attached to its compositions read-only."""

from collections.abc import Iterable

from rackweave import store
from rackweave.control.benchmarks import data_checks
from rackweave.control.common import lookup
from rackweave.control.volumes import attachments
from rackweave.domain.benchmarks.workloads import DataSource
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.volumes.volumes import AttachmentSpec
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.transaction import Tx


def require_readable(
    tx: Tx, who: Principal, project_id: str, sources: Iterable[DataSource]
) -> None:
    for reference in dict.fromkeys(data.volume for data in sources if data.volume):
        volume = lookup.volume(tx, who, reference, data_checks.FIELD, project_id)
        data_checks.require_files(volume)
        for other in volume.attachments:
            if other.exclusive:
                message = f"volume {volume.name} is read_write on {other.composition}; seal it"
                raise Refusal.of_field(data_checks.FIELD, f"{message}, or detach that", Code.IN_USE)
        data_checks.stand_in(volume)


def stand_in(tx: Tx, project_id: str, data: DataSource) -> str | None:
    """The folder that an agent must be able to read, if the data is on a simulated volume."""
    found = store.volumes.named(tx, data.volume, frozenset([project_id])) if data.volume else ()
    return next((data_checks.stand_in(volume) for volume in found if volume.last_fill), None)


def attach(tx: Tx, who: Principal, composition: CompositionRecord, data: DataSource) -> None:
    """Attach the data's volume, if it has one. It stays until the composition is released."""
    if data.volume is None:
        return
    project = composition.project_id
    volume = lookup.volume(tx, who, data.volume, data_checks.FIELD, project)
    if data_checks.attachment_of(composition, volume.name) is None:
        attachments.attach(tx, who, volume.id, project, AttachmentSpec(composition=composition.id))
