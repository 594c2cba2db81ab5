from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.rate_source import RateSource, check_rate_source

T = TypeVar("T", bound="StartingRate")


@_attrs_define
class StartingRate:
    """What the rate of one GPU rests on.

    Attributes:
        source (RateSource):
        run_id (None | str): That run of this site.
        scaled (bool): Whether it was measured on another model of GPU.
        explanation (str):
    """

    source: RateSource
    run_id: None | str
    scaled: bool
    explanation: str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        source: str = self.source

        run_id: None | str
        run_id = self.run_id

        scaled = self.scaled

        explanation = self.explanation

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "source": source,
                "run_id": run_id,
                "scaled": scaled,
                "explanation": explanation,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        source = check_rate_source(d.pop("source"))

        def _parse_run_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        run_id = _parse_run_id(d.pop("run_id"))

        scaled = d.pop("scaled")

        explanation = d.pop("explanation")

        starting_rate = cls(
            source=source,
            run_id=run_id,
            scaled=scaled,
            explanation=explanation,
        )

        starting_rate.additional_properties = d
        return starting_rate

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
