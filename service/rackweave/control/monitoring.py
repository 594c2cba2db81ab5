"""Use cases for whoever watches the whole site."""

import hashlib
import threading
import time

from rackweave.control import access
from rackweave.domain.access import Principal, Role
from rackweave.domain.census import Census
from rackweave.domain.errors import Code, Refusal
from rackweave.store import census
from rackweave.store.database import Database

# A census is served again for so many times as long as it took, which bounds its share of a core.
_REUSE = 20
_LONGEST_REUSE_SECONDS = 10
_REGULAR_SECONDS = 600


class Monitoring:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._counting = threading.Lock()
        self._census: Census | None = None
        self._stale_at = 0.0
        self._regulars: dict[bytes, tuple[Principal, float]] = {}

    def admit(self, secret: str) -> Principal:
        """Check a token against the database, and remember it for when that cannot be done."""
        try:
            who = self._database.read(access.authenticate, secret)
        except Refusal as refusal:
            if refusal.code is Code.UNAUTHENTICATED:
                self._regulars.pop(_digest(secret), None)
            raise
        if _sees_the_site(who):
            now = time.monotonic()
            # Forgetting happens only here, so that nobody is forgotten during an outage.
            known = self._regulars.copy() | {_digest(secret): (who, now)}
            self._regulars = {k: v for k, v in known.items() if now - v[1] < _REGULAR_SECONDS}
        return who

    def regular(self, secret: str) -> Principal:
        """The holder of a token that was admitted shortly before the database went down."""
        if known := self._regulars.get(_digest(secret)):
            return known[0]
        raise Refusal(Code.UNAVAILABLE, "the database is not answering, so no token can be checked")

    def census(self, who: Principal) -> Census:
        if not _sees_the_site(who):
            raise Refusal(
                Code.FORBIDDEN,
                f"this needs an admin, or a viewer of all projects; token '{who.name}' is neither",
            )
        with self._counting:
            began = time.monotonic()
            if self._census is None or began >= self._stale_at:
                self._census = self._database.read(census.take)
                took = time.monotonic() - began
                self._stale_at = began + min(_REUSE * took, _LONGEST_REUSE_SECONDS)
            return self._census


def _sees_the_site(who: Principal) -> bool:
    return who.role in (Role.ADMIN, Role.VIEWER) and who.project_id is None


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()
