"""Finding things by a part of their name, and devices also by their serial or labels.

No index serves a match in the middle of a text, so a query may read its whole table. It
therefore tests little for each row. `python -m benchmarks.search` measures it.
"""

import re
from collections.abc import Sequence

import sqlalchemy as sa

from rackweave.domain.common.ids import is_id
from rackweave.domain.identity.access import Scope
from rackweave.domain.identity.tokens import TokenKind
from rackweave.domain.search import SearchHit, SearchKind
from rackweave.store import tables
from rackweave.store.queries.common import matches, where
from rackweave.store.queries.inventory.states import HOST_STATE, HOSTS_AND_NODES, SHOWN_STATE
from rackweave.store.tables import accounts, devices, fabrics, memberships, projects, tokens
from rackweave.store.transaction import Query, Row, Tx

Condition = sa.ColumnElement[bool]

_TABLES = {
    SearchKind.DEVICE: devices,
    SearchKind.HOST: tables.hosts,
    SearchKind.SWITCH: tables.switches,
    SearchKind.FABRIC: fabrics,
    SearchKind.COMPOSITION: tables.compositions,
    SearchKind.JOB: tables.user_jobs,
    SearchKind.SWEEP: tables.sweeps,
    SearchKind.VOLUME: tables.volumes,
    SearchKind.PROFILE: tables.profiles,
    SearchKind.PROJECT: projects,
    SearchKind.USER: accounts,
    SearchKind.TOKEN: tokens,
    SearchKind.NOTIFICATION_ROUTE: tables.notification_routes,
}


def find(tx: Tx, kind: SearchKind, text: str, scope: Scope, limit: int) -> list[SearchHit]:
    """The best hits of one kind. Work, projects and people are limited to those in `scope`."""
    table = _TABLES[kind]
    if is_id(text):
        has_it = is_exact = table.c.id == text
    else:
        has_it, is_exact = (_test(tx, table, text, whole) for whole in (False, True))
    query = _visible(sa.select(table.c.id, is_exact.label("exact")), table, scope).limit(limit)
    if "ended_at" in table.c:
        query = query.order_by(table.c.ended_at.is_not(None), table.c.id.desc())
    else:
        query = query.order_by(table.c.id)
    # Ordering by exactness in SQL would rank every hit, where this stops at the first few.
    found = list(tx.all(query.where(has_it)))
    if len(found) == limit:
        found = [*tx.all(query.where(is_exact)), *found]
    best = {row.id: row.exact for row in sorted(found, key=lambda row: not row.exact)}
    rows = {row.id: row for row in _details(tx, table, list(best))} if best else {}
    return [
        SearchHit.model_validate(
            {"kind": kind, "exact": bool(exact), **rows[key]._asdict()}
            | ({"matched": _matched(rows[key], text)} if table is devices else {})
        )
        for key, exact in best.items()
        if key in rows
    ][:limit]


def _visible(query: Query, table: sa.Table, scope: Scope) -> Query:
    if table is accounts:
        query = query.where(accounts.c.is_person)
        if scope is None:
            return query
        members = sa.select(memberships.c.account_id)
        return query.where(
            accounts.c.id.in_(members.where(matches(memberships.c.project_id, scope)))
        )
    if table is tokens:
        return query.where(tokens.c.kind == TokenKind.SERVICE, tokens.c.revoked_at.is_(None))
    project = projects.c.id if table is projects else table.c.get("project_id")
    return query if project is None else where(query, (project, scope))


def _details(tx: Tx, table: sa.Table, ids: list[str]) -> Sequence[Row]:
    query = sa.select(table.c.id, table.c.name).where(table.c.id.in_(ids))
    query = query.select_from(HOSTS_AND_NODES if table is tables.hosts else table)
    if table is devices:
        query = query.add_columns(SHOWN_STATE.label("state"), devices.c.serial, devices.c.labels)
    elif table is tables.hosts:
        query = query.add_columns(HOST_STATE.label("state"))
    elif "state" in table.c:
        query = query.add_columns(table.c.state)
    for name, parent in (("fabric", fabrics), ("project", projects)):
        if (key := table.c.get(f"{name}_id")) is not None:
            query = query.add_columns(key, parent.c.name.label(name))
            query = query.outerjoin(parent, parent.c.id == key)
    return tx.all(query)


def _test(tx: Tx, table: sa.Table, text: str, whole: bool) -> Condition:
    has_it = _has(tx, table.c.name, text, whole)
    if table is devices:
        has_it |= _has(tx, sa.func.coalesce(devices.c.serial, ""), text, whole)
        has_it |= _has_label(tx, text, whole)
    return has_it


def _has(tx: Tx, column: sa.ColumnElement[str], text: str, whole: bool = False) -> Condition:
    """Whether a column has the text in it or, with `whole`, is the text, in any letter case."""
    if text.isascii():
        lowered, text = sa.func.lower(column), text.lower()
        return lowered == text if whole else lowered.contains(text, autoescape=True)
    # Outside ASCII, SQLite does not know letter case, and PostgreSQL only in some locales.
    cases = ({each, each.lower()[0], each.upper()} for each in text)
    pattern = "".join(f"(?:{'|'.join(map(re.escape, sorted(each)))})" for each in cases)
    return _is_not_ascii(tx, column) & column.regexp_match(f"^{pattern}$" if whole else pattern)


def _is_not_ascii(tx: Tx, column: sa.ColumnElement[str]) -> Condition:
    """A quick test that spares most rows a regular expression."""
    if tx.is_sqlite:
        return sa.func.length(sa.cast(column, sa.LargeBinary)) > sa.func.length(column)
    return sa.func.octet_length(column) > sa.func.length(column)


def _has_label(tx: Tx, text: str, whole: bool) -> Condition:
    """Whether a label, written as `key=value`, has the text. With `whole`, its value may be it."""
    unpack = sa.func.json_each if tx.is_sqlite else sa.func.json_each_text
    label = unpack(devices.c.labels).table_valued(
        sa.column("key", sa.Text), sa.column("value", sa.Text)
    )
    has_it = _has(tx, label.c.key + "=" + label.c.value, text, whole)
    if whole:
        has_it |= _has(tx, label.c.value, text, whole)
    # Unpacking JSON is slow, so first look in its text for parts that JSON never escapes.
    parts = re.findall(r"[\w .:-]+", text, re.ASCII)
    if whole and parts and text.endswith(parts[-1]):
        parts[-1] += '"'
    stored = sa.cast(devices.c.labels, sa.Text)
    may_have_it = sa.and_(sa.true(), *(_has(tx, stored, part) for part in parts[-3:]))
    if not text.isascii():
        may_have_it &= _is_not_ascii(tx, stored) | _has(tx, stored, "\\u")
    return sa.case((may_have_it, sa.exists().select_from(label).where(has_it)), else_=sa.false())


def _matched(device: Row, text: str) -> str | None:
    """The shortest of a device's serial and labels that has the text."""
    labels = [f"{key}={value}" for key, value in device.labels.items()]
    found = [each for each in (device.serial or "", *labels) if text.casefold() in each.casefold()]
    return min(found, key=len, default=None)
