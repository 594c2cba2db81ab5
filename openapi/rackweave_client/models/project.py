from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.quota_use import QuotaUse


T = TypeVar("T", bound="Project")


@_attrs_define
class Project:
    """A group of people who share quotas, and see each other's work.

    Attributes:
        id (str):
        name (str):
        created_at (datetime.datetime):
        quotas (list[QuotaUse] | Unset):
        person_quotas (list[QuotaUse] | Unset): The most that one person may hold in it. `used` is what the caller
            holds.
        longest_lease_seconds (int | None | Unset):
        idle_limit_seconds (int | None | Unset): Its compositions are released once idle for so long, as when all their
            GPUs are at 0%.
        highest_priority (int | Unset):  Default: 0.
        volume_quota_gib (float | None | Unset): For its volumes together.
        volume_gib (float | Unset): Their usable size. Default: 0.0.
        drive_grace_seconds (int | Unset): How long its drives are kept after a lease or an idle time runs out; 0 erases
            at once. Default: 259200.
    """

    id: str
    name: str
    created_at: datetime.datetime
    quotas: list[QuotaUse] | Unset = UNSET
    person_quotas: list[QuotaUse] | Unset = UNSET
    longest_lease_seconds: int | None | Unset = UNSET
    idle_limit_seconds: int | None | Unset = UNSET
    highest_priority: int | Unset = 0
    volume_quota_gib: float | None | Unset = UNSET
    volume_gib: float | Unset = 0.0
    drive_grace_seconds: int | Unset = 259200
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        created_at = self.created_at.isoformat()

        quotas: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.quotas, Unset):
            quotas = []
            for quotas_item_data in self.quotas:
                quotas_item = quotas_item_data.to_dict()
                quotas.append(quotas_item)

        person_quotas: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.person_quotas, Unset):
            person_quotas = []
            for person_quotas_item_data in self.person_quotas:
                person_quotas_item = person_quotas_item_data.to_dict()
                person_quotas.append(person_quotas_item)

        longest_lease_seconds: int | None | Unset
        if isinstance(self.longest_lease_seconds, Unset):
            longest_lease_seconds = UNSET
        else:
            longest_lease_seconds = self.longest_lease_seconds

        idle_limit_seconds: int | None | Unset
        if isinstance(self.idle_limit_seconds, Unset):
            idle_limit_seconds = UNSET
        else:
            idle_limit_seconds = self.idle_limit_seconds

        highest_priority = self.highest_priority

        volume_quota_gib: float | None | Unset
        if isinstance(self.volume_quota_gib, Unset):
            volume_quota_gib = UNSET
        else:
            volume_quota_gib = self.volume_quota_gib

        volume_gib = self.volume_gib

        drive_grace_seconds = self.drive_grace_seconds

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "created_at": created_at,
            }
        )
        if quotas is not UNSET:
            field_dict["quotas"] = quotas
        if person_quotas is not UNSET:
            field_dict["person_quotas"] = person_quotas
        if longest_lease_seconds is not UNSET:
            field_dict["longest_lease_seconds"] = longest_lease_seconds
        if idle_limit_seconds is not UNSET:
            field_dict["idle_limit_seconds"] = idle_limit_seconds
        if highest_priority is not UNSET:
            field_dict["highest_priority"] = highest_priority
        if volume_quota_gib is not UNSET:
            field_dict["volume_quota_gib"] = volume_quota_gib
        if volume_gib is not UNSET:
            field_dict["volume_gib"] = volume_gib
        if drive_grace_seconds is not UNSET:
            field_dict["drive_grace_seconds"] = drive_grace_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.quota_use import QuotaUse  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        _quotas = d.pop("quotas", UNSET)
        quotas: list[QuotaUse] | Unset = UNSET
        if _quotas is not UNSET:
            quotas = []
            for quotas_item_data in _quotas:
                quotas_item = QuotaUse.from_dict(quotas_item_data)

                quotas.append(quotas_item)

        _person_quotas = d.pop("person_quotas", UNSET)
        person_quotas: list[QuotaUse] | Unset = UNSET
        if _person_quotas is not UNSET:
            person_quotas = []
            for person_quotas_item_data in _person_quotas:
                person_quotas_item = QuotaUse.from_dict(person_quotas_item_data)

                person_quotas.append(person_quotas_item)

        def _parse_longest_lease_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        longest_lease_seconds = _parse_longest_lease_seconds(d.pop("longest_lease_seconds", UNSET))

        def _parse_idle_limit_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        idle_limit_seconds = _parse_idle_limit_seconds(d.pop("idle_limit_seconds", UNSET))

        highest_priority = d.pop("highest_priority", UNSET)

        def _parse_volume_quota_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        volume_quota_gib = _parse_volume_quota_gib(d.pop("volume_quota_gib", UNSET))

        volume_gib = d.pop("volume_gib", UNSET)

        drive_grace_seconds = d.pop("drive_grace_seconds", UNSET)

        project = cls(
            id=id,
            name=name,
            created_at=created_at,
            quotas=quotas,
            person_quotas=person_quotas,
            longest_lease_seconds=longest_lease_seconds,
            idle_limit_seconds=idle_limit_seconds,
            highest_priority=highest_priority,
            volume_quota_gib=volume_quota_gib,
            volume_gib=volume_gib,
            drive_grace_seconds=drive_grace_seconds,
        )

        project.additional_properties = d
        return project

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
