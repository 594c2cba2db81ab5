from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.variables_env import VariablesEnv
    from ..models.variables_secrets import VariablesSecrets


T = TypeVar("T", bound="Variables")


@_attrs_define
class Variables:
    """A job's environment variables. They are not in the assignment, whose reply may be stored.

    Attributes:
        env (VariablesEnv | Unset):
        secrets (VariablesSecrets | Unset): To be masked in log lines and errors.
    """

    env: VariablesEnv | Unset = UNSET
    secrets: VariablesSecrets | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        env: dict[str, Any] | Unset = UNSET
        if not isinstance(self.env, Unset):
            env = self.env.to_dict()

        secrets: dict[str, Any] | Unset = UNSET
        if not isinstance(self.secrets, Unset):
            secrets = self.secrets.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if env is not UNSET:
            field_dict["env"] = env
        if secrets is not UNSET:
            field_dict["secrets"] = secrets

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.variables_env import VariablesEnv  # noqa: PLC0415
        from ..models.variables_secrets import VariablesSecrets  # noqa: PLC0415

        d = dict(src_dict)
        _env = d.pop("env", UNSET)
        env: VariablesEnv | Unset
        if isinstance(_env, Unset):
            env = UNSET
        else:
            env = VariablesEnv.from_dict(_env)

        _secrets = d.pop("secrets", UNSET)
        secrets: VariablesSecrets | Unset
        if isinstance(_secrets, Unset):
            secrets = UNSET
        else:
            secrets = VariablesSecrets.from_dict(_secrets)

        variables = cls(
            env=env,
            secrets=secrets,
        )

        variables.additional_properties = d
        return variables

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
