from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define

from ..types import UNSET, Unset

T = TypeVar("T", bound="CheckSpec")


@_attrs_define
class CheckSpec:
    """A request that the server check a GPU, as soon as that and a host are free.

    Attributes:
        burn_in_seconds (int | Unset): How long to keep it under load. Default: 0.
    """

    burn_in_seconds: int | Unset = 0

    def to_dict(self) -> dict[str, Any]:
        burn_in_seconds = self.burn_in_seconds

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if burn_in_seconds is not UNSET:
            field_dict["burn_in_seconds"] = burn_in_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        burn_in_seconds = d.pop("burn_in_seconds", UNSET)

        check_spec = cls(
            burn_in_seconds=burn_in_seconds,
        )

        return check_spec
