"""What a route has to work with: the caller, transactions, idempotency and waiting."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import Annotated, Any, Concatenate, ParamSpec, Protocol, TypeVar
from urllib.parse import urlencode

from fastapi import Depends, Header, Query, Request

from rackweave.api import bodies
from rackweave.api.bearer import Bearer
from rackweave.api.waiting import LongPolls
from rackweave.control.common import idempotency
from rackweave.control.common.idempotency import Attempt, Reply
from rackweave.control.identity import access
from rackweave.control.reconciler.fabric_lease import FabricLease
from rackweave.control.service import Service
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.errors import Code, QueueGoesFirst
from rackweave.domain.identity.access import Principal, Role
from rackweave.store.outbox import QUEUE
from rackweave.store.transaction import Tx

P = ParamSpec("P")
R = TypeVar("R")
UseCase = Callable[Concatenate[Tx, Principal, P], R]

_PAUSES_FOR_THE_QUEUE_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


class _Settling(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def settled(self) -> bool: ...


Settling = TypeVar("Settling", bound=_Settling)


class WriteLimits:
    """How many of the request threads may be writing. The rest are always there for reads.

    A write waits for its limit without holding a thread. Agents have a limit of their own, so that
    a report never waits behind a crowd of users. SQLite runs one write at a time in any case.
    """

    def __init__(self, is_sqlite: bool) -> None:
        self._users = asyncio.Semaphore(1 if is_sqlite else 8)
        self._agents = asyncio.Semaphore(2 if is_sqlite else 3)

    def of(self, who: Principal) -> asyncio.Semaphore:
        return self._agents if who.role is Role.AGENT else self._users


class Call:
    """One request. Its methods run a use case in a transaction, on behalf of the caller."""

    def __init__(self, request: Request, idempotency_key: str | None = None) -> None:
        self._request = request
        self._key = idempotency_key
        self._file: bytes | None = None
        self.service: Service = request.app.state.service
        self.who: Principal = request.state.principal
        self._bearer: Bearer | None = getattr(request.state, "bearer", None)
        self.body_is_secret = False
        """Set it if the body may hold a password, which its stored hash must not help to guess."""
        self._topics: set[str] = set()
        self._leases: list[FabricLease] = []

    async def file(self, limit: int) -> bytes:
        """Read the uploaded file, in a route that declares `routing.file_body`."""
        self._file = await bodies.read(self._request, limit)
        return self._file

    async def read_autocommit(
        self, use_case: UseCase[P, R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        work = self._as_caller(use_case, *args, **kwargs)
        return await asyncio.to_thread(self.service.database.read_autocommit, work)

    async def read(self, use_case: UseCase[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        work = self._as_caller(use_case, *args, **kwargs)
        return await asyncio.to_thread(self.service.database.read, work)

    async def write(self, use_case: UseCase[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        work = self._as_caller(use_case, *args, **kwargs)
        for seconds in _PAUSES_FOR_THE_QUEUE_SECONDS:
            with suppress(QueueGoesFirst):
                return await self._commit(work)
            self.service.signals.wake([QUEUE])
            await asyncio.sleep(seconds)
        return await self._commit(work)

    async def _commit(self, change: Callable[[Tx], R]) -> R:
        def work(tx: Tx) -> tuple[R, set[str], list[FabricLease]]:
            result = change(tx)
            topics, tx.topics = tx.topics, set()
            return result, topics, self.service.reconciler.take_leases(tx)

        limits: WriteLimits = self._request.app.state.write_limits
        async with limits.of(self.who):
            result, topics, leases = await asyncio.to_thread(self.service.database.write, work)
        self._topics |= topics
        self._leases += leases
        # The threads that this wakes would slow the route, so wait until it replies or waits.
        asyncio.get_running_loop().call_soon(self._wake_others)
        return result

    def _as_caller(
        self, use_case: UseCase[P, R], *args: P.args, **kwargs: P.kwargs
    ) -> Callable[[Tx], R]:
        def work(tx: Tx) -> R:
            if self._bearer:
                self.who = self._bearer.check_in(tx)
            return use_case(tx, self.who, *args, **kwargs)

        return work

    def _wake_others(self) -> None:
        while self._leases:
            self.service.reconciler.start_worker(self._leases.pop())
        self._publish()

    def _publish(self) -> None:
        topics, self._topics = self._topics, set()
        if topics:
            self.service.signals.publish(topics)

    async def once(
        self, reply: type[Reply], use_case: UseCase[P, Reply], *args: P.args, **kwargs: P.kwargs
    ) -> Reply:
        """Like `write`, but a repeat with the same `Idempotency-Key` gets the first reply."""
        attempt = await self._attempt(reply)
        if attempt is None:
            return await self.write(use_case, *args, **kwargs)
        return await self.write(
            lambda tx, who: idempotency.once(
                tx, attempt, lambda _: use_case(tx, who, *args, **kwargs)
            )
        )

    async def earlier_reply(self, reply: type[Reply]) -> Reply | None:
        """The stored reply, if this is a repeat. It lets a route skip slow work before `once`."""
        attempt = await self._attempt(reply)
        if attempt is None:
            return None
        return await self.read(lambda tx, who: idempotency.earlier_reply(tx, attempt))

    async def _attempt(self, reply: type[Reply]) -> Attempt[Reply] | None:
        if self._key is None:
            return None
        if self._file is None:
            body = await self._request.json()
        else:
            body = hashlib.sha256(self._file).hexdigest()
        # `wait` changes when the reply comes, but not what is asked for.
        query = sorted(pair for pair in self._request.query_params.items() if pair[0] != "wait")
        target = self._request.url.path + (f"?{urlencode(query)}" if query else "")
        request = json.dumps([target, body], sort_keys=True)
        if self.body_is_secret:
            request += self._request.headers["authorization"]
        fingerprint = hashlib.sha256(request.encode()).hexdigest()
        return Attempt(self.who.credential.token_id, self._key, fingerprint, reply)

    async def settled(
        self,
        first: Settling,
        get: Callable[[Tx, Principal, str], Settling],
        seconds: float,
        is_unsettled: Callable[[Tx, str], bool] | None = None,
    ) -> Settling:
        """Return the resource once it has settled, or as it is when the time is up.

        `is_unsettled` is a cheap test that saves loading the whole resource at each wake-up.
        """
        if first.settled or not seconds:
            return first
        return await self.once_settled(first.id, get, seconds, is_unsettled)

    async def once_settled(
        self,
        key: str,
        get: Callable[[Tx, Principal, str], Settling],
        seconds: float,
        is_unsettled: Callable[[Tx, str], bool] | None = None,
    ) -> Settling:
        """Like `settled`, for a caller who has only the resource's id."""
        latest: Settling | None = None
        is_first = True

        def load_if_settled(tx: Tx, who: Principal) -> Settling | None:
            access.require_unrevoked(tx, who)
            return None if is_unsettled and is_unsettled(tx, key) else get(tx, who, key)

        async def has_settled() -> bool:
            nonlocal latest, is_first
            # The route has only just checked the token, so the first test can skip that.
            if is_first and is_unsettled:
                is_first = False
                is_not_begun = bool(self._leases)  # This request has yet to start the worker.
                if is_not_begun or await self.read_autocommit(lambda tx, _: is_unsettled(tx, key)):
                    return False
            latest = await self.read(load_if_settled)
            return latest is not None and latest.settled

        await self.until(key, has_settled, seconds)
        return latest or await self.read(get, key)

    async def until(
        self,
        topic: str,
        check: Callable[[], Awaitable[bool]],
        seconds: float,
        *,
        also: Collection[str] = (),
        check_at_timeout: bool = True,
    ) -> bool:
        """Wait for `check` to pass. It runs when a topic is announced or the token is revoked.

        An agent polls again at once, so its routes save the last check with `check_at_timeout`.
        """
        self._publish()  # Before listening, so that this request does not wake itself.
        long_polls: LongPolls = self._request.app.state.long_polls
        topics = {topic, *also, self.who.credential.token_id}
        return await long_polls.until(self._request, topics, check, seconds, check_at_timeout)


