from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define

T = TypeVar("T", bound="LoginRequestSpec")


@_attrs_define
class LoginRequestSpec:
    """A request to sign in a machine that has no browser.

    Attributes:
        machine (str): Shown to the person who approves, and names the token.
    """

    machine: str

    def to_dict(self) -> dict[str, Any]:
        machine = self.machine

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "machine": machine,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        machine = d.pop("machine")

        login_request_spec = cls(
            machine=machine,
        )

        return login_request_spec
