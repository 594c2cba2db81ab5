from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

T = TypeVar("T", bound="Capabilities")


@_attrs_define
class Capabilities:
    """What a fabric's driver can do.

    Attributes:
        p2p (bool | Unset): Switches GPU peer-to-peer on for a host. Default: False.
        erase (bool | Unset): Erases a drive securely. Default: False.
        hot_plug (bool | Unset): Moves devices while a host runs. Default: True.
        power (bool | Unset): Switches a host off and on. Default: False.
        power_except (list[str] | Unset): The hosts that it cannot switch, in spite of `power`.
        simulated (bool | Unset): The devices are not real. Default: False.
        ruled_out (list[str] | Unset): Those of the above that the driver declares, but that failed their trial.
    """

    p2p: bool | Unset = False
    erase: bool | Unset = False
    hot_plug: bool | Unset = True
    power: bool | Unset = False
    power_except: list[str] | Unset = UNSET
    simulated: bool | Unset = False
    ruled_out: list[str] | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        p2p = self.p2p

        erase = self.erase

        hot_plug = self.hot_plug

        power = self.power

        power_except: list[str] | Unset = UNSET
        if not isinstance(self.power_except, Unset):
            power_except = self.power_except

        simulated = self.simulated

        ruled_out: list[str] | Unset = UNSET
        if not isinstance(self.ruled_out, Unset):
            ruled_out = self.ruled_out

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if p2p is not UNSET:
            field_dict["p2p"] = p2p
        if erase is not UNSET:
            field_dict["erase"] = erase
        if hot_plug is not UNSET:
            field_dict["hot_plug"] = hot_plug
        if power is not UNSET:
            field_dict["power"] = power
        if power_except is not UNSET:
            field_dict["power_except"] = power_except
        if simulated is not UNSET:
            field_dict["simulated"] = simulated
        if ruled_out is not UNSET:
            field_dict["ruled_out"] = ruled_out

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        p2p = d.pop("p2p", UNSET)

        erase = d.pop("erase", UNSET)

        hot_plug = d.pop("hot_plug", UNSET)

        power = d.pop("power", UNSET)

        power_except = cast(list[str], d.pop("power_except", UNSET))

        simulated = d.pop("simulated", UNSET)

        ruled_out = cast(list[str], d.pop("ruled_out", UNSET))

        capabilities = cls(
            p2p=p2p,
            erase=erase,
            hot_plug=hot_plug,
            power=power,
            power_except=power_except,
            simulated=simulated,
            ruled_out=ruled_out,
        )

        capabilities.additional_properties = d
        return capabilities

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
