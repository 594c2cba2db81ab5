"""Chooses a node's drives, NICs and other non-GPU devices: the nearest to its hub, then its host.

Many hubs are compared, so the choice for a hub is derived from the choice for its parent switch.
Moving the hub down one link brings only the devices below it closer, so only those can get in.
"""

from collections.abc import Sequence

from rackweave.placement.search.budget import Budget
from rackweave.placement.search.device_groups import IN_HOST, POOLED, Group, Picks, fill
from rackweave.placement.search.tree import TOP, Tree

Distance = tuple[int, int, int, int]
"""Links to the hub, links to the host, the narrowness of both paths, and size."""


class OtherDevices:
    """Chooses the devices of one kind. The groups must hold enough of them."""

    def __init__(
        self, tree: Tree, wants: Sequence[int], groups: list[Group], budget: Budget
    ) -> None:
        self._tree, self._wants, self._groups, self._budget = tree, wants, groups, budget
        self._all_free = all(group.tier == POOLED for group in groups)
        self._under: dict[int, list[Group]] = {}
        self._at: dict[int, list[Group]] = {}
        for group in groups:
            self._at.setdefault(group.switch, []).append(group)
        self._best: dict[tuple[int, int], Picks] = {}

    def cost(self, hub: int, host: int) -> Distance:
        to_hub = to_host = narrowness = size = 0
        for group, count in self._picks(hub, host):
            far = self._distance(group, hub, host)
            to_hub, to_host = to_hub + far[0] * count, to_host + far[1] * count
            narrowness, size = narrowness + far[2] * count, size + far[3] * count
        return to_hub, to_host, narrowness, size

    def choose(self, hub: int, host: int, gpu_chassis: int) -> Picks:
        """Pick the nearest devices. Ties go to the GPUs' chassis, then to the smallest group."""

        def order(group: Group) -> tuple[int, Distance, bool, int, int]:
            apart = group.switch == IN_HOST or not gpu_chassis >> group.switch & 1
            far = self._distance(group, hub, host)
            return group.tier, far, apart, len(group.devices), abs(group.key)

        return fill(self._wants, sorted(self._groups, key=order)) or []

    def _distance(self, group: Group, hub: int, host: int) -> Distance:
        if group.switch == IN_HOST:
            return 0, 0, 0, group.size
        to_hub, to_host = self._tree.path(group.switch, hub), self._tree.path(group.switch, host)
        return to_hub[0], to_host[0], to_hub[1] + to_host[1], group.size

    def _picks(self, hub: int, host: int) -> Picks:
        if self._all_free and hub in self._at:
            here = fill(self._wants, sorted(self._at[hub], key=lambda group: group.size))
            if here:
                return here
        path = [hub]
        while path[-1] != TOP and (path[-1], host) not in self._best:
            path.append(self._tree.parents[path[-1]])
        picks = self._best.get((path[-1], host), [])
        for switch in reversed(path):
            if (switch, host) not in self._best:
                groups = self._groups_under(switch)
                if switch == TOP or groups:
                    picks = self._improved(picks, groups, switch, host)
                self._best[switch, host] = picks
        return picks

    def _improved(self, picks: Picks, groups: list[Group], hub: int, host: int) -> Picks:
        self._budget.charge(3 * len(groups))
        every = {group.key: group for group in groups} | {group.key: group for group, _ in picks}
        order = sorted(
            every.values(), key=lambda group: (group.tier, self._distance(group, hub, host))
        )
        return fill(self._wants, order) or []

    def _groups_under(self, switch: int) -> list[Group]:
        if not self._under:
            self._under[TOP] = self._groups
            for at, groups in self._at.items():
                while at > TOP:
                    self._budget.charge(1)
                    self._under.setdefault(at, []).extend(groups)
                    at = self._tree.parents[at]
        return self._under.get(switch, [])
