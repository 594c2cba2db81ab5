from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.login_mode import LoginMode, check_login_mode
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.login_account import LoginAccount
    from ..models.ssh_server import SshServer


T = TypeVar("T", bound="LoginReport")


@_attrs_define
class LoginReport:
    """How a host's logins stand. The server stores the latest, so a new field needs a default.

    Attributes:
        mode (LoginMode): What a host's admin has allowed.
        is_clean (bool): No account, process, file or mount of a login is left.
        ssh (None | SshServer | Unset):
        ssh_problem (None | str | Unset): Why there is no `ssh`.
        orders_id (None | str | Unset): The orders that this answers.
        composition_id (None | str | Unset): As in those orders.
        generation (int | Unset): As in those orders. Default: 0.
        accounts (list[LoginAccount] | Unset):
        scratch_drive (None | str | Unset): The mounted drive's identity.
        scratch_problem (None | str | Unset):
        problem (None | str | Unset): What else could not be done.
    """

    mode: LoginMode
    is_clean: bool
    ssh: None | SshServer | Unset = UNSET
    ssh_problem: None | str | Unset = UNSET
    orders_id: None | str | Unset = UNSET
    composition_id: None | str | Unset = UNSET
    generation: int | Unset = 0
    accounts: list[LoginAccount] | Unset = UNSET
    scratch_drive: None | str | Unset = UNSET
    scratch_problem: None | str | Unset = UNSET
    problem: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        from ..models.ssh_server import SshServer  # noqa: PLC0415

        mode: str = self.mode

        is_clean = self.is_clean

        ssh: dict[str, Any] | None | Unset
        if isinstance(self.ssh, Unset):
            ssh = UNSET
        elif isinstance(self.ssh, SshServer):
            ssh = self.ssh.to_dict()
        else:
            ssh = self.ssh

        ssh_problem: None | str | Unset
        if isinstance(self.ssh_problem, Unset):
            ssh_problem = UNSET
        else:
            ssh_problem = self.ssh_problem

        orders_id: None | str | Unset
        if isinstance(self.orders_id, Unset):
            orders_id = UNSET
        else:
            orders_id = self.orders_id

        composition_id: None | str | Unset
        if isinstance(self.composition_id, Unset):
            composition_id = UNSET
        else:
            composition_id = self.composition_id

        generation = self.generation

        accounts: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.accounts, Unset):
            accounts = []
            for accounts_item_data in self.accounts:
                accounts_item = accounts_item_data.to_dict()
                accounts.append(accounts_item)

        scratch_drive: None | str | Unset
        if isinstance(self.scratch_drive, Unset):
            scratch_drive = UNSET
        else:
            scratch_drive = self.scratch_drive

        scratch_problem: None | str | Unset
        if isinstance(self.scratch_problem, Unset):
            scratch_problem = UNSET
        else:
            scratch_problem = self.scratch_problem

        problem: None | str | Unset
        if isinstance(self.problem, Unset):
            problem = UNSET
        else:
            problem = self.problem

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "mode": mode,
                "is_clean": is_clean,
            }
        )
        if ssh is not UNSET:
            field_dict["ssh"] = ssh
        if ssh_problem is not UNSET:
            field_dict["ssh_problem"] = ssh_problem
        if orders_id is not UNSET:
            field_dict["orders_id"] = orders_id
        if composition_id is not UNSET:
            field_dict["composition_id"] = composition_id
        if generation is not UNSET:
            field_dict["generation"] = generation
        if accounts is not UNSET:
            field_dict["accounts"] = accounts
        if scratch_drive is not UNSET:
            field_dict["scratch_drive"] = scratch_drive
        if scratch_problem is not UNSET:
            field_dict["scratch_problem"] = scratch_problem
        if problem is not UNSET:
            field_dict["problem"] = problem

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.login_account import LoginAccount  # noqa: PLC0415
        from ..models.ssh_server import SshServer  # noqa: PLC0415

        d = dict(src_dict)
        mode = check_login_mode(d.pop("mode"))

        is_clean = d.pop("is_clean")

        def _parse_ssh(data: object) -> None | SshServer | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                ssh_type_0 = SshServer.from_dict(data)

                return ssh_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | SshServer | Unset, data)

        ssh = _parse_ssh(d.pop("ssh", UNSET))

        def _parse_ssh_problem(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        ssh_problem = _parse_ssh_problem(d.pop("ssh_problem", UNSET))

        def _parse_orders_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        orders_id = _parse_orders_id(d.pop("orders_id", UNSET))

        def _parse_composition_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        composition_id = _parse_composition_id(d.pop("composition_id", UNSET))

        generation = d.pop("generation", UNSET)

        _accounts = d.pop("accounts", UNSET)
        accounts: list[LoginAccount] | Unset = UNSET
        if _accounts is not UNSET:
            accounts = []
            for accounts_item_data in _accounts:
                accounts_item = LoginAccount.from_dict(accounts_item_data)

                accounts.append(accounts_item)

        def _parse_scratch_drive(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        scratch_drive = _parse_scratch_drive(d.pop("scratch_drive", UNSET))

        def _parse_scratch_problem(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        scratch_problem = _parse_scratch_problem(d.pop("scratch_problem", UNSET))

        def _parse_problem(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        problem = _parse_problem(d.pop("problem", UNSET))

        login_report = cls(
            mode=mode,
            is_clean=is_clean,
            ssh=ssh,
            ssh_problem=ssh_problem,
            orders_id=orders_id,
            composition_id=composition_id,
            generation=generation,
            accounts=accounts,
            scratch_drive=scratch_drive,
            scratch_problem=scratch_problem,
            problem=problem,
        )

        return login_report
