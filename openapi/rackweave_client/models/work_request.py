from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

T = TypeVar("T", bound="WorkRequest")


@_attrs_define
class WorkRequest:
    """An idle agent asks for work.

    Attributes:
        instance (str): New each time that the agent starts.
        version (str):
        data_roots (list[str] | Unset):
        keeps_files_of (None | str | Unset): The composition whose staged data it holds. The server answers at once when
            that one has left the host.
    """

    instance: str
    version: str
    data_roots: list[str] | Unset = UNSET
    keeps_files_of: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        instance = self.instance

        version = self.version

        data_roots: list[str] | Unset = UNSET
        if not isinstance(self.data_roots, Unset):
            data_roots = self.data_roots

        keeps_files_of: None | str | Unset
        if isinstance(self.keeps_files_of, Unset):
            keeps_files_of = UNSET
        else:
            keeps_files_of = self.keeps_files_of

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "instance": instance,
                "version": version,
            }
        )
        if data_roots is not UNSET:
            field_dict["data_roots"] = data_roots
        if keeps_files_of is not UNSET:
            field_dict["keeps_files_of"] = keeps_files_of

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        instance = d.pop("instance")

        version = d.pop("version")

        data_roots = cast(list[str], d.pop("data_roots", UNSET))

        def _parse_keeps_files_of(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        keeps_files_of = _parse_keeps_files_of(d.pop("keeps_files_of", UNSET))

        work_request = cls(
            instance=instance,
            version=version,
            data_roots=data_roots,
            keeps_files_of=keeps_files_of,
        )

        return work_request
