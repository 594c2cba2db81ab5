"""One request, to be tried against a site many times as things come and go."""

from collections.abc import Sequence, Set
from dataclasses import replace

from rackweave.placement.model import Need, NoFit, Placement, Pool, Shortfall
from rackweave.placement.planner import place


class Fitter:
    """`pools` hold all that could ever be free, a fabric each, in the order of their ids."""

    def __init__(self, need: Need, pools: Sequence[Pool]) -> None:
        self.need = need
        self._pools = pools
        self.usable = frozenset(
            thing.id
            for pool in pools
            if isinstance(place(need, pool), Placement)
            for things in (
                pool.hosts,
                [d for d in pool.devices if any(line.accepts(d) for line in need.lines)],
            )
            for thing in things
        )
        """The ids of the hosts and devices that could be part of some placement."""

    def place(self, available: Set[str]) -> Placement | NoFit:
        """The best placement with only these hosts and devices free."""
        fits: list[Placement] = []
        short: list[Shortfall] = []
        for pool in self._pools:
            hosts = [host for host in pool.hosts if host.id in available]
            devices = [device for device in pool.devices if device.id in available]
            found = place(self.need, replace(pool, hosts=hosts, devices=devices))
            if isinstance(found, Placement):
                fits.append(found)
            else:
                short += [replace(s, fabric=pool.fabric) for s in found.shortfalls]
        return min(fits, key=lambda fit: fit.spread) if fits else NoFit(tuple(short))
