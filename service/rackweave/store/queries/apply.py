"""Loading a project's compositions, to compare them with a rack file."""

import sqlalchemy as sa

from rackweave.store.queries.compositions.compositions import SUMMARIES, SUMMARY, with_nodes
from rackweave.store.queries.user_jobs.user_jobs import OWNS_COMPOSITION
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.tables import compositions, sweeps, user_jobs
from rackweave.store.transaction import Tx

_IS_LIVE = (compositions.c.project_id == sa.bindparam("key")) & compositions.c.ended_at.is_(None)
_LIVE = SUMMARIES.where(_IS_LIVE).order_by(compositions.c.id)
_HOLDERS = sa.union_all(
    sa.select(compositions.c.id, "sweep " + sweeps.c.name).where(
        _IS_LIVE, sweeps.c.composition_id == compositions.c.id
    ),
    sa.select(compositions.c.id, "job " + user_jobs.c.name).where(
        _IS_LIVE, user_jobs.c.composition_id == compositions.c.id, OWNS_COMPOSITION
    ),
)


def live_compositions(tx: Tx, project_id: str) -> list[CompositionRecord]:
    return with_nodes(tx, *SUMMARY.all(tx, _LIVE, key=project_id))


def holders(tx: Tx, project_id: str) -> dict[str, str]:
    """Map the id of each live composition that a sweep or a job made to, say, `job train`."""
    return {row[0]: row[1] for row in tx.all(_HOLDERS, key=project_id)}
