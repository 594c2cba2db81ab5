from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.host_role import HostRole, check_host_role
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.host_links import HostLinks


T = TypeVar("T", bound="SiteHost")


@_attrs_define
class SiteHost:
    """The settings of a host that one of the fabrics has.

    Attributes:
        name (str): The host's name.
        fabric (None | str | Unset): Needed if two have such a host.
        optional (bool | None | Unset): True skips the entry if the site has no such host.
        hot_plug (bool | None | Unset): False if it must be off to change.
        agentless (bool | None | Unset): True lets devices move with no agent to check that it is safe.
        max_devices (int | None | Unset): How many pooled devices it can take; 0 for no limit.
        role (HostRole | None | Unset): `storage` keeps it for volumes.
        links (HostLinks | None | Unset): All that you state of its links.
    """

    name: str
    fabric: None | str | Unset = UNSET
    optional: bool | None | Unset = UNSET
    hot_plug: bool | None | Unset = UNSET
    agentless: bool | None | Unset = UNSET
    max_devices: int | None | Unset = UNSET
    role: HostRole | None | Unset = UNSET
    links: HostLinks | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        from ..models.host_links import HostLinks  # noqa: PLC0415

        name = self.name

        fabric: None | str | Unset
        if isinstance(self.fabric, Unset):
            fabric = UNSET
        else:
            fabric = self.fabric

        optional: bool | None | Unset
        if isinstance(self.optional, Unset):
            optional = UNSET
        else:
            optional = self.optional

        hot_plug: bool | None | Unset
        if isinstance(self.hot_plug, Unset):
            hot_plug = UNSET
        else:
            hot_plug = self.hot_plug

        agentless: bool | None | Unset
        if isinstance(self.agentless, Unset):
            agentless = UNSET
        else:
            agentless = self.agentless

        max_devices: int | None | Unset
        if isinstance(self.max_devices, Unset):
            max_devices = UNSET
        else:
            max_devices = self.max_devices

        role: None | str | Unset
        if isinstance(self.role, Unset):
            role = UNSET
        elif isinstance(self.role, str):
            role = self.role
        else:
            role = self.role

        links: dict[str, Any] | None | Unset
        if isinstance(self.links, Unset):
            links = UNSET
        elif isinstance(self.links, HostLinks):
            links = self.links.to_dict()
        else:
            links = self.links

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "name": name,
            }
        )
        if fabric is not UNSET:
            field_dict["fabric"] = fabric
        if optional is not UNSET:
            field_dict["optional"] = optional
        if hot_plug is not UNSET:
            field_dict["hot_plug"] = hot_plug
        if agentless is not UNSET:
            field_dict["agentless"] = agentless
        if max_devices is not UNSET:
            field_dict["max_devices"] = max_devices
        if role is not UNSET:
            field_dict["role"] = role
        if links is not UNSET:
            field_dict["links"] = links

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.host_links import HostLinks  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

        def _parse_fabric(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        fabric = _parse_fabric(d.pop("fabric", UNSET))

        def _parse_optional(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        optional = _parse_optional(d.pop("optional", UNSET))

        def _parse_hot_plug(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        hot_plug = _parse_hot_plug(d.pop("hot_plug", UNSET))

        def _parse_agentless(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        agentless = _parse_agentless(d.pop("agentless", UNSET))

        def _parse_max_devices(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        max_devices = _parse_max_devices(d.pop("max_devices", UNSET))

        def _parse_role(data: object) -> HostRole | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                role_type_0 = check_host_role(data)

                return role_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(HostRole | None | Unset, data)

        role = _parse_role(d.pop("role", UNSET))

        def _parse_links(data: object) -> HostLinks | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                links_type_0 = HostLinks.from_dict(data)

                return links_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(HostLinks | None | Unset, data)

        links = _parse_links(d.pop("links", UNSET))

        site_host = cls(
            name=name,
            fabric=fabric,
            optional=optional,
            hot_plug=hot_plug,
            agentless=agentless,
            max_devices=max_devices,
            role=role,
            links=links,
        )

        return site_host
