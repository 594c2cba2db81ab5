from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.imported_column import ImportedColumn
    from ..models.label_change import LabelChange
    from ..models.unmatched_row import UnmatchedRow


T = TypeVar("T", bound="ImportReport")


@_attrs_define
class ImportReport:
    """What an asset sheet changed or, in a dry run, would change.

    Attributes:
        fabric (str):
        dry_run (bool):
        updated (int): Devices whose labels change.
        unchanged (int): Devices in the sheet that already have its labels.
        unmatched (list[UnmatchedRow]):
        changes (list[LabelChange]):
        columns (list[ImportedColumn]):
        notes (list[str]): What else was passed over, and why.
    """

    fabric: str
    dry_run: bool
    updated: int
    unchanged: int
    unmatched: list[UnmatchedRow]
    changes: list[LabelChange]
    columns: list[ImportedColumn]
    notes: list[str]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        fabric = self.fabric

        dry_run = self.dry_run

        updated = self.updated

        unchanged = self.unchanged

        unmatched = []
        for unmatched_item_data in self.unmatched:
            unmatched_item = unmatched_item_data.to_dict()
            unmatched.append(unmatched_item)

        changes = []
        for changes_item_data in self.changes:
            changes_item = changes_item_data.to_dict()
            changes.append(changes_item)

        columns = []
        for columns_item_data in self.columns:
            columns_item = columns_item_data.to_dict()
            columns.append(columns_item)

        notes = self.notes

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "fabric": fabric,
                "dry_run": dry_run,
                "updated": updated,
                "unchanged": unchanged,
                "unmatched": unmatched,
                "changes": changes,
                "columns": columns,
                "notes": notes,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.imported_column import ImportedColumn  # noqa: PLC0415
        from ..models.label_change import LabelChange  # noqa: PLC0415
        from ..models.unmatched_row import UnmatchedRow  # noqa: PLC0415

        d = dict(src_dict)
        fabric = d.pop("fabric")

        dry_run = d.pop("dry_run")

        updated = d.pop("updated")

        unchanged = d.pop("unchanged")

        unmatched = []
        _unmatched = d.pop("unmatched")
        for unmatched_item_data in _unmatched:
            unmatched_item = UnmatchedRow.from_dict(unmatched_item_data)

            unmatched.append(unmatched_item)

        changes = []
        _changes = d.pop("changes")
        for changes_item_data in _changes:
            changes_item = LabelChange.from_dict(changes_item_data)

            changes.append(changes_item)

        columns = []
        _columns = d.pop("columns")
        for columns_item_data in _columns:
            columns_item = ImportedColumn.from_dict(columns_item_data)

            columns.append(columns_item)

        notes = cast(list[str], d.pop("notes"))

        import_report = cls(
            fabric=fabric,
            dry_run=dry_run,
            updated=updated,
            unchanged=unchanged,
            unmatched=unmatched,
            changes=changes,
            columns=columns,
            notes=notes,
        )

        import_report.additional_properties = d
        return import_report

    @property
    def additional_keys(self) -> list[str]:
        return list(self.additional_properties.keys())

    def __getitem__(self, key: str) -> Any:
        return self.additional_properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.additional_properties[key] = value

    def __delitem__(self, key: str) -> None:
        del self.additional_properties[key]

    def __contains__(self, key: str) -> bool:
        return key in self.additional_properties
