"""The site's counts for the metrics, and who may scrape while the database is down."""

import threading
import time

from rackweave import store
from rackweave.control.identity import access
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.operations.site_counts import SiteCounts
from rackweave.store.database import Database

# Counts are cached for this many times as long as they took, which bounds their share of a core.
_REUSE = 20
_LONGEST_REUSE_SECONDS = 10
_REMEMBER_SECONDS = 600


class Monitoring:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._counting = threading.Lock()
        self._counts: SiteCounts | None = None
        self._stale_at = 0.0
        self._scrapers: dict[str, tuple[Principal, float]] = {}

    def remember(self, credentials: str, who: Principal) -> None:
        """Note a successful scrape. Old entries expire only here, so never during an outage."""
        now = time.monotonic()
        self._scrapers = {k: v for k, v in self._scrapers.items() if now - v[1] < _REMEMBER_SECONDS}
        self._scrapers[access.digest(credentials)] = who, now

    def forget(self, credentials: str) -> None:
        self._scrapers.pop(access.digest(credentials), None)

    def recall(self, credentials: str) -> Principal:
        """The caller who scraped with these credentials shortly before the database went down."""
        if known := self._scrapers.get(access.digest(credentials)):
            return known[0]
        raise Refusal(Code.UNAVAILABLE, "the database is not answering, so no token can be checked")

    def site_counts(self, who: Principal) -> SiteCounts:
        if who.role not in (Role.ADMIN, Role.VIEWER) or who.scope is not None:
            raise Refusal(
                Code.FORBIDDEN,
                f"this needs an admin, or a viewer of all projects; '{who.name}' is neither",
            )
        with self._counting:
            began = time.monotonic()
            if self._counts is None or began >= self._stale_at:
                self._counts = self._database.read(store.site_counts.read)
                took = time.monotonic() - began
                self._stale_at = began + min(_REUSE * took, _LONGEST_REUSE_SECONDS)
            return self._counts
