"""Queries on the event history."""

import sqlalchemy as sa

from rackweave.domain.ids import is_id
from rackweave.domain.pages import PageRequest
from rackweave.store import finding
from rackweave.store.finding import Rows, where
from rackweave.store.tables import events, projects
from rackweave.store.transaction import Tx


def page(
    tx: Tx,
    request: PageRequest,
    project_id: str | None,
    subject: str | None,
    action: str | None,
    actor: str | None,
) -> Rows:
    query = where(
        sa.select(events, projects.c.name.label("project")).outerjoin(projects),
        (events.c.project_id, project_id),
        (events.c.subject_id if subject and is_id(subject) else events.c.subject, subject),
        (events.c.action, action),
        (events.c.actor, actor),
    )
    return finding.page(tx, query, events.c.id, request)


def latest(tx: Tx) -> int:
    newest: int | None = tx.one(sa.select(sa.func.max(events.c.id)))[0]
    return newest or 0
