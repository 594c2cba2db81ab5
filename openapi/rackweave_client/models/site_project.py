from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.quota import Quota


T = TypeVar("T", bound="SiteProject")


@_attrs_define
class SiteProject:
    """A project that should exist, with its limits.

    Attributes:
        name (str):
        quotas (list[Quota] | None | Unset): The most that it may hold at once.
        person_quotas (list[Quota] | None | Unset): The same for each person.
        longest_lease (None | str | Unset): Such as `7d`, or `none`.
        idle_limit (None | str | Unset): How long its GPUs may be idle before they are released.
        drive_grace (None | str | Unset): How long drives are kept after a lease has run out.
        highest_priority (int | None | Unset): In the queue.
        volume_quota_gib (float | None | Unset): For its volumes together. Null lifts it.
    """

    name: str
    quotas: list[Quota] | None | Unset = UNSET
    person_quotas: list[Quota] | None | Unset = UNSET
    longest_lease: None | str | Unset = UNSET
    idle_limit: None | str | Unset = UNSET
    drive_grace: None | str | Unset = UNSET
    highest_priority: int | None | Unset = UNSET
    volume_quota_gib: float | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        name = self.name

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

        longest_lease: None | str | Unset
        if isinstance(self.longest_lease, Unset):
            longest_lease = UNSET
        else:
            longest_lease = self.longest_lease

        idle_limit: None | str | Unset
        if isinstance(self.idle_limit, Unset):
            idle_limit = UNSET
        else:
            idle_limit = self.idle_limit

        drive_grace: None | str | Unset
        if isinstance(self.drive_grace, Unset):
            drive_grace = UNSET
        else:
            drive_grace = self.drive_grace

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
        if longest_lease is not UNSET:
            field_dict["longest_lease"] = longest_lease
        if idle_limit is not UNSET:
            field_dict["idle_limit"] = idle_limit
        if drive_grace is not UNSET:
            field_dict["drive_grace"] = drive_grace
        if highest_priority is not UNSET:
            field_dict["highest_priority"] = highest_priority
        if volume_quota_gib is not UNSET:
            field_dict["volume_quota_gib"] = volume_quota_gib

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.quota import Quota  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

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

        def _parse_longest_lease(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        longest_lease = _parse_longest_lease(d.pop("longest_lease", UNSET))

        def _parse_idle_limit(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        idle_limit = _parse_idle_limit(d.pop("idle_limit", UNSET))

        def _parse_drive_grace(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        drive_grace = _parse_drive_grace(d.pop("drive_grace", UNSET))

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

        site_project = cls(
            name=name,
            quotas=quotas,
            person_quotas=person_quotas,
            longest_lease=longest_lease,
            idle_limit=idle_limit,
            drive_grace=drive_grace,
            highest_priority=highest_priority,
            volume_quota_gib=volume_quota_gib,
        )

        return site_project
