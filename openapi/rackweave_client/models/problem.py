from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.field_error import FieldError
    from ..models.nearest import Nearest
    from ..models.shortage import Shortage


T = TypeVar("T", bound="Problem")


@_attrs_define
class Problem:
    """Why a request was refused. Nothing was changed.

    Attributes:
        type_ (str):
        title (str):
        status (int):
        code (str): Stable: branch on this, not on the text.
        detail (str): The cause, for a person.
        errors (list[FieldError] | Unset): The fields to blame.
        matches (list[str] | Unset): Ids, for `ambiguous_name`.
        projects (list[str] | Unset): The caller's projects, if the request must name one.
        shortages (list[Shortage] | Unset): For `insufficient_capacity`.
        nearest (Nearest | None | Unset): For `insufficient_capacity`, unless nothing like it fits.
        longest_lease_seconds (int | None | Unset): A lease that would end before a reservation or a window.
        earliest_start (datetime.datetime | None | Unset): A later start at which a refused reservation could be kept.
    """

    type_: str
    title: str
    status: int
    code: str
    detail: str
    errors: list[FieldError] | Unset = UNSET
    matches: list[str] | Unset = UNSET
    projects: list[str] | Unset = UNSET
    shortages: list[Shortage] | Unset = UNSET
    nearest: Nearest | None | Unset = UNSET
    longest_lease_seconds: int | None | Unset = UNSET
    earliest_start: datetime.datetime | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.nearest import Nearest  # noqa: PLC0415

        type_ = self.type_

        title = self.title

        status = self.status

        code = self.code

        detail = self.detail

        errors: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.errors, Unset):
            errors = []
            for errors_item_data in self.errors:
                errors_item = errors_item_data.to_dict()
                errors.append(errors_item)

        matches: list[str] | Unset = UNSET
        if not isinstance(self.matches, Unset):
            matches = self.matches

        projects: list[str] | Unset = UNSET
        if not isinstance(self.projects, Unset):
            projects = self.projects

        shortages: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.shortages, Unset):
            shortages = []
            for shortages_item_data in self.shortages:
                shortages_item = shortages_item_data.to_dict()
                shortages.append(shortages_item)

        nearest: dict[str, Any] | None | Unset
        if isinstance(self.nearest, Unset):
            nearest = UNSET
        elif isinstance(self.nearest, Nearest):
            nearest = self.nearest.to_dict()
        else:
            nearest = self.nearest

        longest_lease_seconds: int | None | Unset
        if isinstance(self.longest_lease_seconds, Unset):
            longest_lease_seconds = UNSET
        else:
            longest_lease_seconds = self.longest_lease_seconds

        earliest_start: None | str | Unset
        if isinstance(self.earliest_start, Unset):
            earliest_start = UNSET
        elif isinstance(self.earliest_start, datetime.datetime):
            earliest_start = self.earliest_start.isoformat()
        else:
            earliest_start = self.earliest_start

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "type": type_,
                "title": title,
                "status": status,
                "code": code,
                "detail": detail,
            }
        )
        if errors is not UNSET:
            field_dict["errors"] = errors
        if matches is not UNSET:
            field_dict["matches"] = matches
        if projects is not UNSET:
            field_dict["projects"] = projects
        if shortages is not UNSET:
            field_dict["shortages"] = shortages
        if nearest is not UNSET:
            field_dict["nearest"] = nearest
        if longest_lease_seconds is not UNSET:
            field_dict["longest_lease_seconds"] = longest_lease_seconds
        if earliest_start is not UNSET:
            field_dict["earliest_start"] = earliest_start

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.field_error import FieldError  # noqa: PLC0415
        from ..models.nearest import Nearest  # noqa: PLC0415
        from ..models.shortage import Shortage  # noqa: PLC0415

        d = dict(src_dict)
        type_ = d.pop("type")

        title = d.pop("title")

        status = d.pop("status")

        code = d.pop("code")

        detail = d.pop("detail")

        _errors = d.pop("errors", UNSET)
        errors: list[FieldError] | Unset = UNSET
        if _errors is not UNSET:
            errors = []
            for errors_item_data in _errors:
                errors_item = FieldError.from_dict(errors_item_data)

                errors.append(errors_item)

        matches = cast(list[str], d.pop("matches", UNSET))

        projects = cast(list[str], d.pop("projects", UNSET))

        _shortages = d.pop("shortages", UNSET)
        shortages: list[Shortage] | Unset = UNSET
        if _shortages is not UNSET:
            shortages = []
            for shortages_item_data in _shortages:
                shortages_item = Shortage.from_dict(shortages_item_data)

                shortages.append(shortages_item)

        def _parse_nearest(data: object) -> Nearest | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                nearest_type_0 = Nearest.from_dict(data)

                return nearest_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Nearest | None | Unset, data)

        nearest = _parse_nearest(d.pop("nearest", UNSET))

        def _parse_longest_lease_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        longest_lease_seconds = _parse_longest_lease_seconds(d.pop("longest_lease_seconds", UNSET))

        def _parse_earliest_start(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                earliest_start_type_0 = datetime.datetime.fromisoformat(data)

                return earliest_start_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        earliest_start = _parse_earliest_start(d.pop("earliest_start", UNSET))

        problem = cls(
            type_=type_,
            title=title,
            status=status,
            code=code,
            detail=detail,
            errors=errors,
            matches=matches,
            projects=projects,
            shortages=shortages,
            nearest=nearest,
            longest_lease_seconds=longest_lease_seconds,
            earliest_start=earliest_start,
        )

        problem.additional_properties = d
        return problem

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
