"""How long a search takes among many devices, on both databases.

    python -m benchmarks.search [--devices 100000]

Each device has a serial and four labels. A search is compared with the least that could answer it:
one pass over the devices' names, with a plain `LIKE`.
"""

import argparse
import asyncio
import tempfile
import timeit
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from benchmarks.control_plane import postgres
from rackweave.control.search import search
from rackweave.domain.common.ids import new_id
from rackweave.domain.identity.access import THE_SERVER
from rackweave.domain.inventory.inventory import Capabilities
from rackweave.domain.search import USUAL_HITS
from rackweave.store.database import Database
from rackweave.store.tables import devices, fabrics
from rackweave.store.tables.columns import metadata
from rackweave.store.transaction import Tx

_TEXTS = {
    "a serial": "sn0000004321",
    "a label": "rack=R43",
    "every name": "gpu",
    "every device's label": "physics",
    "nothing": "no such thing",
    "not ASCII": "北京",
}
_ONE_PASS = sa.select(sa.func.count()).where(sa.func.lower(devices.c.name).like("%none%"))


def _device(number: int, fabric_id: str) -> dict[str, Any]:
    labels = {"rack": f"R{number // 100}", "asset": f"A-{number}", "owner": "Physics", "po": "7781"}
    return {
        **{"id": new_id("dev"), "fabric_id": fabric_id, "ref": str(number), "name": f"gpu{number}"},
        **{"kind": "gpu", "model": "A100", "serial": f"SN{number:010}", "labels": labels},
        **{"health": "ok", "state": "free", "in_service": True},
        **{"is_foreign": False, "built_in": False},
    }


def _fill(tx: Tx, count: int) -> None:
    metadata.create_all(tx.connection)
    key, now = new_id("fab"), datetime.now(UTC)
    fabric = {"id": key, "name": "pod", "driver": "mock", "config": {}, "revision": 1}
    times = {"observed_at": now, "created_at": now, "observe_seconds": 60}
    tx.run(
        fabrics.insert(), **fabric, **times, capabilities=Capabilities(), discovery_pending=False
    )
    tx.run_many(devices.insert(), [_device(number, key) for number in range(count)])
    tx.run(sa.text("ANALYZE"))


def _measure(name: str, url: str, count: int) -> None:
    with closing(Database(url)) as database:
        database.write(_fill, count)

        def best_ms(*arguments: Any) -> float:
            return 1000 * min(timeit.repeat(partial(database.read, *arguments), number=1, repeat=5))

        floor = best_ms(lambda tx: tx.all(_ONE_PASS))
        print(f"{name}, {count:,} devices: one pass takes {floor:.0f} ms")
        for what, text in _TEXTS.items():
            taken = best_ms(search, THE_SERVER, text, None, USUAL_HITS)
            print(f"  {what:22}{taken:6.0f} ms {taken / floor:5.1f} passes")


async def _main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # PostgreSQL runs as another user if we are root.
        _measure("SQLite", f"sqlite:///{folder}/site.db", count)
        async with postgres.running(Path(folder)) as server:
            with server.scratch() as name:
                _measure("PostgreSQL", server.url(name, "postgresql+psycopg"), count)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", type=int, default=100_000)
    asyncio.run(_main(parser.parse_args().devices))
