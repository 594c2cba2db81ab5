"""Replays seeded traces of jobs through the planner and the queue, on a simulated clock.

    python -m benchmarks.replay

Nothing here is measured on hardware. docs/concepts/queue-order.md has the method and the figures.
"""

import argparse
import heapq
import math
import random
import statistics
from collections import defaultdict
from collections.abc import Callable, Set
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement import (
    DeviceCandidate,
    DeviceLine,
    HostCandidate,
    Need,
    NodePlacement,
    Placement,
    Pool,
    RequestPlanner,
    Switch,
)
from rackweave.placement.queue.backfill import Timeline
from rackweave.placement.queue.booking import HOST, Request, extra_wait_for

GPUS, HOSTS, HOUR = 64, 32, 3600
SIZES = {1: 28, 2: 20, 3: 4, 4: 20, 6: 4, 8: 14, 12: 4, 16: 6}
"""GPUs, and the percentage of jobs that ask for so many."""
MEDIAN_HOURS, SIGMA = 2, 1


@dataclass(frozen=True)
class Job:
    arrives: float
    gpus: int
    runs: float
    lease: float


def trace(seed: int, count: int, load: float) -> list[Job]:
    """Poisson arrivals that ask for `load` times the pool. Leases overstate by up to two."""
    rng = random.Random(seed)
    sizes = rng.choices(list(SIZES), list(SIZES.values()), k=count)
    runs = [HOUR * rng.lognormvariate(math.log(MEDIAN_HOURS), SIGMA) for _ in sizes]
    gap = statistics.mean(g * r for g, r in zip(sizes, runs, strict=True)) / (GPUS * load)
    now = 0.0
    return [
        Job(now := now + rng.expovariate(1 / gap), gpus, run, run * rng.uniform(1, 2))
        for gpus, run in zip(sizes, runs, strict=True)
    ]


def need(gpus: int) -> Need:
    return Need((DeviceLine(DeviceKind.GPU, gpus),))


class Rack:
    """The GPUs in boxes of a size. A job gets the first that are free."""

    waits_for_chassis = False

    def __init__(self, box: int = 8, hosts: int = HOSTS) -> None:
        self.box = box
        self.hosts = [HostCandidate(f"h{n:02}", f"h{n:02}") for n in range(hosts)]
        self.gpus = [
            DeviceCandidate(f"g{n:02}", f"g{n:02}", DeviceKind.GPU, "A100", f"box-{n // box:02}")
            for n in range(GPUS)
        ]
        self.kinds = {h.id: HOST for h in self.hosts} | {g.id: "gpu" for g in self.gpus}

    def hosts_per_job(self, gpus: int) -> int:
        return 1

    def choose(self, gpus: int, free: list[DeviceCandidate]) -> list[DeviceCandidate] | None:
        return free[:gpus]

    def place(self, gpus: int, free: Set[str]) -> Placement | None:
        host = next(host for host in self.hosts if host.id in free)
        chosen = self.choose(gpus, [gpu for gpu in self.gpus if gpu.id in free])
        return Placement((NodePlacement(host, tuple(chosen)),)) if chosen else None


class Planned(Rack):
    def __init__(self, waits_for_chassis: bool = True) -> None:
        super().__init__()
        self.waits_for_chassis = waits_for_chassis
        boxes = [
            Switch(name, "tor", 32) for name in dict.fromkeys(str(g.switch) for g in self.gpus)
        ]
        pool = Pool(self.hosts, self.gpus, [Switch("tor", None, None), *boxes], "rack")
        self.planners = {gpus: RequestPlanner(need(gpus), [pool]) for gpus in SIZES}

    def place(self, gpus: int, free: Set[str]) -> Placement | None:
        found = self.planners[gpus].place(free)
        return found if isinstance(found, Placement) else None


class Servers(Rack):
    """Jobs share a server, so hosts never run out. One that is too large spans the fewest."""

    def __init__(self, box: int) -> None:
        super().__init__(box, hosts=GPUS)

    def hosts_per_job(self, gpus: int) -> int:
        return math.ceil(gpus / self.box)

    def choose(self, gpus: int, free: list[DeviceCandidate]) -> list[DeviceCandidate] | None:
        servers = defaultdict(list)
        for gpu in free:
            servers[gpu.switch].append(gpu)
        left, chosen = sorted(servers.values(), key=len), list[DeviceCandidate]()
        while part := min(gpus - len(chosen), self.box):
            if (server := next((s for s in left if len(s) >= part), None)) is None:
                return None
            left.remove(server)
            chosen += server[:part]
        return chosen


