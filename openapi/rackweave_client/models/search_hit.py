from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.search_kind import SearchKind, check_search_kind
from ..types import UNSET, Unset

T = TypeVar("T", bound="SearchHit")


@_attrs_define
class SearchHit:
    """One thing that a search found. A field that its kind does not have is null.

    Attributes:
        kind (SearchKind):
        id (str):
        name (str):
        exact (bool): The text is its whole name, id or serial, or a whole label.
        state (None | str | Unset):
        fabric (None | str | Unset):
        fabric_id (None | str | Unset):
        project (None | str | Unset):
        matched (None | str | Unset): The serial or label that has the text, as in `rack=B4`.
    """

    kind: SearchKind
    id: str
    name: str
    exact: bool
    state: None | str | Unset = UNSET
    fabric: None | str | Unset = UNSET
    fabric_id: None | str | Unset = UNSET
    project: None | str | Unset = UNSET
    matched: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        kind: str = self.kind

        id = self.id

        name = self.name

        exact = self.exact

        state: None | str | Unset
        if isinstance(self.state, Unset):
            state = UNSET
        else:
            state = self.state

        fabric: None | str | Unset
        if isinstance(self.fabric, Unset):
            fabric = UNSET
        else:
            fabric = self.fabric

        fabric_id: None | str | Unset
        if isinstance(self.fabric_id, Unset):
            fabric_id = UNSET
        else:
            fabric_id = self.fabric_id

        project: None | str | Unset
        if isinstance(self.project, Unset):
            project = UNSET
        else:
            project = self.project

        matched: None | str | Unset
        if isinstance(self.matched, Unset):
            matched = UNSET
        else:
            matched = self.matched

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "kind": kind,
                "id": id,
                "name": name,
                "exact": exact,
            }
        )
        if state is not UNSET:
            field_dict["state"] = state
        if fabric is not UNSET:
            field_dict["fabric"] = fabric
        if fabric_id is not UNSET:
            field_dict["fabric_id"] = fabric_id
        if project is not UNSET:
            field_dict["project"] = project
        if matched is not UNSET:
            field_dict["matched"] = matched

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        kind = check_search_kind(d.pop("kind"))

        id = d.pop("id")

        name = d.pop("name")

        exact = d.pop("exact")

        def _parse_state(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        state = _parse_state(d.pop("state", UNSET))

        def _parse_fabric(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        fabric = _parse_fabric(d.pop("fabric", UNSET))

        def _parse_fabric_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        fabric_id = _parse_fabric_id(d.pop("fabric_id", UNSET))

        def _parse_project(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        project = _parse_project(d.pop("project", UNSET))

        def _parse_matched(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        matched = _parse_matched(d.pop("matched", UNSET))

        search_hit = cls(
            kind=kind,
            id=id,
            name=name,
            exact=exact,
            state=state,
            fabric=fabric,
            fabric_id=fabric_id,
            project=project,
            matched=matched,
        )

        search_hit.additional_properties = d
        return search_hit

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
