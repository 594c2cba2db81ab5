from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.login_person import LoginPerson
    from ..models.release_warning import ReleaseWarning
    from ..models.scratch_drive import ScratchDrive


T = TypeVar("T", bound="LoginGrant")


@_attrs_define
class LoginGrant:
    """All that a composition's people are to have on a host.

    Attributes:
        composition (str):
        project (str):
        project_id (str):
        people (list[LoginPerson]):
        until (datetime.datetime | None): When logins stop, even with no further orders.
        warnings (list[ReleaseWarning]):
        scratch (list[ScratchDrive]): The drives of which one is to be mounted.
    """

    composition: str
    project: str
    project_id: str
    people: list[LoginPerson]
    until: datetime.datetime | None
    warnings: list[ReleaseWarning]
    scratch: list[ScratchDrive]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        composition = self.composition

        project = self.project

        project_id = self.project_id

        people = []
        for people_item_data in self.people:
            people_item = people_item_data.to_dict()
            people.append(people_item)

        until: None | str
        if isinstance(self.until, datetime.datetime):
            until = self.until.isoformat()
        else:
            until = self.until

        warnings = []
        for warnings_item_data in self.warnings:
            warnings_item = warnings_item_data.to_dict()
            warnings.append(warnings_item)

        scratch = []
        for scratch_item_data in self.scratch:
            scratch_item = scratch_item_data.to_dict()
            scratch.append(scratch_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "composition": composition,
                "project": project,
                "project_id": project_id,
                "people": people,
                "until": until,
                "warnings": warnings,
                "scratch": scratch,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.login_person import LoginPerson  # noqa: PLC0415
        from ..models.release_warning import ReleaseWarning  # noqa: PLC0415
        from ..models.scratch_drive import ScratchDrive  # noqa: PLC0415

        d = dict(src_dict)
        composition = d.pop("composition")

        project = d.pop("project")

        project_id = d.pop("project_id")

        people = []
        _people = d.pop("people")
        for people_item_data in _people:
            people_item = LoginPerson.from_dict(people_item_data)

            people.append(people_item)

        def _parse_until(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                until_type_0 = datetime.datetime.fromisoformat(data)

                return until_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        until = _parse_until(d.pop("until"))

        warnings = []
        _warnings = d.pop("warnings")
        for warnings_item_data in _warnings:
            warnings_item = ReleaseWarning.from_dict(warnings_item_data)

            warnings.append(warnings_item)

        scratch = []
        _scratch = d.pop("scratch")
        for scratch_item_data in _scratch:
            scratch_item = ScratchDrive.from_dict(scratch_item_data)

            scratch.append(scratch_item)

        login_grant = cls(
            composition=composition,
            project=project,
            project_id=project_id,
            people=people,
            until=until,
            warnings=warnings,
            scratch=scratch,
        )

        login_grant.additional_properties = d
        return login_grant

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
