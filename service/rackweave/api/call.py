"""What a route has to work with: the caller, transactions, idempotency and waiting."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated, Any, Concatenate, ParamSpec, Protocol, TypeVar

from fastapi import Depends, Header, Query, Request
from fastapi.concurrency import run_in_threadpool

from rackweave.control import access, idempotency
from rackweave.control.idempotency import Attempt, Reply
from rackweave.control.service import Service
from rackweave.domain.access import Principal
from rackweave.domain.errors import Code
from rackweave.domain.pages import Order, PageRequest
from rackweave.store.transaction import Tx

P = ParamSpec("P")
R = TypeVar("R")
UseCase = Callable[Concatenate[Tx, Principal, P], R]

# For a change made through another server, which raises no signal here.
_POLL_SECONDS = 1.0


class _Settling(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def settled(self) -> bool: ...


Settling = TypeVar("Settling", bound=_Settling)


class Call:
    def __init__(self, request: Request, idempotency_key: str | None = None) -> None:
        self._request = request
        self._key = idempotency_key
        self.service: Service = request.app.state.service
        self.who: Principal = request.state.principal

    async def read(self, use_case: UseCase[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        database = self.service.database
        return await run_in_threadpool(lambda: database.read(use_case, self.who, *args, **kwargs))

    async def write(self, use_case: UseCase[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        database = self.service.database
        return await run_in_threadpool(lambda: database.write(use_case, self.who, *args, **kwargs))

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
        """For a route with slow work to do before `once`."""
        attempt = await self._attempt(reply)
        if attempt is None:
            return None
        return await self.read(lambda tx, who: idempotency.earlier_reply(tx, attempt))

    async def _attempt(self, reply: type[Reply]) -> Attempt[Reply] | None:
        if self._key is None:
            return None
        request = json.dumps([self._request.url.path, await self._request.json()], sort_keys=True)
        fingerprint = hashlib.sha256(request.encode()).hexdigest()
        return Attempt(self.who.token_id, self._key, fingerprint, reply)

    async def settled(
        self, first: Settling, get: Callable[[Tx, Principal, str], Settling], seconds: float
    ) -> Settling:
        """The thing once it has settled, or as it is when the time is up."""
        latest = first

        async def has_settled() -> bool:
            nonlocal latest
            await self.read(access.require_unrevoked)
            latest = await self.read(get, first.id)
            return latest.settled

        if seconds and not first.settled:
            await self.until(first.id, has_settled, seconds)
        return latest

    async def until(self, topic: str, check: Callable[[], Awaitable[bool]], seconds: float) -> bool:
        """Wait for `check` to pass, holding no thread and no database connection meanwhile."""
        loop, changed = asyncio.get_running_loop(), asyncio.Event()
        deadline = loop.time() + seconds
        signals = self.service.signals
        # Listening starts before the first check, so that no change can fall between them.
        with signals.listening(topic, lambda: loop.call_soon_threadsafe(changed.set)):
            while not await self._request.is_disconnected():
                changed.clear()
                if await check():
                    return True
                left = deadline - loop.time()
                if left <= 0 or signals.closed:
                    break
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), min(left, _POLL_SECONDS))
        return False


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
Poster = Annotated[Call, Depends(_repeatable)]
Paging = Annotated[PageRequest, Depends(_paging)]
Wait = Annotated[
    float, Query(ge=0, le=3600, description="Answer when it settles, or after so many seconds.")
]


def only(description: str) -> Any:
    """A query parameter that narrows a request."""
    return Query(min_length=1, max_length=255, description=description)


InFabric = Annotated[str | None, only("Only in this fabric, by name or id.")]
InProject = Annotated[str | None, only("Only in this project, by name or id.")]


def errors(*codes: Code) -> dict[str, Any]:
    """A route's own errors, for `openapi_extra`. Those that its form implies are added later."""
    return {"x-errors": list(codes)}
