from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

T = TypeVar("T", bound="SshServer")


@_attrs_define
class SshServer:
    """Where a host's sshd is reached, and how it proves itself.

    Attributes:
        address (str):
        port (int):
        host_keys (list[str]):
    """

    address: str
    port: int
    host_keys: list[str]

    def to_dict(self) -> dict[str, Any]:
        address = self.address

        port = self.port

        host_keys = self.host_keys

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "address": address,
                "port": port,
                "host_keys": host_keys,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        address = d.pop("address")

        port = d.pop("port")

        host_keys = cast(list[str], d.pop("host_keys"))

        ssh_server = cls(
            address=address,
            port=port,
            host_keys=host_keys,
        )

        return ssh_server
