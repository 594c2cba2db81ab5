from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.capabilities import Capabilities
    from ..models.fabric_config import FabricConfig
    from ..models.fabric_trial_results import FabricTrialResults
    from ..models.skipped_resource import SkippedResource


T = TypeVar("T", bound="Fabric")


@_attrs_define
class Fabric:
    """One fabric manager, and all that it controls.

    Attributes:
        id (str):
        name (str):
        driver (str):
        config (FabricConfig | None): The driver's settings. For admins only.
        capabilities (Capabilities): What a fabric's driver can do.
        observe_seconds (int):
        discovery_pending (bool): A discovery was asked for and has not ended.
        observed_at (datetime.datetime): When the inventory was last read from the fabric.
        error (None | str): Why the latest attempt to read it failed, if it did.
        created_at (datetime.datetime):
        trial_results (FabricTrialResults | Unset): For each capability that has been tried, `passed` or `failed`. One
            that has failed is false in `capabilities`.
        burn_in_seconds (int | Unset):  Default: 0.
        check_interval_seconds (int | Unset):  Default: 0.
        skipped (list[SkippedResource] | None | Unset): The first 100 things that discovery left out. For admins only.
        skipped_count (int | Unset): How many things discovery left out. Default: 0.
        paused (bool | Unset): It is observed, but nothing on it is changed or given out. Default: False.
        restored_from (datetime.datetime | None | Unset): When the backup was made, if it has been paused since a
            restore.
    """

    id: str
    name: str
    driver: str
    config: FabricConfig | None
    capabilities: Capabilities
    observe_seconds: int
    discovery_pending: bool
    observed_at: datetime.datetime
    error: None | str
    created_at: datetime.datetime
    trial_results: FabricTrialResults | Unset = UNSET
    burn_in_seconds: int | Unset = 0
    check_interval_seconds: int | Unset = 0
    skipped: list[SkippedResource] | None | Unset = UNSET
    skipped_count: int | Unset = 0
    paused: bool | Unset = False
    restored_from: datetime.datetime | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.fabric_config import FabricConfig  # noqa: PLC0415

        id = self.id

        name = self.name

        driver = self.driver

        config: dict[str, Any] | None
        if isinstance(self.config, FabricConfig):
            config = self.config.to_dict()
        else:
            config = self.config

        capabilities = self.capabilities.to_dict()

        observe_seconds = self.observe_seconds

        discovery_pending = self.discovery_pending

        observed_at = self.observed_at.isoformat()

        error: None | str
        error = self.error

        created_at = self.created_at.isoformat()

        trial_results: dict[str, Any] | Unset = UNSET
        if not isinstance(self.trial_results, Unset):
            trial_results = self.trial_results.to_dict()

        burn_in_seconds = self.burn_in_seconds

        check_interval_seconds = self.check_interval_seconds

        skipped: list[dict[str, Any]] | None | Unset
        if isinstance(self.skipped, Unset):
            skipped = UNSET
        elif isinstance(self.skipped, list):
            skipped = []
            for skipped_type_0_item_data in self.skipped:
                skipped_type_0_item = skipped_type_0_item_data.to_dict()
                skipped.append(skipped_type_0_item)

        else:
            skipped = self.skipped

        skipped_count = self.skipped_count

        paused = self.paused

        restored_from: None | str | Unset
        if isinstance(self.restored_from, Unset):
            restored_from = UNSET
        elif isinstance(self.restored_from, datetime.datetime):
            restored_from = self.restored_from.isoformat()
        else:
            restored_from = self.restored_from

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "driver": driver,
                "config": config,
                "capabilities": capabilities,
                "observe_seconds": observe_seconds,
                "discovery_pending": discovery_pending,
                "observed_at": observed_at,
                "error": error,
                "created_at": created_at,
            }
        )
        if trial_results is not UNSET:
            field_dict["trial_results"] = trial_results
        if burn_in_seconds is not UNSET:
            field_dict["burn_in_seconds"] = burn_in_seconds
        if check_interval_seconds is not UNSET:
            field_dict["check_interval_seconds"] = check_interval_seconds
        if skipped is not UNSET:
            field_dict["skipped"] = skipped
        if skipped_count is not UNSET:
            field_dict["skipped_count"] = skipped_count
        if paused is not UNSET:
            field_dict["paused"] = paused
        if restored_from is not UNSET:
            field_dict["restored_from"] = restored_from

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.capabilities import Capabilities  # noqa: PLC0415
        from ..models.fabric_config import FabricConfig  # noqa: PLC0415
        from ..models.fabric_trial_results import FabricTrialResults  # noqa: PLC0415
        from ..models.skipped_resource import SkippedResource  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        driver = d.pop("driver")

        def _parse_config(data: object) -> FabricConfig | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                config_type_0 = FabricConfig.from_dict(data)

                return config_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(FabricConfig | None, data)

        config = _parse_config(d.pop("config"))

        capabilities = Capabilities.from_dict(d.pop("capabilities"))

        observe_seconds = d.pop("observe_seconds")

        discovery_pending = d.pop("discovery_pending")

        observed_at = datetime.datetime.fromisoformat(d.pop("observed_at"))

        def _parse_error(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        error = _parse_error(d.pop("error"))

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        _trial_results = d.pop("trial_results", UNSET)
        trial_results: FabricTrialResults | Unset
        if isinstance(_trial_results, Unset):
            trial_results = UNSET
        else:
            trial_results = FabricTrialResults.from_dict(_trial_results)

        burn_in_seconds = d.pop("burn_in_seconds", UNSET)

        check_interval_seconds = d.pop("check_interval_seconds", UNSET)

        def _parse_skipped(data: object) -> list[SkippedResource] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                skipped_type_0 = []
                _skipped_type_0 = data
                for skipped_type_0_item_data in _skipped_type_0:
                    skipped_type_0_item = SkippedResource.from_dict(skipped_type_0_item_data)

                    skipped_type_0.append(skipped_type_0_item)

                return skipped_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[SkippedResource] | None | Unset, data)

        skipped = _parse_skipped(d.pop("skipped", UNSET))

        skipped_count = d.pop("skipped_count", UNSET)

        paused = d.pop("paused", UNSET)

        def _parse_restored_from(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                restored_from_type_0 = datetime.datetime.fromisoformat(data)

                return restored_from_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        restored_from = _parse_restored_from(d.pop("restored_from", UNSET))

        fabric = cls(
            id=id,
            name=name,
            driver=driver,
            config=config,
            capabilities=capabilities,
            observe_seconds=observe_seconds,
            discovery_pending=discovery_pending,
            observed_at=observed_at,
            error=error,
            created_at=created_at,
            trial_results=trial_results,
            burn_in_seconds=burn_in_seconds,
            check_interval_seconds=check_interval_seconds,
            skipped=skipped,
            skipped_count=skipped_count,
            paused=paused,
            restored_from=restored_from,
        )

        fabric.additional_properties = d
        return fabric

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
