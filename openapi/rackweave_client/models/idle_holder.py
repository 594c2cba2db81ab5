from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.composition_state import CompositionState, check_composition_state

T = TypeVar("T", bound="IdleHolder")


@_attrs_define
class IdleHolder:
    """A composition with GPUs that are idle, or whose use is unknown. Each figure is measured.

    Attributes:
        composition (str):
        composition_id (str):
        state (CompositionState):
        project (str):
        owner (None | str): The person whose it is. Null if it is the whole project's.
        gpus (int): How many it holds.
        idle_gpus (int | None): Null if none of its GPUs is measured.
        idle_since (datetime.datetime | None): Since when all of those have been at 0%.
        idle_gpu_hours (float | None): The sum of the idle GPUs' times at 0%.
        utilization_percent (float | None): The mean of its measured GPUs, over the last ten minutes at most.
        unknown_gpus (int): How many are not measured.
        unknown_reason (None | str):
    """

    composition: str
    composition_id: str
    state: CompositionState
    project: str
    owner: None | str
    gpus: int
    idle_gpus: int | None
    idle_since: datetime.datetime | None
    idle_gpu_hours: float | None
    utilization_percent: float | None
    unknown_gpus: int
    unknown_reason: None | str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        composition = self.composition

        composition_id = self.composition_id

        state: str = self.state

        project = self.project

        owner: None | str
        owner = self.owner

        gpus = self.gpus

        idle_gpus: int | None
        idle_gpus = self.idle_gpus

        idle_since: None | str
        if isinstance(self.idle_since, datetime.datetime):
            idle_since = self.idle_since.isoformat()
        else:
            idle_since = self.idle_since

        idle_gpu_hours: float | None
        idle_gpu_hours = self.idle_gpu_hours

        utilization_percent: float | None
        utilization_percent = self.utilization_percent

        unknown_gpus = self.unknown_gpus

        unknown_reason: None | str
        unknown_reason = self.unknown_reason

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "composition": composition,
                "composition_id": composition_id,
                "state": state,
                "project": project,
                "owner": owner,
                "gpus": gpus,
                "idle_gpus": idle_gpus,
                "idle_since": idle_since,
                "idle_gpu_hours": idle_gpu_hours,
                "utilization_percent": utilization_percent,
                "unknown_gpus": unknown_gpus,
                "unknown_reason": unknown_reason,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        composition = d.pop("composition")

        composition_id = d.pop("composition_id")

        state = check_composition_state(d.pop("state"))

        project = d.pop("project")

        def _parse_owner(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        owner = _parse_owner(d.pop("owner"))

        gpus = d.pop("gpus")

        def _parse_idle_gpus(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        idle_gpus = _parse_idle_gpus(d.pop("idle_gpus"))

        def _parse_idle_since(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                idle_since_type_0 = datetime.datetime.fromisoformat(data)

                return idle_since_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        idle_since = _parse_idle_since(d.pop("idle_since"))

        def _parse_idle_gpu_hours(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        idle_gpu_hours = _parse_idle_gpu_hours(d.pop("idle_gpu_hours"))

        def _parse_utilization_percent(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        utilization_percent = _parse_utilization_percent(d.pop("utilization_percent"))

        unknown_gpus = d.pop("unknown_gpus")

        def _parse_unknown_reason(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        unknown_reason = _parse_unknown_reason(d.pop("unknown_reason"))

        idle_holder = cls(
            composition=composition,
            composition_id=composition_id,
            state=state,
            project=project,
            owner=owner,
            gpus=gpus,
            idle_gpus=idle_gpus,
            idle_since=idle_since,
            idle_gpu_hours=idle_gpu_hours,
            utilization_percent=utilization_percent,
            unknown_gpus=unknown_gpus,
            unknown_reason=unknown_reason,
        )

        idle_holder.additional_properties = d
        return idle_holder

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
