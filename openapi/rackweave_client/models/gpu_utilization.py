from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.measured import Measured


T = TypeVar("T", bound="GpuUtilization")


@_attrs_define
class GpuUtilization:
    """What an agent knows of one GPU's utilization.

    Attributes:
        identity (str):
        measured (Measured | None | Unset):
        unknown (None | str | Unset): Why it could not be measured.
    """

    identity: str
    measured: Measured | None | Unset = UNSET
    unknown: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        from ..models.measured import Measured  # noqa: PLC0415

        identity = self.identity

        measured: dict[str, Any] | None | Unset
        if isinstance(self.measured, Unset):
            measured = UNSET
        elif isinstance(self.measured, Measured):
            measured = self.measured.to_dict()
        else:
            measured = self.measured

        unknown: None | str | Unset
        if isinstance(self.unknown, Unset):
            unknown = UNSET
        else:
            unknown = self.unknown

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "identity": identity,
            }
        )
        if measured is not UNSET:
            field_dict["measured"] = measured
        if unknown is not UNSET:
            field_dict["unknown"] = unknown

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.measured import Measured  # noqa: PLC0415

        d = dict(src_dict)
        identity = d.pop("identity")

        def _parse_measured(data: object) -> Measured | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                measured_type_0 = Measured.from_dict(data)

                return measured_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Measured | None | Unset, data)

        measured = _parse_measured(d.pop("measured", UNSET))

        def _parse_unknown(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        unknown = _parse_unknown(d.pop("unknown", UNSET))

        gpu_utilization = cls(
            identity=identity,
            measured=measured,
            unknown=unknown,
        )

        return gpu_utilization
