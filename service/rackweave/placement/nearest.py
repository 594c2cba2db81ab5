"""The request most like a refused one that fits: the most devices, with the least else changed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rackweave.domain.shapes import MOST_DEVICES_IN_A_LINE, MOST_LINES_BY_KIND, Affinity
from rackweave.placement.model import Line, Need

_MOST_TRIES = 100


def largest(most: int, fits: Callable[[int], bool]) -> int:
    """The largest number up to `most` that fits, or 0. Whatever it returns has been tried."""
    low, high, guess = 0, most, most
    while low < high:
        low, high = (guess, high) if fits(guess) else (low, guess - 1)
        guess = (low + high + 1) // 2
    return low


def size(need: Need) -> int:
    return need.per_node() * need.node_count


def nearest(
    need: Need, fits: Callable[[Need], bool], supply: Callable[[Line], int], resizing: bool
) -> Need | None:
    """`supply` bounds how many devices a line could get. A resize cannot lose nodes."""
    verdicts = {need: False}

    def ask(other: Need) -> bool:
        if other not in verdicts:
            verdicts[other] = len(verdicts) <= _MOST_TRIES and _is_legal(other) and fits(other)
        return verdicts[other]

    looser = list(dict.fromkeys(_looser(need)))
    if whole := next(filter(ask, looser), None):
        return whole
    smaller = [
        found
        for base in dict.fromkeys([need, looser[-1]])
        for found in _smaller(base, ask, supply, resizing)
    ]
    return max(filter(size, smaller), key=size, default=None)


def _is_legal(need: Need) -> bool:
    """Merging lines, and replacing exact devices, can take a request past the API's limits."""
    by_kind = [line.count for line in need.lines if not line.exact]
    return len(by_kind) <= MOST_LINES_BY_KIND and max(by_kind, default=0) <= MOST_DEVICES_IN_A_LINE


def _looser(need: Need) -> Iterator[Need]:
    """Each concession alone, the lightest first, and then more and more of them together."""

    def softened(affinity: Affinity) -> Affinity:
        return Affinity.PREFERRED if affinity is Affinity.REQUIRED else affinity

    concessions: list[Callable[[Need], Need]] = [
        lambda need: replace(need, same_socket=softened(need.same_socket)),
        lambda need: replace(need, same_chassis=softened(need.same_chassis)),
        lambda need: replace(need, p2p=False),
        lambda need: replace(need, lines=_merged([_like(line) for line in need.lines])),
        lambda need: replace(need, mix_gpu_models=True),
        lambda need: replace(need, lines=_merged([Line(x.kind, x.count) for x in need.lines])),
    ]
    yield from (concede(need) for concede in concessions)
    for concede in concessions:
        yield (need := concede(need))


def _like(line: Line) -> Line:
    return Line(line.kind, 1, line.exact.model or None) if line.exact else line


def _merged(lines: Sequence[Line]) -> tuple[Line, ...]:
    counts: dict[Line, int] = {}
    for line in lines:
        key = replace(line, count=0)
        counts[key] = counts.get(key, 0) + line.count
    return tuple(replace(line, count=count) for line, count in counts.items())


def _smaller(
    need: Need, fits: Callable[[Need], bool], supply: Callable[[Line], int], resizing: bool
) -> Iterator[Need]:
    def with_most_nodes(need: Need, most: int) -> Need:
        most = min(most, *(supply(line) // line.count for line in need.lines))
        return replace(need, node_count=largest(most, lambda n: fits(replace(need, node_count=n))))

    several = need.node_count > 1 and not resizing
    if several and (fewer := with_most_nodes(need, need.node_count)).node_count:
        yield fewer
    if trimmed := _trimmed(need, fits, supply):
        yield trimmed
    if several and (one := _trimmed(replace(need, node_count=1), fits, supply)):
        yield with_most_nodes(one, need.node_count)


def _trimmed(
    need: Need, fits: Callable[[Need], bool], supply: Callable[[Line], int]
) -> Need | None:
    """Each line in turn gets all that it can, or goes."""
    kept: list[Line] = []

    def trim(line: Line) -> int:
        return largest(
            min(line.count, supply(line) // need.node_count),
            lambda n: fits(replace(need, lines=(*kept, replace(line, count=n)))),
        )

    for line in need.lines:
        if count := trim(line):
            kept.append(replace(line, count=count))
    return replace(need, lines=tuple(kept)) if kept else None
