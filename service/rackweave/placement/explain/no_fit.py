"""The planner's result when a request does not fit. The reasons are computed only on demand."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from rackweave.placement.explain import nearest
from rackweave.placement.explain.shortfalls import Shortfall, shortfalls
from rackweave.placement.model import DeviceLine, Need, Pool
from rackweave.placement.search import planner
from rackweave.placement.search.budget import Budget

MOST_FABRICS_EXPLAINED = 3


@dataclass(frozen=True)
class NoFit:
    need: Need
    pools: Sequence[Pool]
    """The fabrics that the explanation is based on."""
    cut_short: bool = False
    """Whether a limit ended the search, in which case the request may fit after all."""
    resizing: bool = False
    """Whether this was a resize, in which every host of the pools must hold a node."""

    @cached_property
    def shortfalls(self) -> tuple[Shortfall, ...]:
        """What is lacking, in the few fabrics with the most devices of the first line's kind."""
        kind = self.need.lines[0].kind
        pools = sorted(self.pools, key=lambda pool: -sum(d.kind is kind for d in pool.devices))
        if self.resizing:
            pools = [p for p in pools if not planner.fits(self._share(self.need, p), [p], Budget())]
        return tuple(
            short
            for pool in pools[:MOST_FABRICS_EXPLAINED]
            for short in shortfalls(self._share(self.need, pool), pool, self.cut_short)
        )

    @cached_property
    def nearest(self) -> Need | None:
        """The most similar request that fits, if there is one."""
        budget = Budget()
        pools = [pool for pool in self.pools if pool.hosts]
        together = planner.FitChecker(pools, budget)
        apart = [(pool, planner.FitChecker([pool], budget)) for pool in pools]
        devices = [d for pool in pools for d in pool.devices]
        devices += [d for pool in pools for host in pool.hosts for d in host.held]
        facts = [
            (d.kind, d.model, d.memory_gib, d.capacity_gib, d.built_in, d.labels) for d in devices
        ]
        counts, samples = Counter(facts), dict(zip(facts, devices, strict=True))

        @cache
        def available(line: DeviceLine) -> float:
            if line.exact:
                return 1
            accepted = ((key, device) for key, device in samples.items() if line.accepts(device))
            return sum(counts[key] * line.quantity_of(device) for key, device in accepted)

        def fits(need: Need) -> bool:
            lacking = any(available(line) < line.quantity * need.node_count for line in need.lines)
            if lacking or budget.is_spent():
                return False
            if self.resizing:
                return all(checker.fits(self._share(need, pool)) for pool, checker in apart)
            return together.fits(need)

        return nearest.nearest(self.need, fits, available, self.resizing) if pools else None

    def _share(self, need: Need, pool: Pool) -> Need:
        """The part of the request that falls on one fabric."""
        return replace(need, node_count=len(pool.hosts)) if self.resizing else need
