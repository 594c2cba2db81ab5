"""A slot is the box for one device or host. Its text repeats whatever its colour means."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rackweave.console.picture.highlight import Highlight
from rackweave.domain.inventory.inventory import Host, HostRole
from rackweave.domain.inventory.overview import DeviceSummary
from rackweave.domain.states import DeviceState, Health

_BEST, _REST = (0, 4, 1, 2), (5, 6, 3, 7)
"""Indexes of the theme's colours. The best are least like each other and like a warning."""
_MOVING: dict[str, str] = {DeviceState.CLAIMED: "moving", DeviceState.CLEANING: "erasing"}


@dataclass(frozen=True)
class Slot:
    page: str
    id: str
    name: str
    caption: str
    classes: list[str]
    severity: str | None
    """`warn` or `bad`."""
    facts: str
    composition_id: str | None

    @property
    def is_highlighted(self) -> bool:
        return "lit" in self.classes


class SlotBuilder:
    def __init__(self, compositions: Iterable[str], highlight: Highlight | None) -> None:
        self._highlight = highlight
        self.colours: dict[str, int] = {}
        uses: Counter[int] = Counter()
        # The preferred colour comes from the id, so few change when a composition comes or goes.
        for key in sorted(set(compositions)):
            own = zlib.crc32(key.encode()) % len(_BEST)
            colour = min((*_BEST[own:], *_BEST[:own], *_REST), key=uses.__getitem__)
            self.colours[key] = colour
            uses[colour] += 1

    def device(self, part: DeviceSummary) -> Slot:
        notes = [] if part.health == Health.OK else [part.health]
        severity = {Health.OK.value: None, Health.WARNING.value: "warn"}.get(part.health, "bad")
        return self._slot("devices", part, part.model, notes, severity)

    def host(self, host: Host, inside: Sequence[DeviceSummary]) -> Slot:
        notes = [f"{part.name} {part.health}" for part in inside if part.health != Health.OK]
        notes += [f"{part.name} out of service" for part in inside if not part.in_service]
        notes += ["agent silent"] if host.agent and not host.agent.online else []
        what = "storage host" if host.role is HostRole.STORAGE else "host"
        return self._slot("hosts", host, what, notes, "warn" if notes else None)

    def _slot(
        self,
        page: str,
        thing: DeviceSummary | Host,
        what: str,
        notes: list[str],
        severity: str | None,
    ) -> Slot:
        if not thing.in_service:
            notes, severity = [*notes, "out of service"], severity or "warn"
        caption, classes = self._caption_and_classes(thing)
        if highlight := self._highlight:
            if thing.id in highlight.leaving:
                caption, classes = "leaves", ["leaving"]
            elif thing.id not in highlight.ids:
                classes.append("dim")
            elif thing.composition_id:
                classes.append("lit")
            else:
                caption, classes = "planned", ["planned", "lit"]
        holder = [f"in {thing.composition}"] if thing.composition else []
        fate = [name for name in classes if name in ("planned", "leaving")]
        facts = ", ".join([what, thing.state, *holder, *notes, *fate])
        return Slot(
            page, thing.id, thing.name, caption, classes, severity, facts, thing.composition_id
        )

    def _caption_and_classes(self, thing: DeviceSummary | Host) -> tuple[str, list[str]]:
        state: str = thing.state
        if state == DeviceState.UNAVAILABLE:
            return _why_unavailable(thing), [state]
        if state in (DeviceState.FREE, DeviceState.FOREIGN):
            return state, [state]
        if state in (DeviceState.HELD, DeviceState.KEPT):
            return state, ["with-data"]
        colour = f"c{self.colours[thing.composition_id]}" if thing.composition_id else "others"
        if moving := _MOVING.get(state):
            return moving, ["held", colour, "moving"]
        return thing.composition or "in use", ["held", colour]


def _why_unavailable(thing: DeviceSummary | Host) -> str:
    if isinstance(thing, DeviceSummary) and thing.health != Health.OK:
        return thing.health
    if not thing.in_service:
        return "out"
    if isinstance(thing, DeviceSummary):
        return "host's"  # It is built into a host that is taken, or that keeps it for itself.
    return "has data" if thing.has_uncleaned_drive else "missing"