async def _plain(request: Request) -> Call:
    return Call(request)


async def _repeatable(
    request: Request,
    key: Annotated[
        str | None,
        Header(
            alias="Idempotency-Key",
            min_length=1,
            max_length=255,
            description="For 24 hours, the same request with the same key gets the first reply.",
        ),
    ] = None,
) -> Call:
    return Call(request, key)


async def _paging(
    limit: Annotated[int, Query(ge=1, le=1000, description="The most items to return.")] = 100,
    cursor: Annotated[str | None, Query(description="The last page's `next_cursor`.")] = None,
    order: Annotated[Order, Query(description="Which come first.")] = Order.OLDEST,
) -> PageRequest:
    return PageRequest(limit, cursor or None, order)


Caller = Annotated[Call, Depends(_plain)]
PostCaller = Annotated[Call, Depends(_repeatable)]
"""For a POST: a `Caller` that also accepts an `Idempotency-Key` header."""
Paging = Annotated[PageRequest, Depends(_paging)]
Wait = Annotated[
    float, Query(ge=0, le=3600, description="Answer when it settles, or after so many seconds.")
]


def only(description: str) -> Any:
    """A query parameter that narrows a request."""
    return Query(min_length=1, max_length=255, description=description)


InFabric = Annotated[str | None, only("Only in this fabric, by name or id.")]
InProject = Annotated[str | None, only("Only in this project, by name or id.")]
OfOwner = Annotated[str | None, only("Only this person's, by name or id, or `me`.")]


def errors(*codes: Code) -> dict[str, Any]:
    """A route's own errors, for `openapi_extra`. `api/spec.py` adds those common to all routes."""
    return {"x-errors": list(codes)}
