"""Sharing devices among lines that could each take some of the same ones."""

from collections.abc import Callable, Iterable, Sequence

from rackweave.placement.model import Candidate

Demand = tuple[int, Callable[[Candidate], bool]]


class Matching:
    """A maximum matching, grown one offered device at a time.

    Taking the first line that accepts a device is not enough: "any two GPUs" could use up the
    only two that "two of model X" can have. So a full line passes one of its devices on when
    that makes room. A device once taken stays taken, which makes the order of offers the
    order of preference.
    """

    def __init__(self, demands: Sequence[Demand]) -> None:
        self._demands = demands
        self.taken: list[list[Candidate]] = [[] for _ in demands]
        self.missing = sum(count for count, _ in demands)
        # Lines from which no chain leads to room. Lines only fill up, so that stays true.
        self._closed: set[int] = set()

    def offer(self, devices: Iterable[Candidate]) -> "Matching":
        for device in devices:
            if not self.missing:
                break
            self.missing -= self._take(device)
        return self

    def devices(self) -> list[Candidate]:
        return [device for taken in self.taken for device in taken]

    def _take(self, offered: Candidate) -> bool:
        # For each line reached: the device that it would take, and the line that has it now.
        reached: dict[int, tuple[Candidate, int | None]] = {}
        queue: list[tuple[Candidate, int | None]] = [(offered, None)]
        for device, holder in queue:
            for line, (count, accepts) in enumerate(self._demands):
                if line in reached or line in self._closed or not accepts(device):
                    continue
                reached[line] = (device, holder)
                if len(self.taken[line]) < count:
                    self._shift(line, reached)
                    return True
                queue.extend((other, line) for other in self.taken[line])
        self._closed.update(reached)
        return False

    def _shift(self, line: int | None, reached: dict[int, tuple[Candidate, int | None]]) -> None:
        while line is not None:
            device, holder = reached[line]
            self.taken[line].append(device)
            if holder is not None:
                self.taken[holder].remove(device)
            line = holder
