from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.cost_line import CostLine
    from ..models.cost_total import CostTotal
    from ..models.project_cost import ProjectCost


T = TypeVar("T", bound="CostReport")


@_attrs_define
class CostReport:
    """What was held in a month, and what it cost.

    Attributes:
        month (str):
        time_zone (str): The zone in which the month begins and ends.
        starts_at (datetime.datetime):
        ends_at (datetime.datetime):
        complete (bool): Whether the month has ended.
        currency (None | str): Null until a price is set.
        total (CostTotal): The exact sum of some lines.
        projects (list[ProjectCost]):
        lines (list[CostLine]):
    """

    month: str
    time_zone: str
    starts_at: datetime.datetime
    ends_at: datetime.datetime
    complete: bool
    currency: None | str
    total: CostTotal
    projects: list[ProjectCost]
    lines: list[CostLine]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        month = self.month

        time_zone = self.time_zone

        starts_at = self.starts_at.isoformat()

        ends_at = self.ends_at.isoformat()

        complete = self.complete

        currency: None | str
        currency = self.currency

        total = self.total.to_dict()

        projects = []
        for projects_item_data in self.projects:
            projects_item = projects_item_data.to_dict()
            projects.append(projects_item)

        lines = []
        for lines_item_data in self.lines:
            lines_item = lines_item_data.to_dict()
            lines.append(lines_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "month": month,
                "time_zone": time_zone,
                "starts_at": starts_at,
                "ends_at": ends_at,
                "complete": complete,
                "currency": currency,
                "total": total,
                "projects": projects,
                "lines": lines,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cost_line import CostLine  # noqa: PLC0415
        from ..models.cost_total import CostTotal  # noqa: PLC0415
        from ..models.project_cost import ProjectCost  # noqa: PLC0415

        d = dict(src_dict)
        month = d.pop("month")

        time_zone = d.pop("time_zone")

        starts_at = datetime.datetime.fromisoformat(d.pop("starts_at"))

        ends_at = datetime.datetime.fromisoformat(d.pop("ends_at"))

        complete = d.pop("complete")

        def _parse_currency(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        currency = _parse_currency(d.pop("currency"))

        total = CostTotal.from_dict(d.pop("total"))

        projects = []
        _projects = d.pop("projects")
        for projects_item_data in _projects:
            projects_item = ProjectCost.from_dict(projects_item_data)

            projects.append(projects_item)

        lines = []
        _lines = d.pop("lines")
        for lines_item_data in _lines:
            lines_item = CostLine.from_dict(lines_item_data)

            lines.append(lines_item)

        cost_report = cls(
            month=month,
            time_zone=time_zone,
            starts_at=starts_at,
            ends_at=ends_at,
            complete=complete,
            currency=currency,
            total=total,
            projects=projects,
            lines=lines,
        )

        cost_report.additional_properties = d
        return cost_report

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
