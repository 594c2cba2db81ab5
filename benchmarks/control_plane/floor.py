"""The least that a claim could cost on our stack: one route, one small transaction."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import sqlalchemy as sa
from fastapi import FastAPI

from benchmarks.control_plane import pod, processes
from benchmarks.control_plane.client import LOOPBACK, Client
from benchmarks.control_plane.postgres import Postgres

_URL = "FLOOR_DATABASE_URL"
_ROWS = 1 + sum(pod.WANTED.values())

_metadata = sa.MetaData()
_parts = sa.Table(
    "parts",
    _metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("claims", sa.Integer),
)
_events = sa.Table(
    "events", _metadata, sa.Column("id", sa.Integer, primary_key=True), sa.Column("text", sa.Text)
)


def create_app() -> FastAPI:
    app, engine = FastAPI(), sa.create_engine(os.environ[_URL])
    with engine.begin() as connection:
        _metadata.create_all(connection)
        connection.execute(_parts.insert(), [{"claims": 0}] * _ROWS)

    @app.post("/claims")
    def claim() -> dict[str, int]:
        with engine.begin() as connection:
            update = _parts.update().where(_parts.c.id <= _ROWS).values(claims=_parts.c.claims + 1)
            changed = connection.execute(update).rowcount
            connection.execute(_events.insert().values(text="claimed"))
        return {"changed": changed}

    return app


@asynccontextmanager
async def serving(postgres: Postgres) -> AsyncIterator[Client]:
    port = processes.free_port()
    command = [
        *(sys.executable, "-m", "uvicorn", "--factory", f"{__name__}:create_app"),
        *(f"--host={LOOPBACK}", f"--port={port}", "--loop=uvloop", "--http=httptools"),
        *("--no-access-log", "--timeout-keep-alive=30", f"--app-dir={Path(__file__).parents[2]}"),
    ]
    probe = processes.answers(port, "/openapi.json", {})
    with postgres.scratch() as database, closing(Client(port, {})) as client:
        env = os.environ | {_URL: postgres.url(database, "postgresql+psycopg")}
        async with processes.serving("the floor", command, probe, env=env):
            yield client


async def transact(client: Client) -> float:
    return (await client.call("POST", "/claims")).seconds
