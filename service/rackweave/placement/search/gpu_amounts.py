"""Expresses what a chassis can contribute to a node as one integer, for the tables in `chassis`.

Usually all the GPUs are of one type, and an amount is simply their number. GPUs that suit different
lines, or are in different tiers, are different types. An amount then has a bit field for each type,
which stops counting at the most that the node could use.
"""

from collections.abc import Sequence

from rackweave.placement.search.budget import Budget
from rackweave.placement.search.device_groups import IN_HOST, POOLED, Group, Picks
from rackweave.placement.search.matching import Matching
from rackweave.placement.search.tree import bits

_FIELD_BITS = 17
_CARRY = _FIELD_BITS - 1


class GpuAmounts:
    """How much each chassis can contribute to one node's GPUs, and whether a sum is enough.

    `wants` is the count of each GPU line. `best` is one way to fill the node that takes as many
    GPUs as it can from each tier (see `device_groups`) before the next. Every acceptable choice
    takes the same number from each tier as `best` does. So a tier that `best` uses up (a *settled*
    one) or does not touch leaves nothing to choose, and amounts count only the other tiers.
    """

    def __init__(
        self, wants: Sequence[int], gpus: Sequence[Group], best: Picks, budget: Budget
    ) -> None:
        self._wants, self._budget = wants, budget
        self._taken, offered = [0] * (POOLED + 1), [0] * (POOLED + 1)
        for group, count in best:
            self._taken[group.tier] += count
        for group in gpus:
            offered[group.tier] += len(group.devices)
        self._settled = [group for group in gpus if offered[group.tier] == self._taken[group.tier]]
        self.unavoidable = {group.switch for group in self._settled} - {IN_HOST}
        """The chassis that every choice uses."""
        optional = [group for group in gpus if 0 < self._taken[group.tier] < offered[group.tier]]
        types = dict.fromkeys((group.tier, group.lines) for group in optional)
        self._shifts = {gpu_type: n * _FIELD_BITS for n, gpu_type in enumerate(types)}
        self.is_plain_count = len(types) < 2
        most = {
            (tier, lines): min(self._taken[tier], sum(wants[line] for line in bits(lines)))
            for tier, lines in types
        }
        self.full = sum(most[gpu_type] << shift for gpu_type, shift in self._shifts.items())
        ones = sum(1 << shift for shift in self._shifts.values())
        self.carries = ones << _CARRY  # The top bit of each field.
        self.headroom = self.carries - ones - self.full
        """Added to an amount, it sets the carry bit of each field that is over its maximum."""
        self.by_chassis: dict[int, int] = dict.fromkeys(self.unavoidable, 0)
        for group in optional:
            gpu_type = group.tier, group.lines
            amount = min(len(group.devices), most[gpu_type]) << self._shifts[gpu_type]
            before = self.by_chassis.get(group.switch)
            self.by_chassis[group.switch] = self.add(before, amount) if before else amount
        self.in_host = self.by_chassis.pop(IN_HOST, 0)
        self._enough = {self.full: True}

    def add(self, one: int, other: int) -> int:
        """Add two amounts, capping each field at its maximum."""
        total = one + other
        if over := (total + self.headroom) & self.carries:
            fields = over - (over >> _CARRY)
            return total & ~fields | self.full & fields
        return total

    def total(self, amount: int) -> int:
        return sum(self._field(amount, shift) for shift in self._shifts.values())

    def is_enough(self, amount: int) -> bool:
        """Whether this amount fills the node, together with the built-in and settled GPUs."""
        if self.is_plain_count:
            return amount + self.in_host >= self.full
        amount = self.add(amount, self.in_host)
        if amount not in self._enough:
            offers = [(group.tier, group.lines, len(group.devices)) for group in self._settled]
            offers += [(*key, self._field(amount, at)) for key, at in self._shifts.items()]
            self._budget.spend(10 * len(offers))
            matching, taken = Matching(self._wants), [0] * (POOLED + 1)
            for tier, lines, count in sorted(offers):
                taken[tier] += matching.offer(lines, count)
            self._enough[amount] = taken == self._taken
        return self._enough[amount]

    @staticmethod
    def _field(amount: int, shift: int) -> int:
        return amount >> shift & (1 << _CARRY) - 1
