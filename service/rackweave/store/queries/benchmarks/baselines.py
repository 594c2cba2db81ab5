"""Loading and saving baselines."""

from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import Scope
from rackweave.store.queries.common import Mapper, where
from rackweave.store.records.benchmarks import BaselineRecord
from rackweave.store.tables import baselines
from rackweave.store.transaction import Tx

_BASELINE = Mapper(BaselineRecord, baselines)

save = _BASELINE.save


def of_shape(tx: Tx, project_id: str, digest: str) -> BaselineRecord | None:
    same = (baselines.c.project_id == project_id, baselines.c.shape_digest == digest)
    return _BASELINE.first(tx, _BASELINE.select().where(*same))


def page(tx: Tx, request: PageRequest, scope: Scope) -> tuple[list[BaselineRecord], str | None]:
    query = where(_BASELINE.select(), (baselines.c.project_id, scope))
    return _BASELINE.page(tx, query, request)


def delete(tx: Tx, benchmark_id: str) -> None:
    tx.run(baselines.delete().where(baselines.c.benchmark_id == benchmark_id))
