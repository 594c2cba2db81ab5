from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define

T = TypeVar("T", bound="JoinRequest")


@_attrs_define
class JoinRequest:
    """An enrolment token to trade, and the host that is joining.

    Attributes:
        secret (str):
        host (str): The host's name or id. A machine's own name, such as `ada.example.org`, also finds the host `ada`.
    """

    secret: str
    host: str

    def to_dict(self) -> dict[str, Any]:
        secret = self.secret

        host = self.host

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "secret": secret,
                "host": host,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        secret = d.pop("secret")

        host = d.pop("host")

        join_request = cls(
            secret=secret,
            host=host,
        )

        return join_request
