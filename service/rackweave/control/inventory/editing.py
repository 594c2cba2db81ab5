"""What editing a host and editing a device have in common."""

from rackweave.control.events import events
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.inventory.inventory import ServiceUpdate
from rackweave.store.outbox import Outbox
from rackweave.store.records.inventory import DeviceRecord, HostRecord


def set_in_service(record: HostRecord | DeviceRecord, update: ServiceUpdate) -> None:
    if update.in_service is not None:
        record.in_service = update.in_service
    if record.in_service and update.note:
        raise Refusal.of_field("note", "says why something is out of service, and this is not")
    record.note = None if record.in_service else update.note or record.note


def record_edit(
    outbox: Outbox, who: Principal, action: str, record: HostRecord | DeviceRecord
) -> None:
    """Record an event that names the fields that have changed, if any have. Call before saving."""
    # These follow from `in_service`, and no admin sets them.
    edited = [name for name in vars(record) if name not in ("pending_check", "suspected_by")]
    if not (changes := record.changes(edited)):
        return
    parts = []
    if "in_service" in changes:
        parts.append("returned to service" if record.in_service else "taken out of service")
    if changes.get("note"):
        parts.append(changes["note"])
    parts += [f"{name} changed" for name in changes if name not in ("in_service", "note")]
    events.record(outbox, who, action, record, "; ".join(parts), **changes)
