"""A crowd that only waits: agents with nothing to do, and users of things that do not settle."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any, Self

from benchmarks.control_plane import Failure, ours, pod
from benchmarks.control_plane.client import Client
from rackweave import __version__

_POLL_SECONDS = 20  # As the real agent's.
_WAITERS_FOR_AN_AGENT = 5  # Its three polls, and two users.
_ARRIVALS_A_SECOND = 200
_HELLO = {"instance": "bench", "version": __version__}
_POLLS: dict[str, dict[str, Any]] = {
    "work": _HELLO,
    "host": {**_HELLO, "devices": []},
    "storage": {"orders_id": None},
}


@dataclass(frozen=True)
class Waiters:
    server: ours.Server
    agent_tokens: list[str]
    unsettled: list[str]
    """The path that each user waits on."""

    @classmethod
    async def prepare(cls, server: ours.Server, count: int) -> Self:
        """On pods of their own, which come last and so are not chosen for other requests."""
        client, tokens = server.client(), []
        agents = count // _WAITERS_FOR_AN_AGENT
        for n in range(agents):
            fabric, host = f"agents-{n // pod.HOSTS}", f"host-{n % pod.HOSTS + 1}"
            if n % pod.HOSTS == 0:
                await ours.register(client, fabric)
            spec = {"name": f"agent-{n}", "role": "agent", "fabric": fabric, "host": host}
            issued = await client.call("POST", "/v1/tokens", spec, expect=(201,))
            tokens.append(issued.json()["secret"])
        # Not queued compositions: planning for a queue is work, whether or not anyone waits.
        await ours.register(client, "slow", reprogram_seconds=3600)
        users, paths = count - agents * len(_POLLS), []
        for _ in range(pod.HOSTS):
            composing = await ours.request(client, fabric="slow")
            paths.append(f"/v1/compositions/{composing.json()['id']}")
        while len(paths) < users // 2:
            paths.append(f"/v1/benchmarks/{await ours.queue_benchmark(client, composing)}")
        return cls(server, tokens, list(islice(cycle(paths), users)))

    @asynccontextmanager
    async def waiting(self) -> AsyncIterator[None]:
        polls = [(token, topic) for token in self.agent_tokens for topic in _POLLS]
        async with asyncio.TaskGroup() as group:
            tasks = []
            for path in self.unsettled:
                tasks.append(group.create_task(_wait_on(self.server.client(), path)))
                await asyncio.sleep(1 / _ARRIVALS_A_SECOND)
            for n, (token, topic) in enumerate(polls):
                # Their first polls end at even intervals, as those of a site long since started.
                first = _POLL_SECONDS * (n + 1) / len(polls) - n / _ARRIVALS_A_SECOND
                poll = _poll(self.server.client(token), topic, max(first, 0))
                tasks.append(group.create_task(poll))
                await asyncio.sleep(1 / _ARRIVALS_A_SECOND)
            await self._let_it_catch_up()
            yield
            for task in tasks:
                task.cancel()
        await self._let_it_catch_up()

    async def _let_it_catch_up(self) -> None:
        """Arriving and leaving are work. What is measured is the waiting."""
        with closing(self.server.client()) as client:
            await client.call("GET", "/v1/fabrics?limit=1")  # It queues behind that work.
        await asyncio.sleep(1.5)


async def _wait_on(client: Client, path: str) -> None:
    with closing(client):
        reply = await client.call("GET", f"{path}?wait=3600")
    raise Failure(f"{path} was to stay unsettled, but answered: {reply.json()['state']}")


async def _poll(client: Client, topic: str, wait: float) -> None:
    body = dict(_POLLS[topic])
    with closing(client):
        if topic == "storage":  # It is answered at once until it names the orders that it has.
            body["orders_id"] = (await client.call("POST", "/v1/agent/storage", body)).json()["id"]
        while True:
            await client.call("POST", f"/v1/agent/{topic}?wait={wait:.3f}", body)
            wait = _POLL_SECONDS
