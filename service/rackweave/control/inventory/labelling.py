"""Use cases for the labels of many devices at once."""

from typing import NamedTuple

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.domain.identity.access import READERS, Principal, Role
from rackweave.domain.inventory.imports import ImportOptions, ImportReport
from rackweave.sheets import assets, matching
from rackweave.store.queries.inventory.labels import StoredLabels
from rackweave.store.transaction import Tx


class MatchedSheet(NamedTuple):
    fabric_id: str
    sheet: assets.Sheet
    options: ImportOptions
    before: list[StoredLabels]
    """The stored labels that the sheet was matched against."""
    new_labels: dict[str, dict[str, str]]
    report: ImportReport


def admit(tx: Tx, who: Principal, reference: str) -> None:
    """Check the caller's role and that the fabric exists, before the costly upload of a sheet."""
    who.require(Role.ADMIN)
    lookup.fabric(tx, reference)


def read_sheet(raw: bytes, options: ImportOptions) -> assets.Sheet:
    """Parse an uploaded sheet. This is slow, so call it with no transaction open."""
    ignored = filter(None, map(str.strip, (options.ignore or "").split(",")))
    return assets.read(raw, options.worksheet, list(ignored))


def match_sheet(
    tx: Tx, who: Principal, reference: str, sheet: assets.Sheet, options: ImportOptions
) -> MatchedSheet:
    """Work out what the sheet would change. This is slow, so use a read-only transaction."""
    who.require(Role.ADMIN)
    fabric = lookup.fabric(tx, reference)
    stored = store.labels.of_fabric(tx, fabric.id)
    devices = [device.parsed() for device in stored]
    outcome = matching.match(sheet.entries, fabric.name, devices, options.remove_empty)
    report = ImportReport(
        fabric=fabric.name,
        dry_run=options.dry_run,
        updated=len(outcome.changes),
        unchanged=outcome.unchanged,
        unmatched=outcome.unmatched,
        changes=outcome.changes,
        columns=sheet.columns,
        notes=sheet.notes + outcome.notes,
    )
    return MatchedSheet(fabric.id, sheet, options, stored, outcome.labels, report)


def save_sheet(tx: Tx, who: Principal, matched: MatchedSheet) -> ImportReport:
    """Save the new labels. The sheet is matched again only if a device has changed meanwhile."""
    who.require(Role.ADMIN)
    fabric = store.fabrics.lock(tx, lookup.fabric(tx, matched.fabric_id).id)
    if store.labels.of_fabric(tx, fabric.id) != matched.before:
        matched = match_sheet(tx, who, fabric.id, matched.sheet, matched.options)
    report = matched.report
    if report.updated and not report.dry_run:
        store.labels.replace_all(tx, matched.new_labels)
        keys = sorted(set[str]().union(*(change.after for change in report.changes)))
        # Only the queue depends on labels, and any event makes it look again.
        message = f"a sheet changed the labels of {report.updated:,} of its devices"
        facts = {"updated": report.updated, "unmatched": len(report.unmatched), "labels": keys}
        labelled = (device for device in matched.before if device.id in matched.new_labels)
        events.record(tx, who, "fabric.imported", fabric, message, labelled, **facts)
    return report


def keys(tx: Tx, who: Principal, fabric: str | None) -> list[str]:
    who.require(*READERS)
    return store.labels.keys(tx, lookup.fabric_id(tx, fabric))
