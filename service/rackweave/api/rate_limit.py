"""Per-caller limits of one server. A caller over a limit is refused with no database query."""

import hashlib
import time
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from rackweave.domain.errors import Code, Refusal, Suspended
from rackweave.domain.identity.access import Principal

_BURST_SECONDS = 2
_BAD_TOKENS_A_SECOND = 20
_SIGN_INS_A_SECOND = 30
_BAD_FOR_SECONDS = 10
"""How long a bad token is remembered. A restore or a new admin token can make it valid."""
_MOST_CALLERS = 20_000
_MOST_WAITING_BYTES = 64 * 2**20


class RateLimit:
    """Used only from the event loop, so it needs no lock."""

    def __init__(self, per_second: float) -> None:
        self._requests = _Buckets(per_second, "requests")
        self._guesses = _Buckets(_BAD_TOKENS_A_SECOND, "bad tokens from this address")
        self._sign_ins = _Buckets(_SIGN_INS_A_SECOND, "requests to sign in")
        self._good: dict[str, Principal | None] = {}
        self._bad_until = _Deadlines()
        self._waiting: Counter[str] = Counter()
        self._waiting_bytes: Counter[str] = Counter()

    @contextmanager
    def checking(self, secret: str, address: str) -> Iterator[None]:
        """Wrap the database check of a secret: apply the limits before it, and note the result."""
        self.admit(secret, address)
        try:
            yield
        except Refusal as refusal:
            if refusal.code is Code.UNAUTHENTICATED and not isinstance(refusal, Suspended):
                self.note_bad(secret, address)
            raise
        self._good.setdefault(_key(secret))
        if len(self._good) > _MOST_CALLERS:  # Nothing else removes expired sessions.
            del self._good[next(iter(self._good))]

    def charge(self, token_id: str) -> None:
        """Count a console request against the allowance that all of a token's sessions share."""
        self._requests.require_allowance(token_id)
        self._requests.spend(token_id)

    def charge_sign_in(self, caller: str) -> None:
        """Count a step of a sign-in, against an address or a person who is typing codes."""
        self._sign_ins.require_allowance(caller)
        self._sign_ins.spend(caller)

    def admit(self, secret: str, address: str) -> Principal | None:
        """Count a request, or refuse it. Return the token's holder, if this server knows it."""
        key = _key(secret)
        self._requests.require_allowance(key)
        if self._bad_until.left(key):
            self._requests.spend(key)
            raise Refusal(Code.UNAUTHENTICATED, "the token is unknown or was revoked")
        # Known tokens are exempt: behind a proxy they share an address with whoever is guessing.
        if key not in self._good:
            self._guesses.require_allowance(address)
        self._requests.spend(key)
        return self._good.get(key)

    def note_good(self, secret: str, holder: Principal) -> None:
        self._good[_key(secret)] = holder

    def note_bad(self, secret: str, address: str) -> None:
        self._good.pop(key := _key(secret), None)
        self._bad_until.extend(key, _BAD_FOR_SECONDS - self._bad_until.left(key))
        self._guesses.spend(address)

    @contextmanager
    def waiting(self, token_id: str, most: int, body_size: int) -> Iterator[None]:
        """Count a request that may wait. Enter this first, so that a refused one does nothing."""
        if self._waiting[token_id] >= most:
            raise Refusal(Code.RATE_LIMITED, f"this token already has {most:,} requests waiting")
        if self._waiting_bytes[token_id] + body_size > _MOST_WAITING_BYTES:
            detail = (
                f"a token's waiting requests may have {_MOST_WAITING_BYTES >> 20} MiB of bodies"
            )
            raise Refusal(Code.RATE_LIMITED, detail)
        self._waiting[token_id] += 1
        self._waiting_bytes[token_id] += body_size
        try:
            yield
        finally:
            self._waiting[token_id] -= 1
            self._waiting_bytes[token_id] -= body_size
            if not self._waiting[token_id]:
                del self._waiting[token_id], self._waiting_bytes[token_id]


def _key(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class _Buckets:
    """A token bucket for each caller, kept as the time at which it will have filled up again."""

    def __init__(self, per_second: float, what: str) -> None:
        self._per_second = per_second
        self._what = what
        self._full_at = _Deadlines()

    def require_allowance(self, caller: str) -> None:
        if self._full_at.left(caller) >= _BURST_SECONDS:
            detail = f"more than {self._per_second:g} {self._what} a second"
            raise Refusal(Code.RATE_LIMITED, detail)

    def spend(self, caller: str) -> None:
        self._full_at.extend(caller, 1 / self._per_second)


class _Deadlines:
    """A deadline for each key. Anyone can add keys, so the least recently used are dropped."""

    def __init__(self) -> None:
        self._at: OrderedDict[str, float] = OrderedDict()

    def left(self, key: str) -> float:
        return max(self._at.get(key, 0) - time.monotonic(), 0)

    def extend(self, key: str, seconds: float) -> None:
        now = time.monotonic()
        self._at[key] = max(self._at.pop(key, now), now) + seconds
        if len(self._at) > _MOST_CALLERS:
            self._at.popitem(last=False)
