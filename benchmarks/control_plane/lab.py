"""The sites that are measured. Each is loaded once, and every measurement gets a fresh copy."""

import sys
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchmarks.control_plane import history, ours, placement, pod, processes, timing
from benchmarks.control_plane.postgres import Postgres

_FULL = 0.8
_LOADERS = 4


@dataclass(frozen=True)
class Options:
    small: int
    medium: int
    large: int
    fill_large: bool
    seconds: float
    clients: int
    servers: int
    waiters: int
    old_rows: int
    placement_venv: Path | None


@dataclass(frozen=True)
class Site:
    pods: int
    full: bool = False
    old_rows: int = 0

    def __str__(self) -> str:
        state = f"{_FULL:.0%} full" if self.full else "empty"
        return f"{pod.devices_in(self.pods)}, {state}"


@contextmanager
def announced(what: str) -> Iterator[None]:
    began = time.monotonic()
    yield
    print(f"{time.monotonic() - began:5.0f} s  {what}", file=sys.stderr)


@dataclass
class Lab:
    postgres: Postgres
    options: Options
    most_mib: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    """By number of pods: the most that any of our servers held when its work was done."""

    @asynccontextmanager
    async def rackweave(self, *sites: Site, replicas: int = 1) -> AsyncIterator[list[ours.Server]]:
        """`replicas` servers for each site in turn."""
        loaded = [await self._loaded(site) for site in sites]
        async with AsyncExitStack() as stack:
            servers = []
            for site, name in zip(sites, loaded, strict=True):
                database = stack.enter_context(self.postgres.scratch(name))
                for _ in range(replicas):
                    servers.append(await stack.enter_async_context(self._serving(site, database)))
            yield servers

    @asynccontextmanager
    async def openstack(self, pods: int) -> AsyncIterator[placement.Server | None]:
        if (venv := self.options.placement_venv) is None:
            yield None
            return
        if not self.postgres.has(name := f"placement_{pods}"):
            with announced(f"loaded Placement: {Site(pods)}"), self.postgres.scratch() as database:
                async with placement.serving(venv, self.postgres, database, new=True) as server:
                    await placement.define_classes(server.client())
                    clients = [server.client() for _ in range(_LOADERS)]
                    await timing.share_out(_names(pods), clients, placement.register)
                self.postgres.keep(database, name)
        with self.postgres.scratch(name) as database:
            async with placement.serving(venv, self.postgres, database) as server:
                yield server

    @asynccontextmanager
    async def _serving(self, site: Site, database: str) -> AsyncIterator[ours.Server]:
        async with ours.serving(self.postgres, database) as server:
            yield server
            held = processes.resident_mib(server.process)
            self.most_mib[site.pods] = max(self.most_mib[site.pods], held)

    async def _loaded(self, site: Site) -> str:
        name = f"rackweave_{site.pods}_{'full' if site.full else 'empty'}_{site.old_rows}"
        if self.postgres.has(name):
            return name
        if site.old_rows:
            like, load = await self._loaded(replace(site, old_rows=0)), self._age
        elif site.full:
            like, load = await self._loaded(Site(site.pods)), self._fill
        else:
            like, load = "template1", self._register
        what = f"loaded Rackweave: {site}" + (", with old rows" if site.old_rows else "")
        with announced(what), self.postgres.scratch(like) as database:
            await load(site, database)
            self.postgres.keep(database, name)
        return name

    async def _register(self, site: Site, database: str) -> None:
        async with self._serving(site, database) as server:
            clients = [server.client() for _ in range(_LOADERS)]
            await timing.share_out(_names(site.pods), clients, ours.register)

    async def _fill(self, site: Site, database: str) -> None:
        async with self._serving(site, database) as server:
            clients = [server.client() for _ in range(_LOADERS)]
            hosts = range(round(site.pods * pod.HOSTS * _FULL))
            await timing.share_out(hosts, clients, lambda client, _: ours.compose(client))

    async def _age(self, site: Site, database: str) -> None:
        await history.add(self.postgres, database, site.old_rows)


def _names(pods: int) -> list[str]:
    return [f"pod-{n:05}" for n in range(pods)]
