from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.quota import Quota


T = TypeVar("T", bound="ProjectUpdate")


@_attrs_define
class ProjectUpdate:
    """New project limits. Lowering a quota reclaims nothing. Omitted fields are unchanged.

    Attributes:
        quotas (list[Quota] | None | Unset): The whole new list.
        person_quotas (list[Quota] | None | Unset): The most that one person may hold in it. The whole new list.
        longest_lease_seconds (int | None | Unset): How far ahead its compositions' leases may end; also their default.
            0 for no limit.
        idle_limit_seconds (int | None | Unset): Its compositions are released once idle for so long, as when all their
            GPUs are at 0%. It applies to those that exist, too. 0 for no limit.
        highest_priority (int | None | Unset): The highest `priority` that its members may ask for.
        volume_quota_gib (float | None | Unset): Null lifts it.
        drive_grace_seconds (int | None | Unset): How long its drives are kept after a lease or an idle time runs out; 0
            erases at once.
    """

    quotas: list[Quota] | None | Unset = UNSET
    person_quotas: list[Quota] | None | Unset = UNSET
    longest_lease_seconds: int | None | Unset = UNSET
    idle_limit_seconds: int | None | Unset = UNSET
    highest_priority: int | None | Unset = UNSET
    volume_quota_gib: float | None | Unset = UNSET
    drive_grace_seconds: int | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        quotas: list[dict[str, Any]] | None | Unset
        if isinstance(self.quotas, Unset):
            quotas = UNSET
        elif isinstance(self.quotas, list):
            quotas = []
            for quotas_type_0_item_data in self.quotas:
                quotas_type_0_item = quotas_type_0_item_data.to_dict()
                quotas.append(quotas_type_0_item)

        else:
            quotas = self.quotas

        person_quotas: list[dict[str, Any]] | None | Unset
        if isinstance(self.person_quotas, Unset):
            person_quotas = UNSET
        elif isinstance(self.person_quotas, list):
            person_quotas = []
            for person_quotas_type_0_item_data in self.person_quotas:
                person_quotas_type_0_item = person_quotas_type_0_item_data.to_dict()
                person_quotas.append(person_quotas_type_0_item)

        else:
            person_quotas = self.person_quotas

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

        highest_priority: int | None | Unset
        if isinstance(self.highest_priority, Unset):
            highest_priority = UNSET
        else:
            highest_priority = self.highest_priority

        volume_quota_gib: float | None | Unset
        if isinstance(self.volume_quota_gib, Unset):
            volume_quota_gib = UNSET
        else:
            volume_quota_gib = self.volume_quota_gib

        drive_grace_seconds: int | None | Unset
        if isinstance(self.drive_grace_seconds, Unset):
            drive_grace_seconds = UNSET
        else:
            drive_grace_seconds = self.drive_grace_seconds

        field_dict: dict[str, Any] = {}

        field_dict.update({})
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

        def _parse_quotas(data: object) -> list[Quota] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                quotas_type_0 = []
                _quotas_type_0 = data
                for quotas_type_0_item_data in _quotas_type_0:
                    quotas_type_0_item = Quota.from_dict(quotas_type_0_item_data)

                    quotas_type_0.append(quotas_type_0_item)

                return quotas_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[Quota] | None | Unset, data)

        quotas = _parse_quotas(d.pop("quotas", UNSET))

        def _parse_person_quotas(data: object) -> list[Quota] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                person_quotas_type_0 = []
                _person_quotas_type_0 = data
                for person_quotas_type_0_item_data in _person_quotas_type_0:
                    person_quotas_type_0_item = Quota.from_dict(person_quotas_type_0_item_data)

                    person_quotas_type_0.append(person_quotas_type_0_item)

                return person_quotas_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[Quota] | None | Unset, data)

        person_quotas = _parse_person_quotas(d.pop("person_quotas", UNSET))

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

        def _parse_highest_priority(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        highest_priority = _parse_highest_priority(d.pop("highest_priority", UNSET))

        def _parse_volume_quota_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        volume_quota_gib = _parse_volume_quota_gib(d.pop("volume_quota_gib", UNSET))

        def _parse_drive_grace_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        drive_grace_seconds = _parse_drive_grace_seconds(d.pop("drive_grace_seconds", UNSET))

        project_update = cls(
            quotas=quotas,
            person_quotas=person_quotas,
            longest_lease_seconds=longest_lease_seconds,
            idle_limit_seconds=idle_limit_seconds,
            highest_priority=highest_priority,
            volume_quota_gib=volume_quota_gib,
            drive_grace_seconds=drive_grace_seconds,
        )

        return project_update
