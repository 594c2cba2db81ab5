from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

T = TypeVar("T", bound="Finding")


@_attrs_define
class Finding:
    """The result of a task for one expected device.

    Attributes:
        device_id (str):
        identities (list[str] | Unset):
        problems (list[str] | Unset): Any of these fails the task.
        warnings (list[str] | Unset):
        faulty (bool | Unset): The problems are the device's own and not the host's, so a spare would work. Default:
            False.
        zeroed (bool | Unset): For `quiesce`: it is memory, and the host has overwritten all of it. Default: False.
    """

    device_id: str
    identities: list[str] | Unset = UNSET
    problems: list[str] | Unset = UNSET
    warnings: list[str] | Unset = UNSET
    faulty: bool | Unset = False
    zeroed: bool | Unset = False

    def to_dict(self) -> dict[str, Any]:
        device_id = self.device_id

        identities: list[str] | Unset = UNSET
        if not isinstance(self.identities, Unset):
            identities = self.identities

        problems: list[str] | Unset = UNSET
        if not isinstance(self.problems, Unset):
            problems = self.problems

        warnings: list[str] | Unset = UNSET
        if not isinstance(self.warnings, Unset):
            warnings = self.warnings

        faulty = self.faulty

        zeroed = self.zeroed

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "device_id": device_id,
            }
        )
        if identities is not UNSET:
            field_dict["identities"] = identities
        if problems is not UNSET:
            field_dict["problems"] = problems
        if warnings is not UNSET:
            field_dict["warnings"] = warnings
        if faulty is not UNSET:
            field_dict["faulty"] = faulty
        if zeroed is not UNSET:
            field_dict["zeroed"] = zeroed

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        device_id = d.pop("device_id")

        identities = cast(list[str], d.pop("identities", UNSET))

        problems = cast(list[str], d.pop("problems", UNSET))

        warnings = cast(list[str], d.pop("warnings", UNSET))

        faulty = d.pop("faulty", UNSET)

        zeroed = d.pop("zeroed", UNSET)

        finding = cls(
            device_id=device_id,
            identities=identities,
            problems=problems,
            warnings=warnings,
            faulty=faulty,
            zeroed=zeroed,
        )

        return finding
