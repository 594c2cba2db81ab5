from fastapi import APIRouter, Request

from rackweave import __version__
from rackweave.api import routing
from rackweave.api.call import errors
from rackweave.domain.common.values import View
from rackweave.domain.errors import Code

router = APIRouter(tags=["health"], generate_unique_id_function=routing.operation_id)


class Status(View):
    """The server's own state."""

    status: str
    version: str


@router.get("/healthz")
async def check_alive() -> Status:
    """Whether the process is serving. Needs no token, and does not touch the database."""
    return Status(status="ok", version=__version__)


@router.get("/readyz", openapi_extra=errors(Code.UNAVAILABLE))
def check_ready(request: Request) -> Status:
    """Whether the server is ready: not stopping, and its database is writable. Needs no token."""
    request.app.state.service.check_ready()
    return Status(status="ok", version=__version__)
