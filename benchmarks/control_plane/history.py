"""Years of use in a minute: copies of real rows, made inside the database.

Only the columns that must differ are named here, so a new column needs no change. The copies keep
their originals' times, and so retention leaves them alone.
"""

from typing import Any

import psycopg

from benchmarks.control_plane import ours
from benchmarks.control_plane.postgres import Postgres
from rackweave.domain.benchmarks.results import CurvePoint, Hardware, Measurement

_ROWS_OF_A_COMPOSITION = 10
_LINES_OF_A_BENCHMARK = 100  # And as many samples.


async def add(postgres: Postgres, database: str, rows: int) -> None:
    """`rows` each of events, log lines, samples, keys and holdings, and what they belong to."""
    async with ours.serving(postgres, database) as server:
        client = server.client()
        original = await ours.compose(client, keyed=True)
        benchmark = await ours.queue_benchmark(client, original)
        await client.call("POST", f"/v1/benchmarks/{benchmark}/cancel", expect=(202,))
        await ours.release(client, original)

    compositions = -(-rows // _ROWS_OF_A_COMPOSITION)
    benchmarks = -(-rows // _LINES_OF_A_BENCHMARK)
    owner = f"n / {_ROWS_OF_A_COMPOSITION}"
    with postgres.connect(database) as db:
        db.execute("SET session_replication_role = replica")  # No check of each reference.
        _copy(db, "compositions", compositions, id=_id("cmp"), name="'old-' || n")
        _copy(db, "nodes", compositions, id=_id("nod"), composition_id=_id("cmp"))
        _copy(db, "holdings", rows, id=None, composition_id=_id("cmp", owner))
        _copy(
            db, "events", rows, id=None, subject_id=_id("cmp", owner), subject=f"'old-' || {owner}"
        )
        # Whole replies would be gigabytes that no other request reads.
        _copy(db, "idempotency_keys", rows, key="md5(n::text)", reply="'{}'")
        db.execute("UPDATE benchmarks SET measurement = %s", [_measurement().model_dump_json()])
        _copy(db, "benchmarks", benchmarks, id=_id("bmk"))
        _copy(
            db,
            "jobs",
            benchmarks,
            id=_id("bmk"),
            composition_id=_id("cmp"),
            node_id=_id("nod"),
            log_lines=str(_LINES_OF_A_BENCHMARK),
        )
        db.execute(
            f"""INSERT INTO log_lines (job_id, number, time, text)
            SELECT {_id("bmk", f"n / {_LINES_OF_A_BENCHMARK}")},
                n % {_LINES_OF_A_BENCHMARK} + 1, now(), 'step ' || n || ': loss 6.91'
            FROM generate_series(0, {rows - 1}) n"""
        )


def _measurement() -> Measurement:
    """Samples have no table: they are the points of a result's loss curve."""
    return Measurement(
        rate=1,
        unit="images/s",
        first_loss=7,
        last_loss=7,
        seconds=_LINES_OF_A_BENCHMARK,
        settings={},
        dataset={},
        hardware=Hardware(
            device="cpu",
            gpus=[],
            cpu="none",
            cpu_cores=1,
            memory_gib=1,
            hostname="old",
            software={},
        ),
        curve=[
            CurvePoint(step=n, seconds=n, loss=7, validation_loss=None)
            for n in range(_LINES_OF_A_BENCHMARK)
        ],
    )


def _id(prefix: str, number: str = "n") -> str:
    """One that sorts before every real one."""
    return f"'{prefix}_' || lpad(to_hex({number}), 22, '0')"


def _copy(db: psycopg.Connection[Any], table: str, count: int, **changes: str | None) -> None:
    """Repeat the table's last row. A change is SQL in the copy's number `n`, or None: default."""
    names = [column.name for column in db.execute(f"TABLE {table} LIMIT 0").description or ()]
    values = {name: changes.get(name, f'original."{name}"') for name in names}
    given = {f'"{name}"': value for name, value in values.items() if value is not None}
    db.execute(
        f"""INSERT INTO {table} ({", ".join(given)}) SELECT {", ".join(given.values())}
        FROM (TABLE {table} ORDER BY 1 DESC LIMIT 1) original, generate_series(0, {count - 1}) n"""
    )
