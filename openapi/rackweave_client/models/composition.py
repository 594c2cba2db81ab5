from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.composition_state import CompositionState, check_composition_state

if TYPE_CHECKING:
    from ..models.node import Node
    from ..models.shape import Shape


T = TypeVar("T", bound="Composition")


@_attrs_define
class Composition:
    """One or more nodes, composed and released together.

    Attributes:
        id (str):
        name (str):
        project (str):
        state (CompositionState):
        reason (None | str): Why it failed, is degraded, or is held up.
        rolled_back (bool): The latest change could not be made, and is undone.
        request (Shape): What was asked for each node. Exact devices appear by id.
        allow_power_cycle (bool):
        auto_repair (bool):
        node_count (int):
        p2p (bool): Whether GPU peer-to-peer is part of every node.
        nodes (list[Node]):
        created_by (str):
        created_at (datetime.datetime):
        updated_at (datetime.datetime):
        ended_at (datetime.datetime | None):
    """

    id: str
    name: str
    project: str
    state: CompositionState
    reason: None | str
    rolled_back: bool
    request: Shape
    allow_power_cycle: bool
    auto_repair: bool
    node_count: int
    p2p: bool
    nodes: list[Node]
    created_by: str
    created_at: datetime.datetime
    updated_at: datetime.datetime
    ended_at: datetime.datetime | None
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        project = self.project

        state: str = self.state

        reason: None | str
        reason = self.reason

        rolled_back = self.rolled_back

        request = self.request.to_dict()

        allow_power_cycle = self.allow_power_cycle

        auto_repair = self.auto_repair

        node_count = self.node_count

        p2p = self.p2p

        nodes = []
        for nodes_item_data in self.nodes:
            nodes_item = nodes_item_data.to_dict()
            nodes.append(nodes_item)

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        updated_at = self.updated_at.isoformat()

        ended_at: None | str
        if isinstance(self.ended_at, datetime.datetime):
            ended_at = self.ended_at.isoformat()
        else:
            ended_at = self.ended_at

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "project": project,
                "state": state,
                "reason": reason,
                "rolled_back": rolled_back,
                "request": request,
                "allow_power_cycle": allow_power_cycle,
                "auto_repair": auto_repair,
                "node_count": node_count,
                "p2p": p2p,
                "nodes": nodes,
                "created_by": created_by,
                "created_at": created_at,
                "updated_at": updated_at,
                "ended_at": ended_at,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.node import Node  # noqa: PLC0415
        from ..models.shape import Shape  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        project = d.pop("project")

        state = check_composition_state(d.pop("state"))

        def _parse_reason(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        reason = _parse_reason(d.pop("reason"))

        rolled_back = d.pop("rolled_back")

        request = Shape.from_dict(d.pop("request"))

        allow_power_cycle = d.pop("allow_power_cycle")

        auto_repair = d.pop("auto_repair")

        node_count = d.pop("node_count")

        p2p = d.pop("p2p")

        nodes = []
        _nodes = d.pop("nodes")
        for nodes_item_data in _nodes:
            nodes_item = Node.from_dict(nodes_item_data)

            nodes.append(nodes_item)

        created_by = d.pop("created_by")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        updated_at = datetime.datetime.fromisoformat(d.pop("updated_at"))

        def _parse_ended_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                ended_at_type_0 = datetime.datetime.fromisoformat(data)

                return ended_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        ended_at = _parse_ended_at(d.pop("ended_at"))

        composition = cls(
            id=id,
            name=name,
            project=project,
            state=state,
            reason=reason,
            rolled_back=rolled_back,
            request=request,
            allow_power_cycle=allow_power_cycle,
            auto_repair=auto_repair,
            node_count=node_count,
            p2p=p2p,
            nodes=nodes,
            created_by=created_by,
            created_at=created_at,
            updated_at=updated_at,
            ended_at=ended_at,
        )

        composition.additional_properties = d
        return composition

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
