from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.capabilities import Capabilities
    from ..models.fabric_config import FabricConfig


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

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.capabilities import Capabilities  # noqa: PLC0415
        from ..models.fabric_config import FabricConfig  # noqa: PLC0415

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
