from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.device_kind import DeviceKind, check_device_kind
from ..types import UNSET, Unset

T = TypeVar("T", bound="ExpectedDevice")


@_attrs_define
class ExpectedDevice:
    """A device that the fabric shows attached to the host.

    Attributes:
        id (str):
        name (str):
        kind (DeviceKind):
        serial (None | str):
        identities (list[str]): What the host matched it to before. Several, for devices that arrived together and
            cannot be told apart.
        leaving (bool): For `quiesce`: it is about to be detached. For `clean`: it is built in, and the composition is
            giving it up.
        capacity_gib (float | None | Unset):
        arriving (bool | Unset): For `verify`: the composition has not had it before, so its settings are to be reset.
            Default: False.
        erase (bool | Unset): For `clean`: this drive is to be erased. Default: False.
    """

    id: str
    name: str
    kind: DeviceKind
    serial: None | str
    identities: list[str]
    leaving: bool
    capacity_gib: float | None | Unset = UNSET
    arriving: bool | Unset = False
    erase: bool | Unset = False
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        kind: str = self.kind

        serial: None | str
        serial = self.serial

        identities = self.identities

        leaving = self.leaving

        capacity_gib: float | None | Unset
        if isinstance(self.capacity_gib, Unset):
            capacity_gib = UNSET
        else:
            capacity_gib = self.capacity_gib

        arriving = self.arriving

        erase = self.erase

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "kind": kind,
                "serial": serial,
                "identities": identities,
                "leaving": leaving,
            }
        )
        if capacity_gib is not UNSET:
            field_dict["capacity_gib"] = capacity_gib
        if arriving is not UNSET:
            field_dict["arriving"] = arriving
        if erase is not UNSET:
            field_dict["erase"] = erase

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        kind = check_device_kind(d.pop("kind"))

        def _parse_serial(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        serial = _parse_serial(d.pop("serial"))

        identities = cast(list[str], d.pop("identities"))

        leaving = d.pop("leaving")

        def _parse_capacity_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        capacity_gib = _parse_capacity_gib(d.pop("capacity_gib", UNSET))

        arriving = d.pop("arriving", UNSET)

        erase = d.pop("erase", UNSET)

        expected_device = cls(
            id=id,
            name=name,
            kind=kind,
            serial=serial,
            identities=identities,
            leaving=leaving,
            capacity_gib=capacity_gib,
            arriving=arriving,
            erase=erase,
        )

        expected_device.additional_properties = d
        return expected_device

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
