"""Serves the manual, which MkDocs builds into the package when that is installed."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from rackweave.console import filters

PATH = "/manual"
# The theme has inline scripts and styles. No page has any text of a user's.
_POLICY = "default-src 'self' 'unsafe-inline' data:; base-uri 'none'; frame-ancestors 'none'"


class _Pages(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update({"content-security-policy": _POLICY, "cache-control": "no-cache"})
        return response


async def _go_to_first_page(request: Request) -> Response:
    return RedirectResponse(filters.url("manual", "index.html"), 303)


def routes() -> list[Route | Mount]:
    pages = _Pages(directory=Path(__file__).with_name("manual_pages"), check_dir=False)
    redirects = [Route(path, _go_to_first_page) for path in (PATH, f"{PATH}/")]
    return [*redirects, Mount(PATH, pages)]
