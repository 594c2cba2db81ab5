"""Checking the bearer token that a request came with.

A token's account never changes, so a server may remember it. Whether the token still works, and
what the account may do, is read for every request, where possible inside its first transaction.
"""

import asyncio
from collections.abc import Callable

from rackweave.api.rate_limit import RateLimit
from rackweave.control.identity import access
from rackweave.domain.errors import Code, Refusal, Suspended
from rackweave.domain.identity.access import Principal
from rackweave.store.database import Database
from rackweave.store.transaction import Tx


class Bearer:
    def __init__(
        self,
        secret: str,
        address: str,
        database: Database,
        limit: RateLimit,
        authenticate: Callable[[Tx, str], Principal] | None = None,
    ) -> None:
        """`authenticate` is for a secret that is no token, such as a console session's."""
        self._authenticate = authenticate or access.authenticate
        self._secret, self._address = secret, address
        self._database, self._limit = database, limit
        self._is_checked = False
        self.last_seen_as = limit.admit(secret, address)

    async def check(self) -> Principal:
        """Check the token in a transaction of its own, unless this request has already done so."""
        if self._is_checked and self.last_seen_as:
            return self.last_seen_as
        try:
            who = await asyncio.to_thread(
                self._database.read_autocommit, self._authenticate, self._secret
            )
        except Refusal as refusal:
            if refusal.code is Code.UNAUTHENTICATED and not isinstance(refusal, Suspended):
                self._limit.note_bad(self._secret, self._address)
            raise
        self._limit.note_good(self._secret, who)
        self.last_seen_as, self._is_checked = who, True
        return who

    def check_in(self, tx: Tx) -> Principal:
        """Check the token inside `tx`, unless this request has already done so."""
        if not (self._is_checked and self.last_seen_as):
            self.last_seen_as, self._is_checked = self._authenticate(tx, self._secret), True
        return self.last_seen_as
