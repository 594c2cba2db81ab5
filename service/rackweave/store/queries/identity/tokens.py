"""Loading and saving tokens, each with the account that it acts for."""

from collections.abc import Collection, Mapping
from datetime import datetime
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from rackweave.domain.common.ids import is_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.tokens import SIGN_IN_LIFE, SIGN_INS, Token, TokenKind, TokenPage
from rackweave.store.queries import paging
from rackweave.store.queries.common import Mapper, among, where
from rackweave.store.queries.identity.accounts import ACCOUNTS, assemble
from rackweave.store.records.identity import TokenRecord
from rackweave.store.tables import accounts, fabrics, hosts, memberships, projects, tokens
from rackweave.store.transaction import Query, Tx

IS_LIVE = tokens.c.revoked_at.is_(None)
"""Matches the tokens that are not revoked. A suspended token still counts as live."""

_TOKEN = Mapper(TokenRecord, tokens)
TOKENS = ACCOUNTS.add_columns(*_TOKEN.columns).join(tokens, tokens.c.account_id == accounts.c.id)
_WITH_DIGEST = TOKENS.where(tokens.c.digest == sa.bindparam("digest"))
_BY_IDS = TOKENS.where(among(tokens.c.id, "ids"))
_OF_ACCOUNT = TOKENS.where(tokens.c.account_id == sa.bindparam("account_id"))
_IS_SIGN_IN = tokens.c.kind.in_(SIGN_INS)
_HAS_EXPIRED = tokens.c.expires_at <= sa.bindparam("now")
_ENDED = sa.select(tokens.c.id).where(
    (IS_LIVE & _HAS_EXPIRED) | (_IS_SIGN_IN & ~IS_LIVE), tokens.c.expires_at.is_not(None)
)
_VIEWS = sa.select(
    tokens,
    accounts.c.role,
    sa.case((accounts.c.is_person, accounts.c.name)).label("user"),
    projects.c.name.label("project"),
    hosts.c.name.label("host"),
    fabrics.c.name.label("fabric"),
).select_from(
    tokens.join(accounts)
    .outerjoin(memberships, (memberships.c.account_id == accounts.c.id) & ~accounts.c.is_person)
    .outerjoin(projects)
    .outerjoin(hosts)
    .outerjoin(fabrics)
)

save = _TOKEN.save
delete = _TOKEN.delete


def load(tx: Tx, query: Query, **parameters: Any) -> list[TokenRecord]:
    """Run a query that is built on `TOKENS`. The tokens come oldest first."""
    rows, split = tx.all(query, **parameters), -len(_TOKEN.columns)
    their_accounts = assemble(row[:split] for row in rows)
    found = [_TOKEN.record(values) for values in {row[split:] for row in rows}]
    for token in found:
        token.account = their_accounts[token.account_id]
    return sorted(found, key=attrgetter("id"))


def with_digest(tx: Tx, digest: str) -> TokenRecord | None:
    return next(iter(load(tx, _WITH_DIGEST, digest=digest)), None)


def by_ids(tx: Tx, ids: Collection[str]) -> list[TokenRecord]:
    return load(tx, _BY_IDS, ids=list(ids))


def named(tx: Tx, reference: str) -> list[TokenRecord]:
    """Find tokens by id or by name. A name finds only live ones, because it can be reused."""
    if is_id(reference):
        return by_ids(tx, [reference])
    return load(tx, TOKENS.where(tokens.c.name == reference, IS_LIVE))


def of_account(tx: Tx, account_id: str) -> list[TokenRecord]:
    """An account's tokens, including the revoked ones."""
    return load(tx, _OF_ACCOUNT, account_id=account_id)


def of_hosts(tx: Tx, host_ids: Collection[str]) -> list[TokenRecord]:
    """The live tokens of these hosts' agents."""
    return load(tx, TOKENS.where(among(accounts.c.host_id, "ids"), IS_LIVE), ids=list(host_ids))


def live(tx: Tx) -> list[TokenRecord]:
    return load(tx, TOKENS.where(IS_LIVE))


def ended_ids(tx: Tx) -> list[str]:
    """The tokens that have expired and are not yet marked so, and those of ended sign-ins."""
    return tx.scalars(_ENDED, now=tx.now)


def note_use(tx: Tx, times: Mapping[str, datetime]) -> None:
    """Store when tokens were last used, by their ids, and put off the end of those that renew."""
    later = sa.literal(tx.now + SIGN_IN_LIFE, tokens.c.expires_at.type)
    expires_at = sa.case((tokens.c.renews, later), else_=tokens.c.expires_at)
    update = tokens.update().where(tokens.c.id == sa.bindparam("key")).values(expires_at=expires_at)
    tx.run_many(update, [{"key": key, "last_used_at": times[key]} for key in sorted(times)])


def view(tx: Tx, token_id: str) -> Token:
    return Token.model_validate(tx.one(_VIEWS.where(tokens.c.id == token_id)))


def suspended(tx: Tx) -> list[Token]:
    query = _VIEWS.where(IS_LIVE, tokens.c.suspended_at.is_not(None)).order_by(tokens.c.id)
    return [Token.model_validate(row) for row in tx.all(query)]


def page(tx: Tx, request: PageRequest, account_id: str | None) -> TokenPage:
    """List tokens. A browser's is listed only if it renews, so that a lost one can be revoked."""
    query = where(_VIEWS, (tokens.c.account_id, account_id))
    query = query.where((tokens.c.kind != TokenKind.CONSOLE) | tokens.c.renews)
    rows, cursor = paging.page(tx, query, tokens.c.id, request)
    return TokenPage(items=[Token.model_validate(row) for row in rows], next_cursor=cursor)


def of_people(tx: Tx, ids: Collection[str]) -> dict[str, str]:
    """For those of these tokens that act as a person, that person's id."""
    query = sa.select(tokens.c.id, tokens.c.account_id).where(tokens.c.kind != TokenKind.SERVICE)
    return {row.id: row.account_id for row in tx.all(query.where(tokens.c.id.in_(sorted(ids))))}


def of_programs_named(tx: Tx, name: str) -> frozenset[str]:
    """The ids of the service tokens that have or had this name."""
    query = sa.select(tokens.c.id).where(tokens.c.kind == TokenKind.SERVICE, tokens.c.name == name)
    return frozenset(tx.scalars(query))
