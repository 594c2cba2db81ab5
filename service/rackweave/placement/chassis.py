"""Choosing one node's devices of one kind from the fewest chassis."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice

from rackweave.placement.matching import Matching
from rackweave.placement.model import Candidate, Line

Chassis = list[Candidate]


def choose(
    lines: Sequence[Line], held: Sequence[Candidate], free: Sequence[Candidate], tries: int
) -> list[Candidate] | None:
    """Keep as many held devices as the lines can use, and open the fewest further chassis.

    One line is met by the first set of chassis tried. Several make a set-cover problem, so
    after `tries` sets any choice that fits will do.
    """

    def match(*offers: Sequence[Candidate]) -> Matching:
        return Matching([(line.count, line.accepts) for line in lines]).offer(chain(*offers))

    kept = match(held)
    if not kept.missing:
        held, free = [], held  # Shrinking is choosing again, among those already there.
    named = [d for d in free if any(line.exact and line.accepts(d) for line in lines)]
    named += [device for device in free if device.built_in and device not in named]
    start = match(held, named).devices()

    by_switch: dict[str | None, Chassis] = {}
    for device in sorted(free, key=_size):
        if device not in named and any(line.accepts(device) for line in lines):
            by_switch.setdefault(device.switch, []).append(device)
    for switch in dict.fromkeys(device.switch for device in start):
        start += by_switch.pop(switch, [])

    chassis = sorted(by_switch.values(), key=len, reverse=True)
    everything = match(start, *chassis)
    if everything.missing:
        return None
    for chosen in islice(_smallest_sets(chassis, match(start).missing), tries):
        if not (found := match(start, *chosen)).missing:
            return found.devices()
    return everything.devices()


def _size(device: Candidate) -> tuple[float, float]:
    """Small ones first, so that the large stay free for those who need them."""
    return device.memory_gib or 0, device.capacity_gib or 0


def _smallest_sets(chassis: list[Chassis], count: int) -> Iterator[list[Chassis]]:
    """Sets with `count` devices between them, fewest chassis first. `chassis` is largest first."""
    if not count:
        yield []
    sums = [0, *accumulate(map(len, chassis))]
    for size in range(1, len(chassis) + 1):
        # Depth first with a stack of our own: a set may have a thousand members.
        stack: list[tuple[list[int], int, int]] = [([], 0, count)]
        while stack:
            chosen, first, short = stack.pop()
            slots = size - len(chosen)
            if first + slots > len(chassis) or sums[first + slots] - sums[first] < short:
                continue
            if slots > 1:
                stack.append((chosen, first + 1, short))
                stack.append(([*chosen, first], first + 1, short - len(chassis[first])))
                continue
            # The last is the tightest that will do, so that whole chassis stay free.
            for last in sorted((c for c in chassis[first:] if len(c) >= short), key=len):
                yield [*(chassis[i] for i in chosen), last]
