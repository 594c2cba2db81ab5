from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

T = TypeVar("T", bound="HandoverSpec")


@_attrs_define
class HandoverSpec:
    """Work to give to another person, or to its project as a whole.

    Attributes:
        to (None | str | Unset): A member of the work's projects.
        to_project (bool | Unset): Let every member change it instead. Default: False.
        work (list[str] | None | Unset): Names or ids. Default: all that the caller may change.
    """

    to: None | str | Unset = UNSET
    to_project: bool | Unset = False
    work: list[str] | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        to: None | str | Unset
        if isinstance(self.to, Unset):
            to = UNSET
        else:
            to = self.to

        to_project = self.to_project

        work: list[str] | None | Unset
        if isinstance(self.work, Unset):
            work = UNSET
        elif isinstance(self.work, list):
            work = self.work

        else:
            work = self.work

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if to is not UNSET:
            field_dict["to"] = to
        if to_project is not UNSET:
            field_dict["to_project"] = to_project
        if work is not UNSET:
            field_dict["work"] = work

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_to(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        to = _parse_to(d.pop("to", UNSET))

        to_project = d.pop("to_project", UNSET)

        def _parse_work(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                work_type_0 = cast(list[str], data)

                return work_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[str] | None | Unset, data)

        work = _parse_work(d.pop("work", UNSET))

        handover_spec = cls(
            to=to,
            to_project=to_project,
            work=work,
        )

        return handover_spec
