from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define

if TYPE_CHECKING:
    from ..models.fabric_update_config import FabricUpdateConfig


T = TypeVar("T", bound="FabricUpdate")


@_attrs_define
class FabricUpdate:
    """New driver settings.

    Attributes:
        config (FabricUpdateConfig): Each key replaces the stored one; null restores its default.
    """

    config: FabricUpdateConfig

    def to_dict(self) -> dict[str, Any]:
        config = self.config.to_dict()

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "config": config,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.fabric_update_config import FabricUpdateConfig  # noqa: PLC0415

        d = dict(src_dict)
        config = FabricUpdateConfig.from_dict(d.pop("config"))

        fabric_update = cls(
            config=config,
        )

        return fabric_update
