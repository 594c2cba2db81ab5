"""What a long queue costs: those who join it, and everyone else."""

import asyncio
import secrets
import statistics
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from typing import Any

from benchmarks.control_plane import Failure, ours, processes, timing
from benchmarks.control_plane.client import Client, Reply
from benchmarks.control_plane.lab import Lab, Site
from benchmarks.control_plane.report import Figure, Target
from rackweave import __version__
from rackweave.placement.queue.backfill import MOST_BOOKINGS

_HOUR = 3600
_QUEUED, _CROWD, _CROWDS_REQUESTS = 500, 100, 160
_MODEL = "H100"  # No pod has one.
_CHASSIS = [f"chassis-{n}" for n in range(8)]
_RACK = {
    "switches": [{"name": "tor"}, *({"name": name, "parent": "tor"} for name in _CHASSIS)],
    "hosts": [{"name": f"host-{n + 1}", "switch": "tor"} for n in range(32)],
    "devices": [{"kind": "gpu", "model": _MODEL, "switch": name, "count": 8} for name in _CHASSIS],
}
_WITHIN_3 = Target("<", 3)


async def queue(lab: Lab) -> list[Figure]:
    """A full rack of 64 GPUs: joining its queue, and reads and agents while a crowd joins."""
    figures = []
    for engine in ("SQLite", "PostgreSQL"):
        for measure in (_joining, _crowd):
            async with _empty_server(lab, engine) as server:
                await _register_rack(server.client())
                figures += await measure(server, engine, lab.options.seconds / 3)
    return figures


async def backlog(lab: Lab) -> list[Figure]:
    """Find and claim on the large site with 500 requests queued, against an empty queue."""
    site = Site(lab.options.large)
    async with lab.rackweave(site, site) as (without, queued):
        for server in (without, queued):
            await _register_rack(server.client())
            await _fill_rack(server.client())
        client = queued.client()
        joins = [await _join(client, n) for n in range(_QUEUED)]
        await _until_idle(queued)  # The scheduler's first pass reads the whole site.
        contenders = {n: partial(ours.claim, s.client()) for n, s in enumerate((without, queued))}
        p50 = await timing.in_turns(contenders, lab.options.seconds)
    what, joining = f"Find and claim with {_QUEUED} queued, p50: {site}", timing.p50_ms(joins)
    return [
        Figure(what, p50[1], "ms", p50[0], "with none", Target("<=", 1.5)),
        Figure(f"Joining that queue, p50: {site}", joining, "ms", p50[0], "a claim", _WITHIN_3),
    ]


async def _joining(server: ours.Server, engine: str, seconds: float) -> list[Figure]:
    client = server.client()
    claim = (await timing.in_turns({0: partial(_claim, client)}, seconds))[0]
    await _fill_rack(client)
    joins = [await _join(client, n) for n in range(_QUEUED)]
    places = {"1 to 64": joins[:MOST_BOOKINGS], "401 to 500": joins[400:]}
    what = f"{engine}: joining the queue, p50, at places"
    return [
        Figure(f"{what} {name}", timing.p50_ms(times), "ms", claim, "a claim", _WITHIN_3)
        for name, times in places.items()
    ]


async def _crowd(server: ours.Server, engine: str, seconds: float) -> list[Figure]:
    reader = server.client()
    spec = {"name": "agent", "role": "agent", "fabric": "rack", "host": "host-32"}
    issued = await reader.call("POST", "/v1/tokens", spec, expect=(201,))
    agent = server.client(issued.json()["secret"])
    running = await _fill_rack(reader)
    report = {"instance": "bench", "version": __version__, "devices": []}
    probes = {
        "a read": partial(reader.call, "GET", f"/v1/compositions/{running.json()['id']}"),
        "an agent's report": partial(agent.call, "POST", "/v1/agent/host", report),
    }

    async def sample(while_running: asyncio.Task[None]) -> dict[str, list[float]]:
        times: dict[str, list[float]] = {name: [] for name in probes}
        while not while_running.done():
            for name, probe in probes.items():
                times[name].append((await probe()).seconds)
                await asyncio.sleep(0.01)
        await while_running
        return times

    idle = await sample(asyncio.create_task(asyncio.sleep(seconds)))
    clients = [server.client() for _ in range(_CROWD)]
    joining = timing.share_out(range(_CROWDS_REQUESTS), clients, _join)
    busy = await sample(asyncio.create_task(joining))
    figures = []
    for name in probes:
        what = f"{engine}: {name} while {_CROWD} clients queue"
        p50s = [timing.p50_ms(times[name]) for times in (busy, idle)]
        p95s = [1000 * statistics.quantiles(times[name], n=20)[-1] for times in (busy, idle)]
        figures.append(Figure(f"{what}, p50", p50s[0], "ms", p50s[1], "idle", _WITHIN_3))
        figures.append(Figure(f"{what}, p95", p95s[0], "ms", p95s[1], "idle"))
    return figures


@asynccontextmanager
async def _empty_server(lab: Lab, engine: str) -> AsyncIterator[ours.Server]:
    with lab.postgres.scratch() if engine == "PostgreSQL" else nullcontext("") as database:
        async with ours.serving(lab.postgres if database else None, database) as server:
            yield server


async def _register_rack(client: Client) -> None:
    await ours.register(client, "rack", topology=_RACK)


async def _ask(client: Client, gpus: int, query: str = "", **more: Any) -> Reply:
    devices = [{"kind": "gpu", "model": _MODEL, "count": gpus}]
    body = {"name": f"c-{secrets.token_hex(8)}", "devices": devices, **more}
    return await client.call("POST", f"/v1/compositions{query}", body, expect=(202,))


async def _claim(client: Client) -> float:
    claimed = await _ask(client, 4)
    await client.call("GET", f"/v1/compositions/{claimed.json()['id']}?wait=120")
    await ours.release(client, claimed)
    return claimed.seconds


async def _fill_rack(client: Client) -> Reply:
    """Returns one of the compositions that fill it."""
    for n in range(16):
        last = await _ask(client, 4, "?wait=120", lease_seconds=_HOUR + 300 * n)
    return last


async def _join(client: Client, number: int) -> float:
    gpus, hours = (1, 2, 4, 8)[number % 4], 1 + number % 3
    reply = await _ask(client, gpus, queue=True, lease_seconds=hours * _HOUR)
    if reply.json()["state"] != "queued":
        raise Failure("a request for the full rack was not queued")
    return reply.seconds


async def _until_idle(server: ours.Server) -> None:
    while True:
        before = processes.cpu_seconds(server.process)
        await asyncio.sleep(1)
        if processes.cpu_seconds(server.process) - before < 0.1:
            return
