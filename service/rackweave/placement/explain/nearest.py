"""Finds the request that is most like a refused one, and that fits.

It first tries to keep every device by making concessions, such as dropping a label. Failing that,
it asks for fewer nodes or fewer devices, whichever keeps more, with only the concessions that help.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial, reduce

from rackweave.domain.compositions.shapes import (
    MOST_DEVICES_IN_A_LINE,
    MOST_LINES_BY_KIND,
    Affinity,
)
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement.model import DeviceLine, Need, merge_lines

_MAX_TRIES = 100

_Concession = Callable[[Need], Need]
_Available = Callable[[DeviceLine], float]


def largest(most: int, fits: Callable[[int], bool]) -> int:
    """Binary search for the largest number up to `most` that fits, or 0 if none does."""
    low, high, guess = 0, most, most
    while low < high:
        low, high = (guess, high) if fits(guess) else (low, guess - 1)
        guess = (low + high + 1) // 2
    return low


def size(need: Need) -> int:
    return need.per_node() * need.node_count


def nearest(
    need: Need, fits: Callable[[Need], bool], available: _Available, resizing: bool
) -> Need | None:
    """The request most like `need` that fits, or None. A resize keeps all its nodes.

    `available` gives the greatest quantity that a line could get.
    """
    answers = {need: False}

    def ask(other: Need) -> bool:
        if other not in answers:
            answers[other] = len(answers) <= _MAX_TRIES and _is_legal(other) and fits(other)
        return answers[other]

    def conceding(concessions: Sequence[_Concession]) -> Need:
        return reduce(lambda so_far, concede: concede(so_far), concessions, need)

    def whole(concessions: Sequence[_Concession]) -> Need | None:
        return looser if ask(looser := conceding(concessions)) else None

    @cache
    def shrunk(looser: Need) -> Need | None:
        return max(filter(size, _smaller(looser, ask, available, resizing)), key=size, default=None)

    def smaller(concessions: Sequence[_Concession]) -> Need | None:
        return shrunk(conceding(concessions))

    # Leave out concessions that change nothing, even after exact devices have become models.
    by_model = replace(need, lines=tuple(map(_same_model, need.lines)))
    every = [c for c in _concessions(need) if c(need) != need or c(by_model) != by_model]
    if found := next(filter(None, (whole([one]) for one in every)), None):
        return found
    if found := _with_fewest(every, whole):
        return found
    return max(filter(None, (smaller([]), _with_fewest(every, smaller))), key=size, default=None)


def _with_fewest(
    every: Sequence[_Concession], best: Callable[[Sequence[_Concession]], Need | None]
) -> Need | None:
    """Make every concession, then take back each that gained nothing, the most serious first."""
    made = list(every)
    found = best(made)
    for concession in reversed(every):
        rest = [other for other in made if other is not concession]
        if found and (stricter := best(rest)) and size(stricter) >= size(found):
            made, found = rest, stricter
    return found


def _is_legal(need: Need) -> bool:
    """Whether the API would accept this request. Relaxing one can take it past the limits."""
    by_kind = [line.count for line in need.lines if not line.exact]
    return len(by_kind) <= MOST_LINES_BY_KIND and max(by_kind, default=0) <= MOST_DEVICES_IN_A_LINE


def _softened(affinity: Affinity) -> Affinity:
    return Affinity.PREFERRED if affinity is Affinity.REQUIRED else affinity


def _same_model(line: DeviceLine) -> DeviceLine:
    """Ask for any device of the same model in place of an exact one."""
    return DeviceLine(line.kind, 1, line.exact.model or None) if line.exact else line


def _concessions(need: Need) -> Iterator[_Concession]:
    """Ways to relax the request, the mildest first. Each device kind is relaxed separately."""

    def in_lines(change: Callable[[DeviceLine], DeviceLine]) -> Iterator[_Concession]:
        for kind in dict.fromkeys(line.kind for line in need.lines):
            yield partial(_with_lines_changed, kind, change)

    yield lambda need: replace(need, same_socket=_softened(need.same_socket))
    yield lambda need: replace(need, same_chassis=_softened(need.same_chassis))
    yield lambda need: replace(need, p2p=False)
    yield from in_lines(_same_model)
    yield lambda need: replace(need, mix_gpu_models=True)
    yield from in_lines(lambda line: replace(line, built_in=None))
    yield from in_lines(lambda line: replace(line, labels=frozenset()))
    yield from in_lines(lambda line: replace(line, model=None))
    yield from in_lines(lambda line: replace(line, min_memory_gib=None, min_capacity_gib=None))


def _with_lines_changed(
    kind: DeviceKind, change: Callable[[DeviceLine], DeviceLine], need: Need
) -> Need:
    lines = tuple(change(line) if line.kind is kind else line for line in need.lines)
    return need if lines == need.lines else replace(need, lines=merge_lines(lines))


def _smaller(
    need: Need, fits: Callable[[Need], bool], available: _Available, resizing: bool
) -> Iterator[Need]:
    def with_most_nodes(need: Need, most: int) -> Need:
        most = min(most, *(int(available(line) // line.quantity) for line in need.lines))
        return replace(need, node_count=largest(most, lambda n: fits(replace(need, node_count=n))))

    several = need.node_count > 1 and not resizing
    if several and (fewer := with_most_nodes(need, need.node_count)).node_count:
        yield fewer
    if trimmed := _trimmed(need, fits, available):
        yield trimmed
    if several and (one := _trimmed(replace(need, node_count=1), fits, available)):
        yield with_most_nodes(one, need.node_count)


def _trimmed(need: Need, fits: Callable[[Need], bool], available: _Available) -> Need | None:
    """Reduce each line in turn to the most that fits, dropping it if nothing does."""
    kept: list[DeviceLine] = []

    def trim(line: DeviceLine) -> int:
        return largest(
            int(min(line.quantity, available(line) // need.node_count)),
            lambda n: fits(replace(need, lines=(*kept, line.with_quantity(n)))),
        )

    for line in need.lines:
        if count := trim(line):
            kept.append(line.with_quantity(count))
    return replace(need, lines=tuple(kept)) if kept else None
