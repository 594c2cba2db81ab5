from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.host_role import HostRole, check_host_role
from ..models.host_state import HostState, check_host_state
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.agent import Agent
    from ..models.host_links import HostLinks


T = TypeVar("T", bound="Host")


@_attrs_define
class Host:
    """A bare-metal server that devices can be attached to.

    Attributes:
        id (str):
        name (str):
        fabric (str):
        fabric_id (str):
        switch (None | str):
        max_devices (int | None):
        hot_plug (bool):
        state (HostState):
        in_service (bool):
        note (None | str): Why it is out of service.
        composition (None | str): Null also when it is another project's.
        composition_id (None | str):
        agent (Agent | None): Null until an agent has called in.
        links (HostLinks | Unset): How a host is connected, for placing and estimating. Null is unknown. Rates are one
            way.
        role (HostRole | Unset):
        present (bool | Unset): False if the fabric no longer lists it. Default: True.
        agentless (bool | Unset): Devices may be moved on it while it has no agent to check. Default: False.
        has_uncleaned_drive (bool | Unset): A built-in drive of it may hold a project's data, so it is not given out.
            Default: False.
        trial_id (None | str | Unset): The trial that it is set aside for.
        managed_by (None | str | Unset): That of its `composition`.
    """

    id: str
    name: str
    fabric: str
    fabric_id: str
    switch: None | str
    max_devices: int | None
    hot_plug: bool
    state: HostState
    in_service: bool
    note: None | str
    composition: None | str
    composition_id: None | str
    agent: Agent | None
    links: HostLinks | Unset = UNSET
    role: HostRole | Unset = UNSET
    present: bool | Unset = True
    agentless: bool | Unset = False
    has_uncleaned_drive: bool | Unset = False
    trial_id: None | str | Unset = UNSET
    managed_by: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.agent import Agent  # noqa: PLC0415

        id = self.id

        name = self.name

        fabric = self.fabric

        fabric_id = self.fabric_id

        switch: None | str
        switch = self.switch

        max_devices: int | None
        max_devices = self.max_devices

        hot_plug = self.hot_plug

        state: str = self.state

        in_service = self.in_service

        note: None | str
        note = self.note

        composition: None | str
        composition = self.composition

        composition_id: None | str
        composition_id = self.composition_id

        agent: dict[str, Any] | None
        if isinstance(self.agent, Agent):
            agent = self.agent.to_dict()
        else:
            agent = self.agent

        links: dict[str, Any] | Unset = UNSET
        if not isinstance(self.links, Unset):
            links = self.links.to_dict()

        role: str | Unset = UNSET
        if not isinstance(self.role, Unset):
            role = self.role

        present = self.present

        agentless = self.agentless

        has_uncleaned_drive = self.has_uncleaned_drive

        trial_id: None | str | Unset
        if isinstance(self.trial_id, Unset):
            trial_id = UNSET
        else:
            trial_id = self.trial_id

        managed_by: None | str | Unset
        if isinstance(self.managed_by, Unset):
            managed_by = UNSET
        else:
            managed_by = self.managed_by

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "fabric": fabric,
                "fabric_id": fabric_id,
                "switch": switch,
                "max_devices": max_devices,
                "hot_plug": hot_plug,
                "state": state,
                "in_service": in_service,
                "note": note,
                "composition": composition,
                "composition_id": composition_id,
                "agent": agent,
            }
        )
        if links is not UNSET:
            field_dict["links"] = links
        if role is not UNSET:
            field_dict["role"] = role
        if present is not UNSET:
            field_dict["present"] = present
        if agentless is not UNSET:
            field_dict["agentless"] = agentless
        if has_uncleaned_drive is not UNSET:
            field_dict["has_uncleaned_drive"] = has_uncleaned_drive
        if trial_id is not UNSET:
            field_dict["trial_id"] = trial_id
        if managed_by is not UNSET:
            field_dict["managed_by"] = managed_by

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.agent import Agent  # noqa: PLC0415
        from ..models.host_links import HostLinks  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        fabric = d.pop("fabric")

        fabric_id = d.pop("fabric_id")

        def _parse_switch(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        switch = _parse_switch(d.pop("switch"))

        def _parse_max_devices(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        max_devices = _parse_max_devices(d.pop("max_devices"))

        hot_plug = d.pop("hot_plug")

        state = check_host_state(d.pop("state"))

        in_service = d.pop("in_service")

        def _parse_note(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        note = _parse_note(d.pop("note"))

        def _parse_composition(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        composition = _parse_composition(d.pop("composition"))

        def _parse_composition_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        composition_id = _parse_composition_id(d.pop("composition_id"))

        def _parse_agent(data: object) -> Agent | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                agent_type_0 = Agent.from_dict(data)

                return agent_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Agent | None, data)

        agent = _parse_agent(d.pop("agent"))

        _links = d.pop("links", UNSET)
        links: HostLinks | Unset
        if isinstance(_links, Unset):
            links = UNSET
        else:
            links = HostLinks.from_dict(_links)

        _role = d.pop("role", UNSET)
        role: HostRole | Unset
        if isinstance(_role, Unset):
            role = UNSET
        else:
            role = check_host_role(_role)

        present = d.pop("present", UNSET)

        agentless = d.pop("agentless", UNSET)

        has_uncleaned_drive = d.pop("has_uncleaned_drive", UNSET)

        def _parse_trial_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        trial_id = _parse_trial_id(d.pop("trial_id", UNSET))

        def _parse_managed_by(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        managed_by = _parse_managed_by(d.pop("managed_by", UNSET))

        host = cls(
            id=id,
            name=name,
            fabric=fabric,
            fabric_id=fabric_id,
            switch=switch,
            max_devices=max_devices,
            hot_plug=hot_plug,
            state=state,
            in_service=in_service,
            note=note,
            composition=composition,
            composition_id=composition_id,
            agent=agent,
            links=links,
            role=role,
            present=present,
            agentless=agentless,
            has_uncleaned_drive=has_uncleaned_drive,
            trial_id=trial_id,
            managed_by=managed_by,
        )

        host.additional_properties = d
        return host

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
