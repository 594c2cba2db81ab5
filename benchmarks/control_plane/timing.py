"""Putting load on things in turns, so that the machine's drift falls on all of them alike."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from benchmarks.control_plane.client import Client

Key = TypeVar("Key")
Item = TypeVar("Item")

Timed = Callable[[], Awaitable[float]]
"""Does a thing once, and returns the seconds that count."""

_TURN_SECONDS = 0.5
# Past the point at which psycopg prepares a statement and PostgreSQL settles on a plan for it.
_WARM_UP_CALLS = 15


async def warm_up(timed: Timed) -> None:
    for _ in range(_WARM_UP_CALLS):
        await timed()


async def samples(timed: Timed, seconds: float) -> list[float]:
    """One after another, and at least one."""
    end = time.monotonic() + seconds
    found = [await timed()]
    while time.monotonic() < end:
        found.append(await timed())
    return found


def p50_ms(seconds: Iterable[float]) -> float:
    return 1000 * statistics.median(seconds)


async def in_turns(contenders: Mapping[Key, Timed], seconds: float) -> dict[Key, float]:
    """The p50 of each in milliseconds, after about `seconds` of each."""
    for timed in contenders.values():
        await warm_up(timed)
    found: dict[Key, list[float]] = {key: [] for key in contenders}
    turns = max(round(seconds / _TURN_SECONDS), 2)
    for _ in range(turns):
        for key, timed in contenders.items():
            found[key] += await samples(timed, seconds / turns)
    return {key: p50_ms(times) for key, times in found.items()}


async def crowd(clients: Sequence[Timed], seconds: float) -> tuple[int, float]:
    """All at once: how many calls they made, and the seconds until the last had ended."""
    began = time.monotonic()
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(samples(timed, seconds)) for timed in clients]
    return sum(len(task.result()) for task in tasks), time.monotonic() - began


async def share_out(
    items: Iterable[Item],
    clients: Iterable[Client],
    do: Callable[[Client, Item], Awaitable[object]],
) -> None:
    left = iter(items)

    async def work(client: Client) -> None:
        for item in left:
            await do(client, item)

    async with asyncio.TaskGroup() as group:
        for client in clients:
            group.create_task(work(client))
