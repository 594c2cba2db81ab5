"""Loading and saving SSH keys, and finding the people who may log in to a composition."""

from collections.abc import Collection
from itertools import groupby

import sqlalchemy as sa

from rackweave.domain.logins.login_orders import LoginPerson, LoginReport
from rackweave.store.queries.common import Mapper, among
from rackweave.store.queries.identity.accounts import may_work_in, need_not_sign_in
from rackweave.store.records.logins import SshKeyRecord
from rackweave.store.tables import accounts, agents, ssh_keys
from rackweave.store.transaction import Tx

_KEY = Mapper(SshKeyRecord, ssh_keys)
_PEOPLE = (
    sa.select(accounts.c.id, accounts.c.name, accounts.c.directory_account, ssh_keys.c.public_key)
    .add_columns(need_not_sign_in(sa.bindparam("now")).label("is_confirmed"))
    .select_from(accounts.outerjoin(ssh_keys))
    .where(accounts.c.is_person, among(accounts.c.name, "names"))
    .where(may_work_in(sa.bindparam("project_id")))
    .order_by(accounts.c.name, ssh_keys.c.id)
)


def keys_of(tx: Tx, account_id: str) -> list[SshKeyRecord]:
    query = _KEY.select().where(ssh_keys.c.account_id == account_id)
    return _KEY.all(tx, query.order_by(ssh_keys.c.id))


def save_key(tx: Tx, key: SshKeyRecord) -> None:
    _KEY.save(tx, key)


def delete_key(tx: Tx, key: SshKeyRecord) -> None:
    _KEY.delete(tx, key)


def delete_all_keys(tx: Tx) -> None:
    tx.run(ssh_keys.delete())


def people(tx: Tx, names: Collection[str], project_id: str) -> list[LoginPerson]:
    """Those of these people who may still work in the project, with their keys.

    Someone whose groups are out of date gets no keys. Leaving them out would end their processes.
    """
    rows = tx.all(_PEOPLE, names=list(names), project_id=project_id, now=tx.now)
    return [
        LoginPerson(
            id=key,
            name=name,
            directory_account=directory_account,
            keys=[row.public_key for row in own if row.public_key and row.is_confirmed],
        )
        for (key, name, directory_account), own in groupby(rows, lambda row: tuple(row[:3]))
    ]


def user_of_directory_account(tx: Tx, directory_account: str) -> str | None:
    query = sa.select(accounts.c.name).where(accounts.c.directory_account == directory_account)
    return next(iter(tx.scalars(query)), None)


def save_report(tx: Tx, host_id: str, report: LoginReport | None) -> None:
    """Store it with the host's agent. This does nothing if the agent has been forgotten."""
    document = report and report.model_dump(mode="json")
    tx.run(agents.update().where(agents.c.host_id == host_id), logins=document)
