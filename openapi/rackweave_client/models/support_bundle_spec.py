from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.doctor_finding import DoctorFinding


T = TypeVar("T", bound="SupportBundleSpec")


@_attrs_define
class SupportBundleSpec:
    """What the caller adds to the bundle. Its names are replaced like all the others.

    Attributes:
        doctor (list[DoctorFinding] | None | Unset):
        doctor_host (None | str | Unset): The machine that `doctor` ran on.
    """

    doctor: list[DoctorFinding] | None | Unset = UNSET
    doctor_host: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        doctor: list[dict[str, Any]] | None | Unset
        if isinstance(self.doctor, Unset):
            doctor = UNSET
        elif isinstance(self.doctor, list):
            doctor = []
            for doctor_type_0_item_data in self.doctor:
                doctor_type_0_item = doctor_type_0_item_data.to_dict()
                doctor.append(doctor_type_0_item)

        else:
            doctor = self.doctor

        doctor_host: None | str | Unset
        if isinstance(self.doctor_host, Unset):
            doctor_host = UNSET
        else:
            doctor_host = self.doctor_host

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if doctor is not UNSET:
            field_dict["doctor"] = doctor
        if doctor_host is not UNSET:
            field_dict["doctor_host"] = doctor_host

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.doctor_finding import DoctorFinding  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_doctor(data: object) -> list[DoctorFinding] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                doctor_type_0 = []
                _doctor_type_0 = data
                for doctor_type_0_item_data in _doctor_type_0:
                    doctor_type_0_item = DoctorFinding.from_dict(doctor_type_0_item_data)

                    doctor_type_0.append(doctor_type_0_item)

                return doctor_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[DoctorFinding] | None | Unset, data)

        doctor = _parse_doctor(d.pop("doctor", UNSET))

        def _parse_doctor_host(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        doctor_host = _parse_doctor_host(d.pop("doctor_host", UNSET))

        support_bundle_spec = cls(
            doctor=doctor,
            doctor_host=doctor_host,
        )

        return support_bundle_spec
