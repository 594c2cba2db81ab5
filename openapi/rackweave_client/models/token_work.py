from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.work_kind import WorkKind, check_work_kind

T = TypeVar("T", bound="TokenWork")


@_attrs_define
class TokenWork:
    """A piece of work, such as a composition or a job, of a token or a person.

    Attributes:
        kind (WorkKind):
        id (str):
        name (str):
        project (str):
    """

    kind: WorkKind
    id: str
    name: str
    project: str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        kind: str = self.kind

        id = self.id

        name = self.name

        project = self.project

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "kind": kind,
                "id": id,
                "name": name,
                "project": project,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        kind = check_work_kind(d.pop("kind"))

        id = d.pop("id")

        name = d.pop("name")

        project = d.pop("project")

        token_work = cls(
            kind=kind,
            id=id,
            name=name,
            project=project,
        )

        token_work.additional_properties = d
        return token_work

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
