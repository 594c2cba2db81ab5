"""The names with which a misspelt one is compared. A large site yields only a sample of them."""

from typing import NamedTuple

import sqlalchemy as sa

from rackweave.domain.identity.access import STORAGE_PROJECT, Scope
from rackweave.store import tables
from rackweave.store.queries.common import where
from rackweave.store.transaction import Query, Tx

_NEWEST, _ON_EACH_SIDE = 400, 50


class _Kind(NamedTuple):
    table: sa.Table
    holder: sa.ColumnElement[str]
    """The column that says in which fabric, project or account a row is."""
    is_named: sa.ColumnElement[bool] = sa.true()
    """Matches the rows that their name still finds."""


_KINDS = {
    "fabric": _Kind(t := tables.fabrics, t.c.id),
    "host": _Kind(t := tables.hosts, t.c.fabric_id),
    "device": _Kind(t := tables.devices, t.c.fabric_id),
    "profile": _Kind(t := tables.profiles, t.c.id),
    "route": _Kind(t := tables.notification_routes, t.c.id),
    "token": _Kind(t := tables.tokens, t.c.account_id, t.c.revoked_at.is_(None)),
    "user": _Kind(t := tables.accounts, tables.memberships.c.project_id, t.c.is_person),
    "project": _Kind(t := tables.projects, t.c.id, t.c.name != STORAGE_PROJECT),
    "composition": _Kind(t := tables.compositions, t.c.project_id, t.c.ended_at.is_(None)),
    "volume": _Kind(t := tables.volumes, t.c.project_id, t.c.ended_at.is_(None)),
    "sweep": _Kind(t := tables.sweeps, t.c.project_id),
    "job": _Kind(t := tables.user_jobs, t.c.project_id),
}


def near(tx: Tx, noun: str, typed: str, holders: Scope | str) -> set[str]:
    """The newest names of a kind, and those that sort next to `typed`.

    `holders` limits them to some fabrics, projects or accounts. None sets no limit.
    """
    table, holder, is_named = _KINDS[noun]
    name = table.c.name
    query: Query = sa.select(name).where(is_named)
    if holders is not None and noun == "user":
        query = query.join(tables.memberships)
    query = where(query, (holder, holders))
    return {
        *tx.scalars(query.order_by(table.c.id.desc()).limit(_NEWEST)),
        *tx.scalars(query.where(name < typed).order_by(name.desc()).limit(_ON_EACH_SIDE)),
        *tx.scalars(query.where(name > typed).order_by(name).limit(_ON_EACH_SIDE)),
    }
