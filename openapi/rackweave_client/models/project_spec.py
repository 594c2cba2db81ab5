from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.quota import Quota


T = TypeVar("T", bound="ProjectSpec")


@_attrs_define
class ProjectSpec:
    """A project to create.

    Attributes:
        name (str):
        quotas (list[Quota] | Unset): All of them hold at once. What has none is unlimited.
        person_quotas (list[Quota] | Unset): The most that one person may hold in it.
        longest_lease_seconds (int | None | Unset): How far ahead its compositions' leases may end; also their default.
        idle_limit_seconds (int | None | Unset): Its compositions are released once idle for so long, as when all their
            GPUs are at 0%.
        highest_priority (int | Unset): The highest `priority` that its members may ask for. Default: 0.
        volume_quota_gib (float | None | Unset):
        drive_grace_seconds (int | Unset): How long its drives are kept after a lease or an idle time runs out; 0 erases
            at once. Default: 259200.
    """

    name: str
    quotas: list[Quota] | Unset = UNSET
    person_quotas: list[Quota] | Unset = UNSET
    longest_lease_seconds: int | None | Unset = UNSET
    idle_limit_seconds: int | None | Unset = UNSET
    highest_priority: int | Unset = 0
    volume_quota_gib: float | None | Unset = UNSET
    drive_grace_seconds: int | Unset = 259200

    def to_dict(self) -> dict[str, Any]:
        name = self.name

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

        drive_grace_seconds = self.drive_grace_seconds

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "name": name,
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
        if drive_grace_seconds is not UNSET:
            field_dict["drive_grace_seconds"] = drive_grace_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.quota import Quota  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

        _quotas = d.pop("quotas", UNSET)
        quotas: list[Quota] | Unset = UNSET
        if _quotas is not UNSET:
            quotas = []
            for quotas_item_data in _quotas:
                quotas_item = Quota.from_dict(quotas_item_data)

                quotas.append(quotas_item)

        _person_quotas = d.pop("person_quotas", UNSET)
        person_quotas: list[Quota] | Unset = UNSET
        if _person_quotas is not UNSET:
            person_quotas = []
            for person_quotas_item_data in _person_quotas:
                person_quotas_item = Quota.from_dict(person_quotas_item_data)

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

        drive_grace_seconds = d.pop("drive_grace_seconds", UNSET)

        project_spec = cls(
            name=name,
            quotas=quotas,
            person_quotas=person_quotas,
            longest_lease_seconds=longest_lease_seconds,
            idle_limit_seconds=idle_limit_seconds,
            highest_priority=highest_priority,
            volume_quota_gib=volume_quota_gib,
            drive_grace_seconds=drive_grace_seconds,
        )

        return project_spec
