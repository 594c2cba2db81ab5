from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.login_grant import LoginGrant


T = TypeVar("T", bound="LoginOrders")


@_attrs_define
class LoginOrders:
    """Who may log in to a host.

    Attributes:
        id (str): A digest of the rest.
        is_on_hold (bool | Unset): The server's records may be wrong, so change nothing. Default: False.
        composition_id (None | str | Unset):
        generation (int | Unset): Goes up with each resize, and at the release. Default: 0.
        grant (LoginGrant | None | Unset): Null to end all logins, and remove what they left.
    """

    id: str
    is_on_hold: bool | Unset = False
    composition_id: None | str | Unset = UNSET
    generation: int | Unset = 0
    grant: LoginGrant | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.login_grant import LoginGrant  # noqa: PLC0415

        id = self.id

        is_on_hold = self.is_on_hold

        composition_id: None | str | Unset
        if isinstance(self.composition_id, Unset):
            composition_id = UNSET
        else:
            composition_id = self.composition_id

        generation = self.generation

        grant: dict[str, Any] | None | Unset
        if isinstance(self.grant, Unset):
            grant = UNSET
        elif isinstance(self.grant, LoginGrant):
            grant = self.grant.to_dict()
        else:
            grant = self.grant

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
            }
        )
        if is_on_hold is not UNSET:
            field_dict["is_on_hold"] = is_on_hold
        if composition_id is not UNSET:
            field_dict["composition_id"] = composition_id
        if generation is not UNSET:
            field_dict["generation"] = generation
        if grant is not UNSET:
            field_dict["grant"] = grant

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.login_grant import LoginGrant  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        is_on_hold = d.pop("is_on_hold", UNSET)

        def _parse_composition_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        composition_id = _parse_composition_id(d.pop("composition_id", UNSET))

        generation = d.pop("generation", UNSET)

        def _parse_grant(data: object) -> LoginGrant | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                grant_type_0 = LoginGrant.from_dict(data)

                return grant_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(LoginGrant | None | Unset, data)

        grant = _parse_grant(d.pop("grant", UNSET))

        login_orders = cls(
            id=id,
            is_on_hold=is_on_hold,
            composition_id=composition_id,
            generation=generation,
            grant=grant,
        )

        login_orders.additional_properties = d
        return login_orders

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
