"""Measures how far apart hosts are on the network, and proposes sets that are close together."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from rackweave.placement.model import HostCandidate
from rackweave.placement.search.node import RatedHost

_MAX_BLOCKING_FACTORS = 16


class NetworkCost(NamedTuple):
    """How far apart some hosts are on the network. Compared field by field; less is better."""

    networks: int = 1
    blocking_factor: float = 0
    """0 for hosts under one edge switch, which is better than even a non-blocking network."""
    edge_switches: int = 1


def _edge_switch(host: HostCandidate) -> Hashable:
    """A host whose edge switch is unknown counts as having one to itself."""
    return host.id if host.edge_switch is None else (host.network, host.edge_switch)


def _blocking(host: HostCandidate) -> float:
    return host.blocking_factor or math.inf


def is_known(hosts: Iterable[HostCandidate]) -> bool:
    return any(host.network or host.edge_switch or host.blocking_factor for host in hosts)


def cost_of(hosts: Sequence[HostCandidate]) -> NetworkCost:
    edges = len(set(map(_edge_switch, hosts)))
    if edges == 1:
        return NetworkCost()
    return NetworkCost(len({host.network for host in hosts}), max(map(_blocking, hosts)), edges)


def by_edge_switch(hosts: Iterable[RatedHost]) -> list[list[RatedHost]]:
    """The hosts of each edge switch, the switch with the most first."""
    found = defaultdict(list)
    for host in hosts:
        found[_edge_switch(host.slot.host)].append(host)
    return sorted(found.values(), key=len, reverse=True)


def wider_sets(hosts: Sequence[RatedHost], count: int) -> list[list[RatedHost]]:
    """Sets of `count` or more hosts that may span edge switches and networks, the closest first."""
    networks = defaultdict(list)
    for host in hosts:
        networks[host.slot.host.network].append(host)
    sets = []
    for network in networks.values():
        factors = sorted({_blocking(host.slot.host) for host in network})
        for worst in [*factors[:-1][:_MAX_BLOCKING_FACTORS], factors[-1]]:
            within = [host for host in network if _blocking(host.slot.host) <= worst]
            sets += _fewest_and_all(by_edge_switch(within), count)
    if spanned := _fewest_and_all(sorted(networks.values(), key=len, reverse=True), count):
        sets += _fewest_and_all(by_edge_switch(spanned[0]), count)
    return sorted(sets, key=lambda some: cost_of([host.slot.host for host in some]))


def _fewest_and_all(parts: Sequence[list[RatedHost]], count: int) -> list[list[RatedHost]]:
    """Two sets of hosts to try: the first few `parts` that total `count` hosts, then all parts.

    The second is needed because the hosts of the first may lack devices.
    """
    fewest: list[RatedHost] = []
    for n, part in enumerate(parts, 1):
        fewest += part
        if len(fewest) >= count:
            return [fewest, [host for part in parts for host in part]] if parts[n:] else [fewest]
    return []
