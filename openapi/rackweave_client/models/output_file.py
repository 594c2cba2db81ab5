from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define

T = TypeVar("T", bound="OutputFile")


@_attrs_define
class OutputFile:
    """A regular file in a job's output folder. Links and empty folders are not kept.

    Attributes:
        path (str):
        digest (str): SHA-256, in hexadecimal.
        bytes_ (int):
    """

    path: str
    digest: str
    bytes_: int

    def to_dict(self) -> dict[str, Any]:
        path = self.path

        digest = self.digest

        bytes_ = self.bytes_

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "path": path,
                "digest": digest,
                "bytes": bytes_,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        path = d.pop("path")

        digest = d.pop("digest")

        bytes_ = d.pop("bytes")

        output_file = cls(
            path=path,
            digest=digest,
            bytes_=bytes_,
        )

        return output_file
