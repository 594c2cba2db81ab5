from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define

T = TypeVar("T", bound="LoginClaim")


@_attrs_define
class LoginClaim:
    """A `device_code`, or the part of an invitation's link after `#`, to trade for a token.

    Attributes:
        secret (str):
        machine (str): Names the token.
    """

    secret: str
    machine: str

    def to_dict(self) -> dict[str, Any]:
        secret = self.secret

        machine = self.machine

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "secret": secret,
                "machine": machine,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        secret = d.pop("secret")

        machine = d.pop("machine")

        login_claim = cls(
            secret=secret,
            machine=machine,
        )

        return login_claim