RACKS: dict[str, Callable[[], Rack]] = {
    "Rackweave": Planned,
    "  no waiting": lambda: Planned(waits_for_chassis=False),
    "first-fit": Rack,
    "4-GPU servers": lambda: Servers(4),
    "8-GPU servers": lambda: Servers(8),
}


def next_to_start(
    rack: Rack, now: float, free_at: dict[str, float], waiting: dict[Job, float | None]
) -> tuple[Job, Placement] | None:
    """`waiting` says when each job first passed up a split placement."""
    timeline, usable = Timeline(now, free_at, rack.kinds), frozenset(rack.kinds)
    idle, jobs = sum(rack.kinds[key] != HOST for key in timeline.free), list(waiting)
    while jobs and idle >= min(job.gpus for job in jobs):
        job = jobs.pop(0)
        # As in the service, one that fits on arrival never joins the queue.
        waits_for_chassis = rack.waits_for_chassis and job.arrives < now
        waited = now - (waiting[job] or now)
        extra_wait = extra_wait_for(job.lease, waited) if waits_for_chassis else 0
        place = partial(rack.place, job.gpus)
        start = timeline.book(Request(need(job.gpus), usable, job.lease, place, extra_wait))
        if start.placement:
            return job, start.placement
        if start.could_start_now:
            waiting[job] = waiting[job] or now
    return None


def replay(rack: Rack, jobs: list[Job]) -> list[tuple[Job, float, int]]:
    """Each job with its start, and how many boxes its GPUs came from."""
    free_at = dict.fromkeys(rack.kinds, 0.0)
    events: list[tuple[float, int, Job | None, tuple[str, ...]]] = [
        (job.arrives, number, job, ()) for number, job in enumerate(jobs)
    ]
    waiting: dict[Job, float | None] = {}
    started = []
    while events:
        now, _, arrival, freed = heapq.heappop(events)
        waiting |= {arrival: None} if arrival else {}
        free_at |= dict.fromkeys(freed, now)
        if events and events[0][0] == now:
            continue
        while turn := next_to_start(rack, now, free_at, waiting):
            job, found = turn
            held = (*found.device_ids, *found.host_ids)
            assert all(free_at[key] <= now for key in held), "given out twice"
            free_at |= dict.fromkeys(held, now + job.lease)
            del waiting[job]
            started.append((job, now, len({gpu.switch for gpu in found.nodes[0].devices})))
            heapq.heappush(events, (now + job.runs, -len(started), None, held))
    assert not waiting, "starved"
    return started


def run(name: str, seed: int, count: int, load: float) -> dict[str, Any]:
    rack, jobs = RACKS[name](), trace(seed, count, load)
    started = replay(rack, jobs)
    # Neither the filling of the empty pool nor its draining says anything about the queue.
    since, until = jobs[count // 10].arrives, jobs[-1].arrives
    busy = sum(j.gpus * max(min(at + j.runs, until) - max(at, since), 0) for j, at, _ in started)
    return {
        "use": busy / (GPUS * (until - since)),
        "waits": [(job.gpus, (at - job.arrives) / HOUR) for job, at, _ in started],
        "split": sum(boxes > math.ceil(job.gpus / rack.box) for job, _, boxes in started),
        "one host": sum(rack.hosts_per_job(job.gpus) == 1 for job in jobs),
    }


def report(name: str, runs: list[dict[str, Any]]) -> int:
    waits = [wait for found in runs for wait in found["waits"]]
    hours = [hours for _, hours in waits]
    split, one_host = (sum(found[key] for found in runs) for key in ("split", "one host"))
    print(
        f"{name:14} {statistics.mean(found['use'] for found in runs):7.1%}"
        f" {statistics.mean(hours):9.1f} {statistics.quantiles(hours, n=20)[-1]:9.1f}"
        f" {statistics.mean(h for gpus, h in waits if gpus == 16):11.1f}"
        f" {1 - split / len(waits):15.1%} {split:6} {one_host / len(waits):9.1%}"
    )
    return int(split)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=1000, help="in each trace")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--loads", type=float, nargs="+", default=[1.1, 0.8])
    asked = parser.parse_args()
    with ProcessPoolExecutor() as workers:
        for load in asked.loads:
            print(f"\nSimulated: demand is {load:.0%} of {GPUS} GPUs; waits are in hours")
            print(
                f"{'':14} GPU use mean wait  p95 wait 16-GPU wait  fewest chassis  split  one host"
            )
            futures = {
                name: [workers.submit(run, name, seed, asked.jobs, load) for seed in asked.seeds]
                for name in RACKS
            }
            split = {n: report(n, [f.result() for f in runs]) for n, runs in futures.items()}
            ratio = split["Rackweave"] / max(split["first-fit"], 1)
            print(f"needlessly split, against first-fit: {ratio:.2f}")


if __name__ == "__main__":
    main()
