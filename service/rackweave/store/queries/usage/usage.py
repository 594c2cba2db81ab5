"""What projects hold now, and how long they have held devices."""

from collections import Counter
from datetime import datetime

import sqlalchemy as sa

from rackweave.domain.identity.access import Scope
from rackweave.domain.identity.projects import Usage
from rackweave.store.queries.common import where
from rackweave.store.tables import claims, compositions, devices, holdings, nodes, projects
from rackweave.store.transaction import Tx


def held_by_model(
    tx: Tx, project_id: str, owner: str | None, besides: str | None
) -> Counter[tuple[str, str]]:
    """Count the devices that a project, or one `owner` in it, has claimed, by kind and model.

    Those of the composition `besides` are left out.
    """
    group = (devices.c.kind, devices.c.model)
    held = claims.join(devices).join(nodes, nodes.c.id == claims.c.node_id).join(compositions)
    query = sa.select(*group, sa.func.count()).select_from(held).group_by(*group)
    query = where(query, (compositions.c.project_id, project_id), (compositions.c.owner, owner))
    rows = tx.all(query.where(compositions.c.id != besides) if besides else query)
    return Counter({(kind, model): number for kind, model, number in rows})


def between(tx: Tx, scope: Scope, owner: str | None, since: float, until: float) -> list[Usage]:
    """Sum the device hours in a past period, by project, owner and model."""
    began = sa.case((holdings.c.began > since, holdings.c.began), else_=since)
    ended = sa.case((holdings.c.ended < until, holdings.c.ended), else_=until)
    group = (projects.c.name.label("project"), holdings.c.owner, holdings.c.kind, holdings.c.model)
    query = (
        sa.select(*group, (sa.func.sum(ended - began) / 3600).label("device_hours"))
        .select_from(holdings.join(projects))
        .where(holdings.c.ended.is_(None) | (holdings.c.ended > since), ended > began)
    )
    query = where(query, (holdings.c.project_id, scope), (holdings.c.owner, owner))
    query = query.group_by(*group).order_by(*(column.nulls_first() for column in group))
    return [Usage.model_validate(row) for row in tx.all(query)]


def milliseconds_held(
    tx: Tx, scope: Scope, owner: str | None, since: datetime, until: datetime
) -> dict[tuple[str, str | None, str, str], int]:
    """Like `between`, but in whole numbers, whose sums do not depend on the order of the rows."""
    start, end = since.timestamp(), until.timestamp()
    began = sa.case((holdings.c.began > start, holdings.c.began), else_=start)
    ended = sa.case((holdings.c.ended < end, holdings.c.ended), else_=end)
    held = sa.cast(sa.func.round((ended - began) * 1000), sa.BigInteger)
    group = (projects.c.name, holdings.c.owner, holdings.c.kind, holdings.c.model)
    query = (
        sa.select(*group, sa.func.sum(held))
        .select_from(holdings.join(projects))
        .where(holdings.c.ended.is_(None) | (holdings.c.ended > start), ended > began)
    )
    query = where(query, (holdings.c.project_id, scope), (holdings.c.owner, owner))
    return {row[:-1]: int(row[-1]) for row in tx.all(query.group_by(*group))}


def models_ever_known(tx: Tx, kind: str) -> list[str]:
    """The models of a kind that the site has now, or that a composition has ever held."""
    present, held = (sa.select(t.c.model).where(t.c.kind == kind) for t in (devices, holdings))
    return sorted(tx.scalars(sa.union(present, held)))
