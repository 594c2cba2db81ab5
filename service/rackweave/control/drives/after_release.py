"""What has become of the drives that a composition gave up."""

from rackweave import store
from rackweave.control.common import lookup
from rackweave.domain.compositions.compositions import FormerDrive, FormerDrives
from rackweave.domain.identity.access import READERS, Principal
from rackweave.domain.states import Contents
from rackweave.store.transaction import Tx


def of_composition(tx: Tx, who: Principal, reference: str, project: str | None) -> FormerDrives:
    who.require(*READERS)
    composition = lookup.composition(tx, who, reference, project=project, or_released=True)
    held_since = store.drives.given_up_by(tx, composition)
    found = []
    for drive in store.devices.by_ids(tx, held_since):
        erased_at = store.drives.first_erase(tx, drive.id, after=held_since[drive.id])
        is_kept = erased_at is None and drive.kept_project_id == composition.project_id
        # A blank drive with no erase was never written to, as when a compose fails early.
        if erased_at or drive.contents is not Contents.BLANK:
            kept_until = drive.kept_until if is_kept else None
            found.append(
                FormerDrive(
                    id=drive.id, name=drive.name, erased_at=erased_at, kept_until=kept_until
                )
            )
    return FormerDrives(composition_id=composition.id, drives=found)
