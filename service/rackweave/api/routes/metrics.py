"""Outside the gate, which lets nobody pass while the database is down."""

import asyncio

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from fastapi.security import HTTPBearer

from rackweave.api.call import errors
from rackweave.api.metrics import Metrics
from rackweave.control.monitoring import Monitoring
from rackweave.domain.census import Census
from rackweave.domain.errors import Code, Refusal

router = APIRouter(tags=["health"])

_BEARER = HTTPBearer(auto_error=False)
_MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_PATIENCE_SECONDS = 5  # Half of what Prometheus allows by default.


@router.get(
    "/metrics",
    response_class=PlainTextResponse,
    openapi_extra={
        "security": [{"token": []}],
        **errors(Code.UNAUTHENTICATED, Code.FORBIDDEN, Code.RATE_LIMITED, Code.UNAVAILABLE),
    },
)
async def get_metrics(request: Request) -> PlainTextResponse:
    """Metrics in Prometheus's text format, for an admin or a viewer of all projects.

    Those named `rackweave_site_*` are the same on every server of one database.
    """
    metrics: Metrics = request.app.state.metrics
    try:
        census = await _census(request)
    except Refusal as refusal:
        if refusal.code is Code.UNAUTHENTICATED:
            request.app.state.rate_limit.admit(request.client.host if request.client else "")
        raise
    return PlainTextResponse(metrics.text(census), media_type=_MEDIA_TYPE)


async def _census(request: Request) -> Census | None:
    """None if the database is down, or as good as down."""
    monitoring: Monitoring = request.app.state.monitoring
    if (bearer := await _BEARER(request)) is None:
        raise Refusal(Code.UNAUTHENTICATED, "send a token, as Authorization: Bearer TOKEN")
    try:
        # Not in the threads of other requests, which may all be stuck on that database.
        async with asyncio.timeout(_PATIENCE_SECONDS):
            who = await asyncio.to_thread(monitoring.admit, bearer.credentials)
            request.state.principal = who
            request.app.state.rate_limit.admit(who.token_id)
            return await asyncio.to_thread(monitoring.census, who)
    except (Refusal, TimeoutError) as error:
        if isinstance(error, Refusal) and error.code is not Code.UNAVAILABLE:
            raise
    request.state.principal = monitoring.regular(bearer.credentials)
    return None
