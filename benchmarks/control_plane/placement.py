"""OpenStack Placement in its fastest model: one provider for each pod, with counted devices."""

import os
import tempfile
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.control_plane import Failure, pod, processes
from benchmarks.control_plane.client import LOOPBACK, Client
from benchmarks.control_plane.postgres import Postgres

WORKERS = 2

_HEADERS = {"X-Auth-Token": "admin", "OpenStack-API-Version": "placement 1.39"}
_CONFIG = """
[api]
auth_strategy = noauth2
[placement_database]
connection = {url}
[placement]
randomize_allocation_candidates = true
"""
_STOCK = {"CUSTOM_HOST": pod.HOSTS} | {f"CUSTOM_{k.upper()}": n for k, n in pod.DEVICES.items()}
_WANTED = ",".join(["CUSTOM_HOST:1", *(f"CUSTOM_{k.upper()}:{n}" for k, n in pod.WANTED.items())])
_CONSUMER = {
    "consumer_generation": None,
    "consumer_type": "COMPOSITION",
    "project_id": "bench",
    "user_id": "bench",
}


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process

    def client(self) -> Client:
        """Gunicorn's stock workers close each connection, so none is left to hang up."""
        return Client(self.port, _HEADERS)


@asynccontextmanager
async def serving(
    venv: Path, postgres: Postgres, database: str, *, new: bool = False
) -> AsyncIterator[Server]:
    port = processes.free_port()
    with tempfile.TemporaryDirectory(prefix="rackweave-bench-") as folder:
        config = Path(folder, "placement.conf")
        # SQLAlchemy 2.1 takes a bare `postgresql://` to mean psycopg 3.
        config.write_text(_CONFIG.format(url=postgres.url(database, "postgresql+psycopg2")))
        if new:
            manage = venv / "bin/placement-manage"
            processes.run("placement-manage", [manage, "--config-file", config, "db", "sync"])
        command: processes.Command = [
            venv / "bin/gunicorn",
            f"--workers={WORKERS}",
            f"--bind={LOOPBACK}:{port}",
            "--no-control-socket",
            "placement.wsgi.api:application",
        ]
        env = os.environ | {"OS_PLACEMENT_CONFIG_DIR": folder}
        probe = processes.answers(port, "/", _HEADERS)
        async with processes.serving("Placement", command, probe, env=env, cwd=folder) as process:
            yield Server(port, process)


async def define_classes(client: Client) -> None:
    for name in _STOCK:
        await client.call("PUT", f"/resource_classes/{name}", expect=(201,))


async def register(client: Client, name: str) -> None:
    provider = (await client.call("POST", "/resource_providers", {"name": name})).json()
    stock = {
        "resource_provider_generation": provider["generation"],
        "inventories": {kind: {"total": count} for kind, count in _STOCK.items()},
    }
    await client.call("PUT", f"/resource_providers/{provider['uuid']}/inventories", stock)


async def cycle(client: Client) -> float:
    """Find, claim and release. The seconds to find and claim."""
    path = f"/allocations/{uuid.uuid4()}"
    began = time.perf_counter()
    while True:
        found = await client.call("GET", f"/allocation_candidates?resources={_WANTED}&limit=1")
        if not (candidates := found.json()["allocation_requests"]):
            raise Failure("Placement found no room")
        wish = {"allocations": candidates[0]["allocations"], **_CONSUMER}
        if (await client.call("PUT", path, wish, expect=(204, 409))).status == 204:
            break
    seconds = time.perf_counter() - began
    await client.call("DELETE", path, expect=(204,))
    return seconds
