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
    """

    name: str
    driver: str
    config: FabricSpecConfig | Unset = UNSET
    observe_seconds: int | None | Unset = UNSET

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

        fabric_spec = cls(
            name=name,
            driver=driver,
            config=config,
            observe_seconds=observe_seconds,
        )

        return fabric_spec
