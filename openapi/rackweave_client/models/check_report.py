from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.verdict import Verdict, check_verdict

if TYPE_CHECKING:
    from ..models.checked_gpu import CheckedGpu


T = TypeVar("T", bound="CheckReport")


@_attrs_define
class CheckReport:
    """What the server concluded from a check.

    Attributes:
        verdict (Verdict): From best to worst.
        gpus (list[CheckedGpu]): In the order of `gpu_readings`.
        notes (list[str]):
    """

    verdict: Verdict
    gpus: list[CheckedGpu]
    notes: list[str]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        verdict: str = self.verdict

        gpus = []
        for gpus_item_data in self.gpus:
            gpus_item = gpus_item_data.to_dict()
            gpus.append(gpus_item)

        notes = self.notes

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "verdict": verdict,
                "gpus": gpus,
                "notes": notes,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.checked_gpu import CheckedGpu  # noqa: PLC0415

        d = dict(src_dict)
        verdict = check_verdict(d.pop("verdict"))

        gpus = []
        _gpus = d.pop("gpus")
        for gpus_item_data in _gpus:
            gpus_item = CheckedGpu.from_dict(gpus_item_data)

            gpus.append(gpus_item)

        notes = cast(list[str], d.pop("notes"))

        check_report = cls(
            verdict=verdict,
            gpus=gpus,
            notes=notes,
        )

        check_report.additional_properties = d
        return check_report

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
