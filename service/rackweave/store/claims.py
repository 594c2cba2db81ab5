"""Making and dropping claims, together with the record of them that usage is counted from."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from rackweave.store.finding import where
from rackweave.store.tables import claims, compositions, devices, holdings, nodes, projects
from rackweave.store.transaction import Row, Tx, chunks

_HELD = claims.join(devices).join(nodes, nodes.c.id == claims.c.node_id).join(compositions)


def add(tx: Tx, rows: Sequence[Mapping[str, Any]]) -> None:
    tx.insert_all(claims, rows)
    record = sa.select(
        compositions.c.project_id,
        nodes.c.composition_id,
        claims.c.device_id,
        devices.c.kind,
        devices.c.model,
        sa.literal(tx.now.timestamp(), sa.Double).label("began"),
    ).select_from(_HELD)
    for ids in chunks([row["device_id"] for row in rows]):
        new = record.where(claims.c.device_id.in_(ids))
        tx.run(holdings.insert().from_select(new.selected_columns.keys(), new))


def drop(tx: Tx, device_ids: Sequence[str]) -> None:
    tx.delete_all(claims, device_ids)
    for ids in chunks(device_ids):
        still = holdings.update().where(holdings.c.device_id.in_(ids), holdings.c.ended.is_(None))
        tx.run(still.values(ended=tx.now.timestamp()))


def count_by_model(tx: Tx, project_id: str, besides: str | None = None) -> Sequence[Row]:
    """What a project holds now, `besides` one composition's."""
    group = (devices.c.kind, devices.c.model)
    query = sa.select(*group, sa.func.count().label("held")).select_from(_HELD).group_by(*group)
    query = query.where(compositions.c.project_id == project_id)
    return tx.all(query.where(compositions.c.id != besides) if besides else query)


def models(tx: Tx, kind: str) -> list[str]:
    query = sa.select(devices.c.model).where(devices.c.kind == kind).distinct()
    return sorted(row.model for row in tx.all(query))


def usage(tx: Tx, project_id: str | None, since: float, until: float) -> Sequence[Row]:
    """`until` must not lie ahead, or what is still held would be counted up to it."""
    began = sa.case((holdings.c.began > since, holdings.c.began), else_=since)
    ended = sa.case((holdings.c.ended < until, holdings.c.ended), else_=until)
    group = (projects.c.name.label("project"), holdings.c.kind, holdings.c.model)
    query = (
        sa.select(*group, sa.func.sum(ended - began).label("seconds"))
        .select_from(holdings.join(projects))
        .where(holdings.c.ended.is_(None) | (holdings.c.ended > since), ended > began)
    )
    query = where(query, (holdings.c.project_id, project_id))
    return tx.all(query.group_by(*group).order_by(*group))
