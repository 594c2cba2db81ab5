"""An upper bound on how many nodes a pool can hold, found by counting devices.

It lets the planner refuse most requests that do not fit without any search.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from operator import attrgetter

from rackweave.placement.search import rules
from rackweave.placement.search.device_groups import Group
from rackweave.placement.search.device_pool import GPU, DevicePool, HostSlot
from rackweave.placement.search.matching import Matching
from rackweave.placement.search.rules import Rule


def usable(groups: Iterable[Group], pool: DevicePool, rule: Rule) -> list[Group]:
    """Leave out the GPUs that are of no use because the rule has fixed another model."""
    if rule.model is None:
        return list(groups)
    stated = ~rules.open_lines(pool.lines[GPU])
    return [g for g in groups if g.kind is not GPU or g.model == rule.model or g.lines & stated]


def needs_one_model(pool: DevicePool, rule: Rule) -> bool:
    """Whether all of a node's GPUs must be of one model, which the planner chooses."""
    return rule.one_model and all(line.any_model for line in pool.lines[GPU])


def max_nodes(pool: DevicePool, slots: Sequence[HostSlot], rule: Rule) -> int:
    of_view = {slot.view: slot for slot in slots}
    zones = {zone for slot in of_view.values() for zone in slot.zones}
    pooled = usable((group for zone in zones for group in pool.zones[zone]), pool, rule)
    own = [
        (usable(of_view[view].own, pool, rule), hosts)
        for view, hosts in Counter(slot.view for slot in slots).items()
    ]
    most = len(slots)
    for kind, wants in pool.wants.items():
        # A node takes all its devices of this kind from one bucket.
        bucket_of = attrgetter("kind", *(_in_common(pool, rule) if kind is GPU else ()))
        in_pool: Counter[Hashable] = Counter()
        in_hosts: dict[Hashable, list[int]] = defaultdict(list)
        by_lines: Counter[int] = Counter()
        for groups, hosts in [(pooled, 0), *own]:
            counts = Counter[Hashable]() if hosts else in_pool
            for group in groups:
                if group.kind is kind:
                    counts[bucket_of(group)] += len(group.devices)
                    by_lines[group.lines] += len(group.devices) * (hosts or 1)
            for bucket, count in counts.items():
                in_hosts[bucket] += [count] * hosts
        filled = (_nodes_from(in_pool[b], counts, sum(wants)) for b, counts in in_hosts.items())
        most = min(most, sum(filled))
        if len(wants) > 1:
            most = bisect_left(range(1, most + 1), True, key=partial(_lacks, by_lines, wants))
    return most


def _in_common(pool: DevicePool, rule: Rule) -> list[str]:
    """The fields of `Group` in which all of a node's GPUs must agree."""
    one_model = needs_one_model(pool, rule)
    fields = {"model": one_model, "switch": rule.one_chassis, "socket": rule.one_socket}
    return [name for name, required in fields.items() if required]


def _nodes_from(pooled: int, own: list[int], wanted: int) -> int:
    """How many nodes can get `wanted` devices each, given the `pooled` and per-host counts.

    A host's `own` devices serve only that host, so the hosts that lack the fewest are filled first.
    """
    for nodes, count in enumerate(sorted(own, reverse=True)):
        pooled -= max(wanted - count, 0)
        if pooled < 0:
            return nodes
    return len(own) + pooled // wanted


def _lacks(by_lines: Counter[int], wants: Sequence[int], nodes: int) -> bool:
    """Whether lines that compete for the same devices cannot all be met for so many nodes."""
    matching = Matching([count * nodes for count in wants])
    for lines, count in by_lines.items():
        matching.offer(lines, count)
    return matching.missing > 0
