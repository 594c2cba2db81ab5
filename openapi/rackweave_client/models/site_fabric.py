from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.site_fabric_config_type_0 import SiteFabricConfigType0


T = TypeVar("T", bound="SiteFabric")


@_attrs_define
class SiteFabric:
    """A fabric that should be registered.

    Attributes:
        name (str):
        driver (str): An installed driver, such as `liqid`.
        config (None | SiteFabricConfigType0 | Unset): All of the driver's settings. Secrets are references.
        observe (None | str | Unset): How often to look for drift.
        burn_in (None | str | Unset): How long new and repaired GPUs are tested before they are used.
        check_interval (None | str | Unset): How often each free GPU is checked.
    """

    name: str
    driver: str
    config: None | SiteFabricConfigType0 | Unset = UNSET
    observe: None | str | Unset = UNSET
    burn_in: None | str | Unset = UNSET
    check_interval: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        from ..models.site_fabric_config_type_0 import SiteFabricConfigType0  # noqa: PLC0415

        name = self.name

        driver = self.driver

        config: dict[str, Any] | None | Unset
        if isinstance(self.config, Unset):
            config = UNSET
        elif isinstance(self.config, SiteFabricConfigType0):
            config = self.config.to_dict()
        else:
            config = self.config

        observe: None | str | Unset
        if isinstance(self.observe, Unset):
            observe = UNSET
        else:
            observe = self.observe

        burn_in: None | str | Unset
        if isinstance(self.burn_in, Unset):
            burn_in = UNSET
        else:
            burn_in = self.burn_in

        check_interval: None | str | Unset
        if isinstance(self.check_interval, Unset):
            check_interval = UNSET
        else:
            check_interval = self.check_interval

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "name": name,
                "driver": driver,
            }
        )
        if config is not UNSET:
            field_dict["config"] = config
        if observe is not UNSET:
            field_dict["observe"] = observe
        if burn_in is not UNSET:
            field_dict["burn_in"] = burn_in
        if check_interval is not UNSET:
            field_dict["check_interval"] = check_interval

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.site_fabric_config_type_0 import SiteFabricConfigType0  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

        driver = d.pop("driver")

        def _parse_config(data: object) -> None | SiteFabricConfigType0 | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                config_type_0 = SiteFabricConfigType0.from_dict(data)

                return config_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | SiteFabricConfigType0 | Unset, data)

        config = _parse_config(d.pop("config", UNSET))

        def _parse_observe(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        observe = _parse_observe(d.pop("observe", UNSET))

        def _parse_burn_in(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        burn_in = _parse_burn_in(d.pop("burn_in", UNSET))

        def _parse_check_interval(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        check_interval = _parse_check_interval(d.pop("check_interval", UNSET))

        site_fabric = cls(
            name=name,
            driver=driver,
            config=config,
            observe=observe,
            burn_in=burn_in,
            check_interval=check_interval,
        )

        return site_fabric
