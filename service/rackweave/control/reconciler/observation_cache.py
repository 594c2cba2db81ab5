"""Keeps each fabric's last observation in memory, so that a driver can reread less of the fabric.

This applies only to a driver that puts a `cache` in its observations.
"""

import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from rackweave.control.reconciler import observation
from rackweave.control.reconciler.observation import FabricSnapshot
from rackweave.drivers.base import FabricDriver, Observation
from rackweave.store.records.inventory import FabricRecord

_MOST_FABRICS = 256


@dataclass(frozen=True)
class _Kept:
    observed: Observation
    read_whole_at: float
    revision: int
    next_fence: int
    """The fence of the next worker. A higher one shows that another server had the fabric."""


_kept: dict[str, _Kept] = {}


def keep_first(fabric: FabricRecord, observed: Observation) -> None:
    """Keep the observation with which a fabric is registered, for its first worker."""
    _keep(fabric.id, _Kept(observed, time.monotonic(), fabric.revision, next_fence=1))


def _keep(fabric_id: str, kept: _Kept) -> None:
    if kept.observed.cache is not None:
        _kept[fabric_id] = kept
        for oldest in list(_kept)[:-_MOST_FABRICS]:
            _kept.pop(oldest, None)


class Observer:
    """Observes a fabric for one worker, and decides when all of it must be read again."""

    def __init__(self, fabric: FabricRecord, fence: int) -> None:
        self._fabric, self._fence = fabric, fence
        kept = _kept.pop(fabric.id, None)
        self._last = kept if kept and kept.revision == fabric.revision else None
        is_due = fabric.observe_at is not None and fabric.observe_at <= datetime.now(UTC)
        self.must_read_whole = is_due or bool(fabric.error) or not kept or kept.next_fence != fence

    def observe(self, driver: FabricDriver[Any]) -> FabricSnapshot:
        last, began = self._last, time.monotonic()
        if last is None or last.observed.cache is None:
            snapshot = observation.observe(driver)
        else:
            longest = self._fabric.observe_seconds or driver.observe_seconds
            whole = self.must_read_whole or began - last.read_whole_at >= longest
            observed = driver.observe_again(last.observed, whole=whole)
            snapshot = replace(observation.checked(driver, observed), is_whole=whole)
        read_whole_at = last.read_whole_at if last and not snapshot.is_whole else began
        # Releasing the lease adds one to the fence, and so does acquiring it.
        self._last = _Kept(snapshot.observed, read_whole_at, self._fabric.revision, self._fence + 2)
        self.must_read_whole = False
        _keep(self._fabric.id, self._last)
        return snapshot

    @property
    def has_cache(self) -> bool:
        return self._last is not None and self._last.observed.cache is not None

    def forget(self) -> None:
        """Make the next observation start from nothing."""
        self._last = None

    def before_changing(self) -> None:
        """Leave nothing for the next worker, in case this one is stopped during the change."""
        _kept.pop(self._fabric.id, None)
