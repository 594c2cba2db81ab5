"""Ids such as `cmp_01b2...`. The prefix names the kind, and ids of a kind sort by age."""

import re
import secrets
import threading
import time
from datetime import UTC, datetime
from typing import Protocol

_SHAPE = re.compile(r"[a-z]{3}_[0-9a-f]{22}")
_lock = threading.Lock()
_last = 0


def new_id(prefix: str) -> str:
    """Make an id from the time and random bits. Within one process, ids strictly increase."""
    global _last
    with _lock:
        _last = max(_last + 1, (time.time_ns() // 1_000_000) << 44 | secrets.randbits(43))
        return f"{prefix}_{_last:022x}"


def first_id_at(prefix: str, moment: datetime) -> str:
    """The lowest possible id at `moment`. Every id that was made earlier sorts below it."""
    return f"{prefix}_{max(int(moment.timestamp() * 1000), 0) << 44:022x}"


def made_at(key: str) -> datetime:
    """When an id was made, to the millisecond."""
    return datetime.fromtimestamp((int(key.partition("_")[2], 16) >> 44) / 1000, UTC)


def is_id(text: str) -> bool:
    return _SHAPE.fullmatch(text) is not None


class HasId(Protocol):
    @property
    def id(self) -> str: ...
