from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

T = TypeVar("T", bound="TrialSpec")


@_attrs_define
class TrialSpec:
    """The spare parts to try a fabric on, and what may be done to them.

    Attributes:
        host (str): A free host.
        devices (list[str]): Free devices or held drives. Three GPUs and a drive allow the most checks.
        erase (list[str] | Unset): The drives among `devices` whose data may be destroyed.
        allow_power_cycle (bool | Unset): The host may be switched off. Default: False.
        ignore_agent (bool | Unset): Move devices without asking the host's agent. That can crash the host. Default:
            False.
    """

    host: str
    devices: list[str]
    erase: list[str] | Unset = UNSET
    allow_power_cycle: bool | Unset = False
    ignore_agent: bool | Unset = False

    def to_dict(self) -> dict[str, Any]:
        host = self.host

        devices = self.devices

        erase: list[str] | Unset = UNSET
        if not isinstance(self.erase, Unset):
            erase = self.erase

        allow_power_cycle = self.allow_power_cycle

        ignore_agent = self.ignore_agent

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "host": host,
                "devices": devices,
            }
        )
        if erase is not UNSET:
            field_dict["erase"] = erase
        if allow_power_cycle is not UNSET:
            field_dict["allow_power_cycle"] = allow_power_cycle
        if ignore_agent is not UNSET:
            field_dict["ignore_agent"] = ignore_agent

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        host = d.pop("host")

        devices = cast(list[str], d.pop("devices"))

        erase = cast(list[str], d.pop("erase", UNSET))

        allow_power_cycle = d.pop("allow_power_cycle", UNSET)

        ignore_agent = d.pop("ignore_agent", UNSET)

        trial_spec = cls(
            host=host,
            devices=devices,
            erase=erase,
            allow_power_cycle=allow_power_cycle,
            ignore_agent=ignore_agent,
        )

        return trial_spec
