"""Calls the API for a session, inside this process. The steps of a rack file are such calls."""

from typing import Any

import httpx
from starlette.types import Receive, Scope, Send

from rackweave.api.bearer import Bearer
from rackweave.api.routing import GIVEN_BEARER, address_of
from rackweave.console.page_context import PageContext
from rackweave.control.identity import sessions
from rackweave.domain.errors import Code, FieldError, Refusal
from rackweave.remote import Json, api_path


async def call(
    ctx: PageContext, method: str, *path: str, body: Json | None = None, **query: Any
) -> Json:
    """Call `/v1/<path>` with the session's permissions, and raise a Refusal if the API refuses."""
    state = ctx.request.app.state
    bearer = Bearer(
        f"session {ctx.session}",
        address_of(ctx.request),
        ctx.service.database,
        state.rate_limit,
        lambda tx, _: sessions.authenticate(tx, ctx.session),
    )

    async def api(scope: Scope, receive: Receive, send: Send) -> None:
        await state.api({**scope, GIVEN_BEARER: bearer}, receive, send)

    url = f"http://api{api_path(path)}"
    request = httpx.Request(method, url, params=query, json=body)
    reply = await httpx.ASGITransport(api).handle_async_request(request)
    document: Json = reply.json() if await reply.aread() else {}
    if reply.is_success:
        return document
    errors = [FieldError(**each) for each in document.get("errors", ())]
    raise Refusal(Code(document["code"]), document["detail"], errors=errors)
