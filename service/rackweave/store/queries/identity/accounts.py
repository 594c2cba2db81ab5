"""Loading and saving accounts, with their memberships."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from rackweave.domain.common.ids import is_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import Membership, Role, Scope
from rackweave.store.queries import paging
from rackweave.store.queries.common import Mapper, matches
from rackweave.store.records.identity import AccountRecord
from rackweave.store.tables import accounts, memberships, projects, tokens
from rackweave.store.transaction import Stale, Tx

_ACCOUNT = Mapper(AccountRecord, accounts)
_MEMBERSHIP = (projects.c.id, projects.c.name, memberships.c.role, memberships.c.from_provider)

# One row for each membership, and one for each account that has none.
ACCOUNTS = sa.select(*_MEMBERSHIP, *_ACCOUNT.columns).select_from(
    accounts.outerjoin(memberships).outerjoin(projects)
)
HAS_LIVE_TOKEN = sa.exists().where(
    tokens.c.account_id == accounts.c.id, tokens.c.revoked_at.is_(None)
)


def may_work_in(project_id: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    """Whether a row of `accounts` still has the right to start work in a project."""
    is_member = sa.exists().where(
        memberships.c.account_id == accounts.c.id, memberships.c.project_id == project_id
    )
    is_member = is_member.correlate_except(memberships)
    person_may = accounts.c.disabled_at.is_(None) & ((accounts.c.role == Role.ADMIN) | is_member)
    return sa.case((accounts.c.is_person, person_may), else_=HAS_LIVE_TOKEN)


def need_not_sign_in(now: sa.ColumnElement[datetime]) -> sa.ColumnElement[bool]:
    """The opposite of `AccountRecord.must_sign_in`, for a row of `accounts`."""
    is_mapped = sa.exists().where(
        memberships.c.account_id == accounts.c.id, memberships.c.from_provider
    )
    is_mapped = is_mapped.correlate_except(memberships)
    return ~(is_mapped | accounts.c.admin_from_provider) | (accounts.c.groups_valid_until > now)


def assemble(rows: Iterable[Sequence[Any]]) -> dict[str, AccountRecord]:
    """Turn rows of `ACCOUNTS` into records, by id."""
    records: dict[str, AccountRecord] = {}
    for row in rows:
        membership, account = row[: len(_MEMBERSHIP)], _ACCOUNT.record(row[len(_MEMBERSHIP) :])
        account = records.setdefault(account.id, account)
        if membership[0] is not None:  # A join with `tokens` repeats each membership.
            account.set_memberships({*account.memberships, Membership(*membership)})
            account.mark_stored()
    return records


def _load(tx: Tx, *conditions: sa.ColumnElement[bool]) -> list[AccountRecord]:
    return list(assemble(tx.all(ACCOUNTS.where(*conditions))).values())


def get(tx: Tx, account_id: str) -> AccountRecord:
    if found := _load(tx, accounts.c.id == account_id):
        return found[0]
    raise Stale("the account was deleted")


def lock(tx: Tx, account_id: str) -> AccountRecord:
    """Lock and load an account. This lock guards its memberships, and the issuing of its tokens."""
    key = accounts.c.id
    tx.run(sa.select(key).where(key == account_id).with_for_update(key_share=True))
    return get(tx, account_id)


def person(tx: Tx, reference: str) -> AccountRecord | None:
    """Find a person by id, or by name in any letter case."""
    column = accounts.c.id if is_id(reference) else accounts.c.name
    return next(iter(_load(tx, accounts.c.is_person, column == reference.lower())), None)


def with_identity(tx: Tx, issuer: str, subject: str) -> AccountRecord | None:
    return next(iter(_load(tx, accounts.c.issuer == issuer, accounts.c.subject == subject)), None)


def with_address(tx: Tx, address: str) -> list[AccountRecord]:
    """The person who is named by an e-mail address, or else all those who have it."""
    named = _load(tx, accounts.c.is_person, accounts.c.name == address.lower())
    return named or _load(tx, sa.func.lower(accounts.c.email) == address.lower())


def in_group(tx: Tx, group: str) -> list[AccountRecord]:
    """The people who were in a group at the identity provider when they last signed in."""
    linked = _load(tx, accounts.c.issuer.is_not(None))
    return [account for account in linked if group in (account.groups or ())]


def suspended(tx: Tx) -> list[AccountRecord]:
    return _load(tx, accounts.c.suspended_at.is_not(None))


def suspend_all_people(tx: Tx) -> None:
    is_enabled = accounts.c.is_person, accounts.c.disabled_at.is_(None)
    tx.run(accounts.update().where(*is_enabled).values(suspended_at=tx.now))


def page_of_people(
    tx: Tx, request: PageRequest, scope: Scope
) -> tuple[list[AccountRecord], str | None]:
    query = sa.select(accounts.c.id).where(accounts.c.is_person)
    if scope is not None:
        members = sa.select(memberships.c.account_id).where(
            matches(memberships.c.project_id, scope)
        )
        query = query.where(accounts.c.id.in_(members))
    rows, cursor = paging.page(tx, query, accounts.c.id, request)
    found = {each.id: each for each in _load(tx, accounts.c.id.in_([row.id for row in rows]))}
    return [found[row.id] for row in rows], cursor


def save(tx: Tx, account: AccountRecord) -> None:
    """Save an account that is new, or that the caller has locked."""
    memberships_differ = account.has_changed("memberships")
    _ACCOUNT.save(tx, account)
    if memberships_differ:
        tx.run(memberships.delete().where(memberships.c.account_id == account.id))
        rows = [
            {"project_id": each.project_id, "role": each.role, "from_provider": each.from_provider}
            for each in account.memberships
        ]
        tx.run_many(memberships.insert().values(account_id=account.id), rows)
