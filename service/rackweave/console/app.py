"""The console's ASGI application. It shares the API application's state."""

import importlib
import pkgutil
import re
from functools import cache

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send

from rackweave.api import problems
from rackweave.api.prefix import path_without_prefix
from rackweave.console import cookies, filters, live, manual, pages, sign_in
from rackweave.console.page_context import PageContext, bare_page, go_to
from rackweave.domain.errors import Code, Refusal

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_SECURITY_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}
_STATIC = "/static"


@cache
def routes() -> list[Route]:
    found = pkgutil.walk_packages(pages.__path__, f"{pages.__name__}.")
    modules = [sign_in, live, *(importlib.import_module(m.name) for m in found if not m.ispkg)]
    # Fixed paths come first, so that `/benchmarks/new` is not taken for a benchmark named `new`.
    return sorted((r for m in modules for r in m.section.routes), key=lambda r: r.path.count("{"))


@cache
def path_roots() -> frozenset[str]:
    """The first segments of the paths that the console serves."""
    return frozenset(map(_root, [_STATIC, manual.PATH, *(route.path for route in routes())]))


class Console:
    def __init__(self, api: Starlette) -> None:
        files = StaticFiles(
            packages=[("rackweave.console", "static"), ("rackweave.reports", "static")]
        )
        own: list[Route | Mount] = [*routes(), *manual.routes(), Mount(_STATIC, files)]
        app = Starlette(
            routes=own,
            exception_handlers=dict.fromkeys((Refusal, HTTPException, Exception), _error_page),
        )
        app.state = api.state
        app.state.api = api
        app.router.redirect_slashes = False
        self._app = app

    def serves(self, path: str) -> bool:
        return _root(path) in path_roots()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        filters.prefix.set(scope["root_path"])  # It is set for this request's task only.
        filters.zone.set(cookies.zone_of(Request(scope)))
        caching = "no-cache" if path_without_prefix(scope).startswith(_STATIC) else "no-store"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in {**_SECURITY_HEADERS, "cache-control": caching}.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, send_with_headers)


def _root(path: str) -> str:
    return path[1:].partition("/")[0]


def _page_to_return_to(request: Request) -> str | None:
    """After signing in, one goes on to the page asked for, or back to that of a file or a form."""
    if getattr(request.state, "is_page", True):
        wanted = (request.scope["raw_path"] + b"?" + request.scope["query_string"]).decode(
            "latin-1"
        )
    else:
        wanted = re.sub(r"^https?://[^/]*", "", request.headers.get("referer", ""))
    return None if (back := wanted.rstrip("?")) in ("", filters.url()) else back


async def _error_page(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        refusal = error
    elif not isinstance(error, HTTPException):
        refusal = Refusal(Code.INTERNAL_ERROR, "the server failed; see its log")
    elif error.status_code == 405:
        refusal = Refusal(Code.METHOD_NOT_ALLOWED, f"{request.method} is not allowed here")
    else:
        refusal = Refusal(Code.NOT_FOUND, "there is no such page")
    if refusal.code is Code.UNAUTHENTICATED:
        if "authorization" in request.headers:
            refusal = Refusal(Code.NOT_FOUND, "this is the console; the API's routes are under /v1")
            return problems.respond(refusal)
        return go_to("sign-in", next=_page_to_return_to(request))
    ctx: PageContext | None = getattr(request.state, "ctx", None)
    if ctx is None:
        return bare_page(request, "failure.html", refusal)
    ctx.refusal = refusal
    response = await ctx.page("refused.html", refresh=0)
    response.headers.update(problems.headers_of(refusal))
    return response
