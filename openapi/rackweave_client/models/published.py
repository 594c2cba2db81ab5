from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.metric import Metric, check_metric
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.matrix import Matrix


T = TypeVar("T", bound="Published")


@_attrs_define
class Published:
    """A figure or a finding from elsewhere, for reports to show beside what was measured.

    Attributes:
        what (str): What the figure is or, if there is none, what was found.
        hardware (str):
        source (str):
        value (float | None | Unset):
        unit (None | str | Unset): As a result has it; `s` for a time.
        metric (Metric | Unset):
        at (Matrix | None | Unset): The points that are like it.
    """

    what: str
    hardware: str
    source: str
    value: float | None | Unset = UNSET
    unit: None | str | Unset = UNSET
    metric: Metric | Unset = UNSET
    at: Matrix | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        from ..models.matrix import Matrix  # noqa: PLC0415

        what = self.what

        hardware = self.hardware

        source = self.source

        value: float | None | Unset
        if isinstance(self.value, Unset):
            value = UNSET
        else:
            value = self.value

        unit: None | str | Unset
        if isinstance(self.unit, Unset):
            unit = UNSET
        else:
            unit = self.unit

        metric: str | Unset = UNSET
        if not isinstance(self.metric, Unset):
            metric = self.metric

        at: dict[str, Any] | None | Unset
        if isinstance(self.at, Unset):
            at = UNSET
        elif isinstance(self.at, Matrix):
            at = self.at.to_dict()
        else:
            at = self.at

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "what": what,
                "hardware": hardware,
                "source": source,
            }
        )
        if value is not UNSET:
            field_dict["value"] = value
        if unit is not UNSET:
            field_dict["unit"] = unit
        if metric is not UNSET:
            field_dict["metric"] = metric
        if at is not UNSET:
            field_dict["at"] = at

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.matrix import Matrix  # noqa: PLC0415

        d = dict(src_dict)
        what = d.pop("what")

        hardware = d.pop("hardware")

        source = d.pop("source")

        def _parse_value(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        value = _parse_value(d.pop("value", UNSET))

        def _parse_unit(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        unit = _parse_unit(d.pop("unit", UNSET))

        _metric = d.pop("metric", UNSET)
        metric: Metric | Unset
        if isinstance(_metric, Unset):
            metric = UNSET
        else:
            metric = check_metric(_metric)

        def _parse_at(data: object) -> Matrix | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                at_type_0 = Matrix.from_dict(data)

                return at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Matrix | None | Unset, data)

        at = _parse_at(d.pop("at", UNSET))

        published = cls(
            what=what,
            hardware=hardware,
            source=source,
            value=value,
            unit=unit,
            metric=metric,
            at=at,
        )

        return published
