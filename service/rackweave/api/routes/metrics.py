import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from rackweave.api import routing
from rackweave.api.call import Caller, errors
from rackweave.control.operations.monitoring import Monitoring
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.operations.site_counts import SiteCounts

_MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_TIMEOUT_SECONDS = 5  # Half of what Prometheus allows by default.


class _MetricsRoute(routing.AuthenticatedRoute):
    """While the database is down no token can be checked, yet metrics matter most then.

    So a token that was accepted here earlier still gets the server's own metrics.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        authenticate_and_handle = super().get_route_handler()

        async def handle(request: Request) -> Response:
            monitoring: Monitoring = request.app.state.monitoring
            credentials = request.headers.get("authorization", "")
            try:
                reply: Response = await asyncio.wait_for(
                    authenticate_and_handle(request), _TIMEOUT_SECONDS
                )
            except TimeoutError:
                pass
            except Refusal as refusal:
                if refusal.code is Code.UNAUTHENTICATED:
                    monitoring.forget(credentials)
                if refusal.code is not Code.UNAVAILABLE:
                    raise
            else:
                monitoring.remember(credentials, request.state.principal)
                return reply
            request.state.principal = monitoring.recall(credentials)
            return _reply(request, None)

        return handle


router = APIRouter(
    tags=["health"], route_class=_MetricsRoute, generate_unique_id_function=routing.operation_id
)


@router.get(
    "/metrics",
    response_class=PlainTextResponse,
    openapi_extra=errors(
        Code.UNAUTHENTICATED,
        Code.FORBIDDEN,
        Code.INVALID_REQUEST,
        Code.RATE_LIMITED,
        Code.UNAVAILABLE,
    ),
)
async def get_metrics(request: Request, call: Caller) -> PlainTextResponse:
    """Metrics in Prometheus's text format, for an admin or a viewer of all projects.

    Those named `rackweave_site_*` are the same on every server of one database.
    """
    monitoring: Monitoring = request.app.state.monitoring
    return _reply(request, await asyncio.to_thread(monitoring.site_counts, call.who))


def _reply(request: Request, counts: SiteCounts | None) -> PlainTextResponse:
    return PlainTextResponse(request.app.state.metrics.text(counts), media_type=_MEDIA_TYPE)
