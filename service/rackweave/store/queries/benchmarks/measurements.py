"""Finding the measured runs that an estimate can start from."""

from contextlib import suppress
from datetime import datetime

import sqlalchemy as sa
from pydantic import ValidationError

from rackweave.domain.benchmarks.training import Precision, Strategy
from rackweave.domain.identity.access import Scope
from rackweave.domain.states import JobState
from rackweave.store.queries.common import where
from rackweave.store.records.benchmarks import SingleGpuRun
from rackweave.store.tables import benchmarks, compositions, jobs
from rackweave.store.transaction import Tx

_MOST_RUNS = 1000
_MEASUREMENT = sa.type_coerce(benchmarks.c.measurement, sa.JSON)


def _text(*path: str) -> sa.ColumnElement[str]:
    """A measurement's field as text, since PostgreSQL fails a whole query on one bad number."""
    return sa.cast(_MEASUREMENT[path].as_string(), sa.Text)


def on_one_gpu(
    tx: Tx,
    workload: str,
    precision: Precision,
    scope: Scope,
    model_size: str | None = None,
    before: datetime | None = None,
) -> list[SingleGpuRun]:
    """The latest runs of the full-size model on one real GPU, newest first."""
    replicated = Strategy.REPLICATED.value
    query = (
        sa.select(
            jobs.c.id,
            _MEASUREMENT["rate"].label("rate"),
            _MEASUREMENT["hardware", "gpus", 0, "name"].label("gpu"),
            _MEASUREMENT["settings", "batch_size"].label("batch_size"),
            _MEASUREMENT["dataset", "kind"].label("data"),
        )
        .select_from(benchmarks.join(jobs).join(compositions))
        .where(
            jobs.c.state == JobState.SUCCEEDED,
            benchmarks.c.parameters["workload"].as_string() == workload,
            _text("hardware", "device") == "cuda",
            _text("settings", "preset") == "full",
            sa.func.coalesce(_text("settings", "model_size"), "1b") == str(model_size or "1b"),
            _text("settings", "precision") == precision.value,
            _text("settings", "processes") == "1",
            sa.func.coalesce(_text("settings", "nodes"), "1") == "1",
            # The estimator adds a parameter server's traffic, so the rate must not include it.
            sa.func.coalesce(_text("settings", "strategy"), replicated) == replicated,
        )
        .order_by(jobs.c.ended_at.desc(), jobs.c.id.desc())
        .limit(_MOST_RUNS)
    )
    if before is not None:
        query = query.where(jobs.c.ended_at <= before, jobs.c.started_at < before)
    runs = []
    for row in tx.all(where(query, (compositions.c.project_id, scope))):
        with suppress(ValidationError):  # An agent wrote the measurement, so it may lack a part.
            runs.append(SingleGpuRun.model_validate(row._asdict()))
    return runs
