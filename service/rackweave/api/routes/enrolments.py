import asyncio
from typing import Annotated

from fastapi import Path, Request

from rackweave.api import routing
from rackweave.api.call import Caller, Paging, PostCaller, errors
from rackweave.api.routes.signin import TOKENLESS_ERRORS
from rackweave.control.hosts import enrolments
from rackweave.control.inventory import hosts
from rackweave.control.service import Service
from rackweave.domain.errors import Code
from rackweave.domain.hosts.enrolments import (
    Enrolment,
    EnrolmentPage,
    EnrolmentSpec,
    IssuedEnrolment,
    JoinRequest,
)
from rackweave.domain.identity.tokens import IssuedToken
from rackweave.domain.inventory.inventory import Host

router = routing.router("enrolment")
tokenless = routing.tokenless_router("enrolment", "/sign-ins")

EnrolmentId = Annotated[
    str, Path(description="An enrolment token's id.", examples=["enr_019cadd1a2b3c4d5e6f711"])
]
_ERRORS = (Code.NOT_FOUND, Code.AMBIGUOUS_NAME, Code.IN_USE)


@router.post("/enrolments", status_code=201, openapi_extra=errors(*_ERRORS))
async def create_enrolment(spec: EnrolmentSpec, call: PostCaller) -> IssuedEnrolment:
    """Make a short-lived token with which hosts join. For admins.

    Only a hash is stored, so this reply alone has the secret.
    """
    return await call.once(IssuedEnrolment, enrolments.create, spec)


@router.get("/enrolments")
async def list_enrolments(call: Caller, paging: Paging) -> EnrolmentPage:
    """List the enrolment tokens that have not expired, without their secrets. For admins."""
    return await call.read(enrolments.page, paging)


@router.delete("/enrolments/{enrolment}")
async def withdraw_enrolment(enrolment: EnrolmentId, call: Caller) -> Enrolment:
    """End an enrolment token. The hosts that have joined keep their agents. For admins."""
    return await call.write(enrolments.withdraw, enrolment)


@tokenless.post("/agent", status_code=201, openapi_extra=errors(*_ERRORS, *TOKENLESS_ERRORS))
async def join_host(joining: JoinRequest, request: Request) -> IssuedToken:
    """Trade an enrolment token for the token of one host's agent. It works once for each host."""
    service: Service = request.app.state.service
    # Checked first, so that a stranger cannot make the server take the admission lock.
    await asyncio.to_thread(service.database.read, enrolments.find_usable, joining.secret)
    address = routing.address_of(request)
    return await asyncio.to_thread(service.database.write, enrolments.join, joining, address)


@router.get("/agent/host")
async def get_own_host(call: Caller) -> Host:
    """For an agent's token: read its host, which says when the server last heard the agent."""
    return await call.read(hosts.own)
