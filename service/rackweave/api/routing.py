"""The checks that run before every `/v1` route: its token, its parameters and its body."""

from collections.abc import Awaitable, Callable, Coroutine
from contextlib import ExitStack
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute
from fastapi.security.utils import get_authorization_scheme_param

from rackweave.api import bodies, etags
from rackweave.api.bearer import Bearer
from rackweave.api.sse import EventResponse
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal, Role

GIVEN_BEARER = "rackweave.bearer"
"""A key of the ASGI scope. The console sets it when it calls the API for one of its sessions."""


def router(tag: str, *, only_transactions: bool = False) -> APIRouter:
    """A router for `/v1` routes.

    Set `only_transactions` if its routes do nothing outside their `Call`'s transactions. A token
    that this server has seen before is then checked inside the first of them, saving a round trip.
    """
    return APIRouter(
        prefix="/v1",
        tags=[tag],
        route_class=_TransactionalRoute if only_transactions else AuthenticatedRoute,
        generate_unique_id_function=operation_id,
    )


def tokenless_router(tag: str, prefix: str) -> APIRouter:
    """A router for the routes with which a caller gets a token."""
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=_TokenlessRoute,
        generate_unique_id_function=operation_id,
    )


def operation_id(route: APIRoute) -> str:
    """A route's function gives its name to the operation, and so to the generated client's."""
    return route.name


def file_body(examples: dict[str, str | None]) -> dict[str, Any]:
    """For `openapi_extra` of a route whose body is a file of one of these media types.

    Such a body is not read in advance. The route reads it with `call.file`.
    """
    content = {
        media_type: {"schema": {"type": "string", "format": "binary"}}
        | ({"example": example} if example else {})
        for media_type, example in (examples | {bodies.ANY_FILE: None}).items()
    }
    return {"requestBody": {"required": True, "content": content}}


class _ParsedRequest(Request):
    """A request whose body has been read and parsed, so that FastAPI does not do it again."""

    raw = b""
    document: Any = None

    async def body(self) -> bytes:
        return self.raw

    async def json(self) -> Any:
        return self.document


class AuthenticatedRoute(APIRoute):
    """Checks the token first, so that a stranger gets no body parsed and no validation errors."""

    defers_token_check = False

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, etags.with_etag(endpoint), **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        known_parameters = _query_names(self.dependant)
        takes_file = "requestBody" in (self.openapi_extra or {})

        async def authenticate_and_handle(original: Request) -> Response:
            request = _ParsedRequest(original.scope, original.receive)
            request.state.bearer = bearer = _bearer_of(request)
            who = (self.defers_token_check and bearer.last_seen_as) or await bearer.check()
            request.state.principal = who
            try:
                _check_parameters(request, known_parameters)
                if not takes_file:
                    await _parse_body(request, who)
                if request.document and self.body_field is None:
                    why = "this route takes none; see its query parameters"
                    raise Refusal.of_field("body", why)
                if "wait" in request.query_params or self.response_class is EventResponse:
                    reply = await count_as_waiting(request, handle, len(request.raw))
                else:
                    reply = await handle(request)
            except Exception as error:
                # Whatever else is wrong, a revoked token learns only that it is revoked.
                if not (isinstance(error, Refusal) and error.code is Code.UNAVAILABLE):
                    await bearer.check()
                raise
            who = await bearer.check()
            request.app.state.service.last_use.note(who.credential.token_id)
            return reply

        return authenticate_and_handle


class _TransactionalRoute(AuthenticatedRoute):
    defers_token_check = True


class _TokenlessRoute(APIRoute):
    """Anyone can call these routes, so they limit each address's rate, and take small bodies."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def limit_and_handle(original: Request) -> Response:
            request = _ParsedRequest(original.scope, original.receive)
            request.app.state.rate_limit.charge_sign_in(address_of(request))
            _check_parameters(request, set())
            await _parse_body(request, None)
            return await handle(request)

        return limit_and_handle


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


async def count_as_waiting(
    request: Request, handle: Callable[[Request], Awaitable[Response]], body_size: int = 0
) -> Response:
    """Handle a request within its token's limit on waiting ones. A stream counts until it ends."""
    state, token_id = request.app.state, request.state.principal.credential.token_id
    most = state.service.settings.waiting_requests
    with ExitStack() as counted:
        counted.enter_context(state.rate_limit.waiting(token_id, most, body_size))
        response = await handle(request)
        if isinstance(response, EventResponse):
            response.on_close.push(counted.pop_all())
        return response


def _bearer_of(request: Request) -> Bearer:
    if isinstance(given := request.scope.get(GIVEN_BEARER), Bearer):
        return given
    scheme, secret = get_authorization_scheme_param(request.headers.get("authorization"))
    if scheme.lower() != "bearer" or not secret:
        raise Refusal(Code.UNAUTHENTICATED, "send a token, as Authorization: Bearer TOKEN")
    state = request.app.state
    return Bearer(secret, address_of(request), state.service.database, state.rate_limit)


async def _parse_body(request: _ParsedRequest, who: Principal | None) -> None:
    # Only admins (topologies) and agents (reports) need large bodies, which are slow to parse.
    is_trusted = who is not None and who.role in (Role.ADMIN, Role.AGENT)
    limit = bodies.LARGEST_BODY if is_trusted else bodies.LARGEST_SMALL_BODY
    request.raw = body = await bodies.read(request, limit)
    content_type = request.headers.get("content-type", "")
    if len(body) > bodies.LARGEST_SMALL_BODY:
        request.document = await run_in_threadpool(bodies.parse, body, content_type)
    elif body:
        request.document = bodies.parse(body, content_type)


def _check_parameters(request: Request, known: set[str]) -> None:
    """Refuse unknown parameters: ignoring a mistyped filter or `dry_run` could do real harm."""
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
