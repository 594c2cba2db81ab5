"""What one spell of work on a fabric leaves for the next on this server, to spare it some work."""

import threading
from collections import OrderedDict
from dataclasses import dataclass

from pydantic import BaseModel

from rackweave.control.observation import Sighting
from rackweave.control.tenure import Tenure

_MOST_DEVICES = 25_000  # About 1 KiB each.


@dataclass(frozen=True)
class Acquaintance:
    config: BaseModel
    stored: Sighting | None
    """The last that was stored, if nobody else has held the fabric since."""


@dataclass(frozen=True)
class _Note:
    revision: int
    next_fence: int
    config: BaseModel
    stored: Sighting

    @property
    def size(self) -> int:
        return len(self.stored.observed.devices) + len(self.stored.observed.hosts)


class Acquaintances:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._notes: OrderedDict[str, _Note] = OrderedDict()
        self._size = 0

    def take(self, tenure: Tenure) -> Acquaintance | None:
        with self._lock:
            note = self._remove(tenure.fabric.id)
        if note is None or note.revision != tenure.fabric.revision:
            return None
        return Acquaintance(
            note.config, note.stored if note.next_fence == tenure.lease.fence else None
        )

    def leave(self, tenure: Tenure, config: BaseModel, stored: Sighting) -> None:
        note = _Note(tenure.fabric.revision, tenure.lease.next_fence, config, stored)
        with self._lock:
            self._remove(tenure.fabric.id)
            self._notes[tenure.fabric.id] = note
            self._size += note.size
            while self._size > _MOST_DEVICES:
                self._remove(next(iter(self._notes)))

    def _remove(self, fabric_id: str) -> _Note | None:
        if note := self._notes.pop(fabric_id, None):
            self._size -= note.size
        return note
