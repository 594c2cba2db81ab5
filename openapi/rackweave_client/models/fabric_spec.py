from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.fabric_spec_config import FabricSpecConfig


T = TypeVar("T", bound="FabricSpec")


@_attrs_define
class FabricSpec:
    """A fabric to register.

    Attributes:
        name (str):
        driver (str): An installed driver, such as `mock`.
        config (FabricSpecConfig | Unset): The driver's settings.
        observe_seconds (int | None | Unset): How often to look for drift; 0 for never.
        burn_in_seconds (int | None | Unset): New and repaired GPUs wait for a burn-in this long. Default: 0, for none.
        check_interval_seconds (int | None | Unset): How often the server checks each free GPU. Default: 0, for never.
    """

    name: str
    driver: str
    config: FabricSpecConfig | Unset = UNSET
    observe_seconds: int | None | Unset = UNSET
    burn_in_seconds: int | None | Unset = UNSET
    check_interval_seconds: int | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        driver = self.driver

        config: dict[str, Any] | Unset = UNSET
        if not isinstance(self.config, Unset):
            config = self.config.to_dict()

        observe_seconds: int | None | Unset
        if isinstance(self.observe_seconds, Unset):
            observe_seconds = UNSET
        else:
            observe_seconds = self.observe_seconds

        burn_in_seconds: int | None | Unset
        if isinstance(self.burn_in_seconds, Unset):
            burn_in_seconds = UNSET
        else:
            burn_in_seconds = self.burn_in_seconds

        check_interval_seconds: int | None | Unset
        if isinstance(self.check_interval_seconds, Unset):
            check_interval_seconds = UNSET
        else:
            check_interval_seconds = self.check_interval_seconds

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "name": name,
                "driver": driver,
            }
        )
        if config is not UNSET:
            field_dict["config"] = config
        if observe_seconds is not UNSET:
            field_dict["observe_seconds"] = observe_seconds
        if burn_in_seconds is not UNSET:
            field_dict["burn_in_seconds"] = burn_in_seconds
        if check_interval_seconds is not UNSET:
            field_dict["check_interval_seconds"] = check_interval_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.fabric_spec_config import FabricSpecConfig  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

        driver = d.pop("driver")

        _config = d.pop("config", UNSET)
        config: FabricSpecConfig | Unset
        if isinstance(_config, Unset):
            config = UNSET
        else:
            config = FabricSpecConfig.from_dict(_config)

        def _parse_observe_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        observe_seconds = _parse_observe_seconds(d.pop("observe_seconds", UNSET))

        def _parse_burn_in_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        burn_in_seconds = _parse_burn_in_seconds(d.pop("burn_in_seconds", UNSET))

        def _parse_check_interval_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        check_interval_seconds = _parse_check_interval_seconds(
            d.pop("check_interval_seconds", UNSET)
        )

        fabric_spec = cls(
            name=name,
            driver=driver,
            config=config,
            observe_seconds=observe_seconds,
            burn_in_seconds=burn_in_seconds,
            check_interval_seconds=check_interval_seconds,
        )

        return fabric_spec
