from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.node_login import NodeLogin


T = TypeVar("T", bound="CompositionLogins")


@_attrs_define
class CompositionLogins:
    """Who may log in to a composition, and how the caller does.

    Attributes:
        id (str): The composition's.
        name (str):
        owner (None | str): The person whose it is. Null if it is the whole project's.
        shared_with (list[str]): The people who may log in besides its owner.
        may_share (bool): Whether the caller may change that, and `scratch`.
        scratch (bool): Whether each node is to mount a pooled drive as scratch.
        nodes (list[NodeLogin]):
        settled (bool): False while a host that is online has a change to make.
    """

    id: str
    name: str
    owner: None | str
    shared_with: list[str]
    may_share: bool
    scratch: bool
    nodes: list[NodeLogin]
    settled: bool
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        owner: None | str
        owner = self.owner

        shared_with = self.shared_with

        may_share = self.may_share

        scratch = self.scratch

        nodes = []
        for nodes_item_data in self.nodes:
            nodes_item = nodes_item_data.to_dict()
            nodes.append(nodes_item)

        settled = self.settled

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "owner": owner,
                "shared_with": shared_with,
                "may_share": may_share,
                "scratch": scratch,
                "nodes": nodes,
                "settled": settled,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.node_login import NodeLogin  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        def _parse_owner(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        owner = _parse_owner(d.pop("owner"))

        shared_with = cast(list[str], d.pop("shared_with"))

        may_share = d.pop("may_share")

        scratch = d.pop("scratch")

        nodes = []
        _nodes = d.pop("nodes")
        for nodes_item_data in _nodes:
            nodes_item = NodeLogin.from_dict(nodes_item_data)

            nodes.append(nodes_item)

        settled = d.pop("settled")

        composition_logins = cls(
            id=id,
            name=name,
            owner=owner,
            shared_with=shared_with,
            may_share=may_share,
            scratch=scratch,
            nodes=nodes,
            settled=settled,
        )

        composition_logins.additional_properties = d
        return composition_logins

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
