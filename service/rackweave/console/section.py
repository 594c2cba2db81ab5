"""The console's router, which checks the session and the form before it calls a page."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractContextManager
from typing import Concatenate, TypeVar

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from rackweave.api import bodies
from rackweave.api.rate_limit import RateLimit
from rackweave.api.routing import address_of
from rackweave.console import cookies
from rackweave.console.fields import Fields
from rackweave.console.page_context import PageContext
from rackweave.control.identity import sessions
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Role

Handler = Callable[Concatenate[PageContext, ...], Awaitable[Response]]
H = TypeVar("H", bound=Handler)
UploadLimits = Mapping[Role, int]
"""The roles that may send a file, each with the most bytes that it may send."""


class Section:
    """A router for related pages, all of which need a session."""

    def __init__(self) -> None:
        self.routes: list[Route] = []
        self._pages: dict[str, Handler] = {}

    def get(self, path: str) -> Callable[[H], H]:
        def register(handler: H) -> H:
            self._pages[path] = handler
            self._add(path, "GET", handler)
            return handler

        return register

    def download(self, path: str) -> Callable[[H], H]:
        """Register a file. Its link needs no `download` attribute, which would save an error."""

        def register(handler: H) -> H:
            self._add(path, "GET", handler, is_page=False)
            return handler

        return register

    def post(self, path: str, *, upload: UploadLimits | None = None) -> Callable[[H], H]:
        """Register a form's handler. With `upload`, the body is a file and not a form."""

        def register(handler: H) -> H:
            async def handle_or_show_errors(ctx: PageContext, **parts: str) -> Response:
                try:
                    return await handler(ctx, **parts)
                except Refusal as refusal:
                    if path not in self._pages or refusal.code is Code.UNAUTHENTICATED:
                        raise
                    ctx.refusal = refusal
                    if ctx.is_stale:  # Clear the form, so that stale values are not sent again.
                        ctx.fields = Fields()
                    return await self._pages[path](ctx, **parts)

            self._add(path, "POST", handle_or_show_errors, upload, is_page=False)
            return handler

        return register

    def _add(
        self,
        path: str,
        method: str,
        handler: Handler,
        upload: UploadLimits | None = None,
        is_page: bool = True,
    ) -> None:
        async def endpoint(request: Request) -> Response:
            request.state.is_page = is_page
            ctx = request.state.ctx = await _authenticate(request)
            Fields(request.path_params.items())  # Refuses text that a database cannot hold.
            ctx.fields = Fields.parse(request.scope["query_string"])
            if method == "POST":
                await _read_post(ctx, upload)
            return await handler(ctx, **request.path_params)

        self.routes.append(Route(path, endpoint, methods=[method]))


async def _authenticate(request: Request) -> PageContext:
    if (session := cookies.session_of(request)) is None:
        raise Refusal(Code.UNAUTHENTICATED, "sign in first")
    with rate_limited(request, f"session {session}"):
        read = request.app.state.service.database.read_autocommit
        request.state.principal = await asyncio.to_thread(read, sessions.authenticate, session)
    token_id = request.state.principal.credential.token_id
    request.app.state.rate_limit.charge(token_id)
    request.app.state.service.last_use.note(token_id)
    return PageContext(request, session, Fields())


def rate_limited(request: Request, secret: str) -> AbstractContextManager[None]:
    """Apply the API's limits on requests and on bad tokens around the check of a secret."""
    rate_limit: RateLimit = request.app.state.rate_limit
    return rate_limit.checking(secret, address_of(request))


async def _read_post(ctx: PageContext, upload: UploadLimits | None) -> None:
    request = ctx.request
    if upload:
        cookies.require_own_origin(request)
        cookies.require_csrf_token(ctx.session, request.headers.get("x-csrf-token"))
        ctx.who.require(*upload)
        ctx.body = await bodies.read(request, upload[ctx.who.role])
    else:
        form = await read_form(request)
        cookies.require_csrf_token(ctx.session, form.text("csrf"))
        ctx.fields = Fields(p for p in ctx.fields.pairs + form.pairs if p[0] != "csrf")


async def read_form(request: Request) -> Fields:
    cookies.require_own_origin(request)
    return Fields.parse(await bodies.read(request, bodies.LARGEST_SMALL_BODY))
