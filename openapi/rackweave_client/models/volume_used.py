from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="VolumeUsed")


@_attrs_define
class VolumeUsed:
    """The volume that a run's data came from, as it was when the run started.

    Attributes:
        id (str):
        name (str):
        simulated (bool): If true, no figure is one of NVMe-oF.
        stand_in (None | str): The folder that was read for a simulated one.
        protection (str):
        drives (int):
        transport (str): `tcp` or `rdma`; `rdma+tcp` if the nodes differ.
        degraded (bool):
    """

    id: str
    name: str
    simulated: bool
    stand_in: None | str
    protection: str
    drives: int
    transport: str
    degraded: bool
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        simulated = self.simulated

        stand_in: None | str
        stand_in = self.stand_in

        protection = self.protection

        drives = self.drives

        transport = self.transport

        degraded = self.degraded

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "simulated": simulated,
                "stand_in": stand_in,
                "protection": protection,
                "drives": drives,
                "transport": transport,
                "degraded": degraded,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        simulated = d.pop("simulated")

        def _parse_stand_in(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        stand_in = _parse_stand_in(d.pop("stand_in"))

        protection = d.pop("protection")

        drives = d.pop("drives")

        transport = d.pop("transport")

        degraded = d.pop("degraded")

        volume_used = cls(
            id=id,
            name=name,
            simulated=simulated,
            stand_in=stand_in,
            protection=protection,
            drives=drives,
            transport=transport,
            degraded=degraded,
        )

        volume_used.additional_properties = d
        return volume_used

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
