from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.output_file import OutputFile


T = TypeVar("T", bound="OutputChanges")


@_attrs_define
class OutputChanges:
    """What one node has changed since it fetched or last sent the folder. Safe to repeat.

    Attributes:
        written (list[OutputFile] | Unset):
        removed (list[str] | Unset):
        abandoned (list[str] | Unset): Content that was sent for a change that the node has given up.
    """

    written: list[OutputFile] | Unset = UNSET
    removed: list[str] | Unset = UNSET
    abandoned: list[str] | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        written: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.written, Unset):
            written = []
            for written_item_data in self.written:
                written_item = written_item_data.to_dict()
                written.append(written_item)

        removed: list[str] | Unset = UNSET
        if not isinstance(self.removed, Unset):
            removed = self.removed

        abandoned: list[str] | Unset = UNSET
        if not isinstance(self.abandoned, Unset):
            abandoned = self.abandoned

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if written is not UNSET:
            field_dict["written"] = written
        if removed is not UNSET:
            field_dict["removed"] = removed
        if abandoned is not UNSET:
            field_dict["abandoned"] = abandoned

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.output_file import OutputFile  # noqa: PLC0415

        d = dict(src_dict)
        _written = d.pop("written", UNSET)
        written: list[OutputFile] | Unset = UNSET
        if _written is not UNSET:
            written = []
            for written_item_data in _written:
                written_item = OutputFile.from_dict(written_item_data)

                written.append(written_item)

        removed = cast(list[str], d.pop("removed", UNSET))

        abandoned = cast(list[str], d.pop("abandoned", UNSET))

        output_changes = cls(
            written=written,
            removed=removed,
            abandoned=abandoned,
        )

        return output_changes
