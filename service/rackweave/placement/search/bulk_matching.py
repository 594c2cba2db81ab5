"""Fills many nodes at once, with one matching of devices to all the nodes' lines.

This is quick, and copes with hosts that compete for the few devices within their reach. But it
knows nothing of chassis, sockets or host limits, so its result is checked against them afterwards.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from rackweave.placement.search import counting, rules
from rackweave.placement.search.budget import Budget
from rackweave.placement.search.device_groups import Group, Picks
from rackweave.placement.search.device_pool import GPU, DevicePool, HostSlot, Zone
from rackweave.placement.search.matching import Matching
from rackweave.placement.search.node import Node, with_separate_devices
from rackweave.placement.search.rules import Rule


def match(
    pool: DevicePool, slots: Sequence[HostSlot], rule: Rule, budget: Budget
) -> list[Node] | None:
    """A node on each of these hosts. None does not prove that there is no way to fill them."""
    picks: list[Picks] = [[] for _ in slots]
    for kind, wants in pool.wants.items():
        budget.charge(5 * len(slots) * len(wants))
        # The matching has a copy of the lines for each host. A mask of hosts has a bit at the
        # start of each one's copy, so multiplying it by a mask of lines selects those in each.
        hosts_in: dict[Zone, int] = defaultdict(int)
        offers = []
        for n, slot in enumerate(slots):
            offers += [(group, 1 << n * len(wants)) for group in slot.own if group.kind is kind]
            for zone in slot.zones:
                hosts_in[zone] |= 1 << n * len(wants)
        for zone, groups in pool.zones.items():
            offers += [(group, hosts_in[zone]) for group in groups if group.kind is kind]
        hosts_with = _hosts_by_model(pool, slots, rule) if kind is GPU else {}
        stated = ~rules.open_lines(pool.lines[kind]) if hosts_with else -1
        matching = Matching(wants * len(slots))
        taken: dict[int, Picks] = defaultdict(list)
        for group, hosts in sorted(offers, key=lambda offer: offer[0].tier):
            budget.charge(1 + 4 * matching.effort)
            matching.effort = 0
            if not matching.missing or budget.must_give_up():
                break
            same = hosts & hosts_with.get(group.model, 0)
            lines = same * group.lines | (hosts ^ same) * (group.lines & stated)
            if count := matching.offer(lines, len(group.devices)):
                taken[lines].append((group, count))
        if matching.missing:
            return None
        for line, counts in sorted(matching.taken.items(), reverse=True):
            for lines, count in counts.items():
                picks[line // len(wants)] += _pop(taken[lines], count)
    nodes = [Node.of(pool, slot, its, rule) for slot, its in zip(slots, picks, strict=True)]
    return with_separate_devices(nodes) if all(_keeps(rule, node) for node in nodes) else None


def _hosts_by_model(pool: DevicePool, slots: Sequence[HostSlot], rule: Rule) -> dict[str, int]:
    """For each GPU model, a mask of the hosts that are to use it. Empty leaves the choice open."""
    if rule.model:
        return {rule.model: -1}
    has_own = any(group.kind is GPU for slot in slots for group in slot.own)
    if has_own or list(pool.zones) != [None] or not counting.needs_one_model(pool, rule):
        return {}
    gpus = Counter[str]()
    for group in pool.zones[None]:
        gpus[group.model] += len(group.devices) if group.kind is GPU else 0
    models = (model for model, count in gpus.items() for _ in range(count // pool.gpus_per_node))
    masks: dict[str, int] = defaultdict(int)
    for n, model in enumerate(islice(models, len(slots))):
        masks[model] |= 1 << n * len(pool.wants[GPU])
    return masks


def _pop(picks: Picks, missing: int) -> Iterator[tuple[Group, int]]:
    """Remove `missing` devices from the end of `picks`, and yield them as groups and counts."""
    while missing > 0:
        group, count = picks.pop()
        if count > missing:
            picks.append((group, count - missing))
        yield group, min(count, missing)
        missing -= count


def _keeps(rule: Rule, node: Node) -> bool:
    gpus = [group for group, _ in node.picks if group.kind is GPU]
    sockets = {group.socket for group in gpus}
    model_is_fixed = rule.model or not rules.open_lines(node.pool.lines.get(GPU, ()))
    keeps_its_model = not any(group.held for group in node.slot.own) or not node.cost.given_up
    has_one_model = model_is_fixed or (node.cost.models == 1 and keeps_its_model)
    return (
        node.is_within_host_limit
        and not (rule.one_model and not has_one_model)
        and not (rule.one_chassis and len({group.switch for group in gpus}) > 1)
        and not (rule.one_socket and (len(sockets) > 1 or None in sockets))
    )
