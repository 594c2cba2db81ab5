"""What every `/v1` request passes before its route sees it."""

from collections.abc import Awaitable, Callable, Coroutine
from contextlib import ExitStack
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response, Security
from fastapi.concurrency import run_in_threadpool
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from rackweave.api import bodies
from rackweave.api.bearer import Bearer
from rackweave.api.sse import EventResponse
from rackweave.domain.access import Principal, Role
from rackweave.domain.errors import Code, Refusal

_BEARER = HTTPBearer(
    scheme_name="token", auto_error=False, description="A token's secret, such as the admin token."
)


def router(tag: str, *, only_transactions: bool = False) -> APIRouter:
    """With `only_transactions`, its routes promise to do nothing but through their `Call`.

    A token that this server knows is then checked in the first transaction, which saves one.
    """
    kind = _LateGate if only_transactions else _Gate
    return APIRouter(prefix="/v1", tags=[tag], route_class=kind, dependencies=[Security(_BEARER)])


def file_body(examples: dict[str, str | None]) -> dict[str, Any]:
    """For `openapi_extra` of a route whose body is a file of one of these media types.

    The gate leaves such a body unread. The route takes it with `call.file`.
    """
    content = {
        media_type: {"schema": {"type": "string", "format": "binary"}}
        | ({"example": example} if example else {})
        for media_type, example in (examples | {bodies.ANY_FILE: None}).items()
    }
    return {"requestBody": {"required": True, "content": content}}


class _Admitted(Request):
    """A request whose body has been read and parsed, which FastAPI then need not do."""

    raw = b""
    document: Any = None

    async def body(self) -> bytes:
        return self.raw

    async def json(self) -> Any:
        return self.document


class _Gate(APIRoute):
    """The token comes first: a stranger gets no body parsed, and no hint of what is valid."""

    checks_late = False

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        known = _query_names(self.dependant)
        takes_file = "requestBody" in (self.openapi_extra or {})

        async def guard(original: Request) -> Response:
            request = _Admitted(original.scope, original.receive)
            request.state.bearer = bearer = await _bearer_of(request)
            who = (bearer.last_seen_as if self.checks_late else None) or await bearer.check()
            request.state.principal = who
            try:
                reply = await admit(request, who)
            except Exception as error:
                # Whatever else is wrong, a revoked token learns only that it is revoked.
                if not (isinstance(error, Refusal) and error.code is Code.UNAVAILABLE):
                    await bearer.check()
                raise
            await bearer.check()
            return reply

        async def admit(request: _Admitted, who: Principal) -> Response:
            # Only topologies and agents' reports are large, and parsing takes time from everyone.
            large = who.role in (Role.ADMIN, Role.AGENT)
            _check_parameters(request, known)
            if not takes_file:
                request.raw = await bodies.read(
                    request, bodies.LARGEST_BODY if large else bodies.LARGEST_SMALL_BODY
                )
            parse = partial(bodies.parse, request.raw, request.headers.get("content-type", ""))
            if len(request.raw) > bodies.LARGEST_SMALL_BODY:
                request.document = await run_in_threadpool(parse)
            elif request.raw:
                request.document = parse()
            if request.document and self.body_field is None:
                raise Refusal.of_field("body", "this route takes none; see its query parameters")
            if "wait" not in request.query_params and self.response_class is not EventResponse:
                return await handle(request)
            return await as_a_waiter(request, handle)

        return guard


class _LateGate(_Gate):
    checks_late = True


async def as_a_waiter(
    request: Request, handle: Callable[[Request], Awaitable[Response]]
) -> Response:
    """It counts among its token's waiting requests, and a stream does so until it ends."""
    state, token_id = request.app.state, request.state.principal.token_id
    most = state.service.settings.waiting_requests
    with ExitStack() as place:
        place.enter_context(state.rate_limit.waiting(token_id, most))
        response = await handle(request)
        if isinstance(response, EventResponse):
            response.held.push(place.pop_all())
        return response


async def _bearer_of(request: Request) -> Bearer:
    credentials = await _BEARER(request)
    if credentials is None:
        raise Refusal(Code.UNAUTHENTICATED, "send a token, as Authorization: Bearer TOKEN")
    state, address = request.app.state, request.client.host if request.client else ""
    return Bearer(credentials.credentials, address, state.service.database, state.rate_limit)


def _check_parameters(request: Request, known: set[str]) -> None:
    """Ignoring a mistyped filter, or a `dry_run` that does not exist, would be worse."""
    for name, value in [*request.path_params.items(), *request.query_params.multi_items()]:
        bodies.check_text(name + value, (name.replace("\0", ""),))
    for name in request.query_params:
        if name not in known:
            takes = ", ".join(sorted(known)) or "none"
            raise Refusal.of_field(name[:80], f"unknown parameter; this route takes {takes}")
        if len(request.query_params.getlist(name)) > 1:
            raise Refusal.of_field(name, "given more than once")


def _query_names(dependant: Dependant) -> set[str]:
    own = {parameter.alias for parameter in dependant.query_params}
    return own.union(*map(_query_names, dependant.dependencies))
