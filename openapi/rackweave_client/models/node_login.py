from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.login_obstacle import LoginObstacle, check_login_obstacle
from ..types import UNSET, Unset

T = TypeVar("T", bound="NodeLogin")


@_attrs_define
class NodeLogin:
    """How the caller logs in to one node, or why they cannot.

    Attributes:
        host (str):
        address (None | str | Unset): Null if the host takes no logins.
        port (int | None | Unset):
        host_keys (list[str] | Unset): For `known_hosts`.
        account (None | str | Unset): Null if there is an `obstacle`.
        needs_key (bool | Unset): Whether the host goes by the keys that Rackweave has. If not, it has the site's own
            accounts and authentication. Default: False.
        obstacle (LoginObstacle | None | Unset):
        reason (None | str | Unset): The obstacle, and what to do about it.
        scratch_path (None | str | Unset): Where its drive is mounted.
        scratch_problem (None | str | Unset): Why the drive is not mounted, or unmounted, as was asked.
    """

    host: str
    address: None | str | Unset = UNSET
    port: int | None | Unset = UNSET
    host_keys: list[str] | Unset = UNSET
    account: None | str | Unset = UNSET
    needs_key: bool | Unset = False
    obstacle: LoginObstacle | None | Unset = UNSET
    reason: None | str | Unset = UNSET
    scratch_path: None | str | Unset = UNSET
    scratch_problem: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        host = self.host

        address: None | str | Unset
        if isinstance(self.address, Unset):
            address = UNSET
        else:
            address = self.address

        port: int | None | Unset
        if isinstance(self.port, Unset):
            port = UNSET
        else:
            port = self.port

        host_keys: list[str] | Unset = UNSET
        if not isinstance(self.host_keys, Unset):
            host_keys = self.host_keys

        account: None | str | Unset
        if isinstance(self.account, Unset):
            account = UNSET
        else:
            account = self.account

        needs_key = self.needs_key

        obstacle: None | str | Unset
        if isinstance(self.obstacle, Unset):
            obstacle = UNSET
        elif isinstance(self.obstacle, str):
            obstacle = self.obstacle
        else:
            obstacle = self.obstacle

        reason: None | str | Unset
        if isinstance(self.reason, Unset):
            reason = UNSET
        else:
            reason = self.reason

        scratch_path: None | str | Unset
        if isinstance(self.scratch_path, Unset):
            scratch_path = UNSET
        else:
            scratch_path = self.scratch_path

        scratch_problem: None | str | Unset
        if isinstance(self.scratch_problem, Unset):
            scratch_problem = UNSET
        else:
            scratch_problem = self.scratch_problem

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "host": host,
            }
        )
        if address is not UNSET:
            field_dict["address"] = address
        if port is not UNSET:
            field_dict["port"] = port
        if host_keys is not UNSET:
            field_dict["host_keys"] = host_keys
        if account is not UNSET:
            field_dict["account"] = account
        if needs_key is not UNSET:
            field_dict["needs_key"] = needs_key
        if obstacle is not UNSET:
            field_dict["obstacle"] = obstacle
        if reason is not UNSET:
            field_dict["reason"] = reason
        if scratch_path is not UNSET:
            field_dict["scratch_path"] = scratch_path
        if scratch_problem is not UNSET:
            field_dict["scratch_problem"] = scratch_problem

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        host = d.pop("host")

        def _parse_address(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        address = _parse_address(d.pop("address", UNSET))

        def _parse_port(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        port = _parse_port(d.pop("port", UNSET))

        host_keys = cast(list[str], d.pop("host_keys", UNSET))

        def _parse_account(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        account = _parse_account(d.pop("account", UNSET))

        needs_key = d.pop("needs_key", UNSET)

        def _parse_obstacle(data: object) -> LoginObstacle | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                obstacle_type_0 = check_login_obstacle(data)

                return obstacle_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(LoginObstacle | None | Unset, data)

        obstacle = _parse_obstacle(d.pop("obstacle", UNSET))

        def _parse_reason(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        reason = _parse_reason(d.pop("reason", UNSET))

        def _parse_scratch_path(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        scratch_path = _parse_scratch_path(d.pop("scratch_path", UNSET))

        def _parse_scratch_problem(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        scratch_problem = _parse_scratch_problem(d.pop("scratch_problem", UNSET))

        node_login = cls(
            host=host,
            address=address,
            port=port,
            host_keys=host_keys,
            account=account,
            needs_key=needs_key,
            obstacle=obstacle,
            reason=reason,
            scratch_path=scratch_path,
            scratch_problem=scratch_problem,
        )

        node_login.additional_properties = d
        return node_login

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
