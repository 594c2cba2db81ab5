import asyncio
from typing import Annotated

from fastapi import Path, Request

from rackweave.api import routing
from rackweave.api.call import Caller, Paging, PostCaller, errors
from rackweave.api.prefix import public_base
from rackweave.api.routes.users import UserRef
from rackweave.control.service import Service
from rackweave.control.signin import codes, group_mappings, invitations, login_requests, sign_ins
from rackweave.domain.errors import Code
from rackweave.domain.signin import (
    GroupMapping,
    GroupMappingPage,
    GroupMappingSpec,
    Invitation,
    LoginClaim,
    LoginRequest,
    LoginRequestSpec,
    LoginResult,
    LoginSecret,
)

router = routing.router("sign-in")
tokenless = routing.tokenless_router("sign-in", "/sign-ins")

MappingId = Annotated[
    str, Path(description="A group mapping's id.", examples=["grp_019cadd1a2b3c4d5e6f70b"])
]
TOKENLESS_ERRORS = (
    Code.INVALID_REQUEST,
    Code.MALFORMED_REQUEST,
    Code.BODY_TOO_LARGE,
    Code.UNSUPPORTED_MEDIA_TYPE,
    Code.RATE_LIMITED,
    Code.UNAVAILABLE,
)


@router.post("/group-mappings", openapi_extra=errors(Code.NOT_FOUND, Code.IN_USE))
async def map_group(spec: GroupMappingSpec, call: PostCaller) -> GroupMapping:
    """Give a role to the people in a group at the identity provider. For admins.

    If the group is already mapped to this project, its role there is changed.
    """
    return await call.once(GroupMapping, group_mappings.put, spec)


@router.get("/group-mappings")
async def list_group_mappings(call: Caller, paging: Paging) -> GroupMappingPage:
    """List group mappings. For admins."""
    return await call.read(group_mappings.page, paging)


@router.delete("/group-mappings/{mapping}", status_code=204)
async def unmap_group(mapping: MappingId, call: Caller) -> None:
    """Remove a group mapping. For admins.

    People lose what only it gave them at once, and what they have queued there is cancelled.
    """
    await call.write(group_mappings.remove, mapping)


@router.post("/users/{user}/invitations", status_code=201, openapi_extra=errors(Code.WRONG_STATE))
async def invite_user(user: UserRef, call: PostCaller, request: Request) -> Invitation:
    """Make a link that signs a person in once, and end their earlier one.

    An admin's lasts 7 days. One that a person makes for `me` lasts 10 minutes.
    """
    return await call.once(Invitation, invitations.create, user, public_base(request))


@tokenless.post("/requests", status_code=201, openapi_extra=errors(*TOKENLESS_ERRORS))
async def request_login(spec: LoginRequestSpec, request: Request) -> LoginRequest:
    """Start to sign in a machine that has no browser. Needs no token.

    Show the person `user_code` and `verification_uri`, and poll `/sign-ins/token`.
    """
    service: Service = request.app.state.service
    address, base = routing.address_of(request), public_base(request)
    return await asyncio.to_thread(
        service.database.write, login_requests.start, spec, address, base
    )


@tokenless.post("/token", openapi_extra=errors(Code.NOT_FOUND, Code.FORBIDDEN, *TOKENLESS_ERRORS))
async def claim_login(claim: LoginClaim, request: Request) -> LoginResult:
    """Trade an approved request's `device_code`, or an invitation, for a token. It works once."""
    service: Service = request.app.state.service
    if await asyncio.to_thread(service.database.read, codes.is_waiting, claim.secret):
        return LoginResult(token=None)
    write = service.database.write
    token = await asyncio.to_thread(write, codes.trade_for_token, claim, service.settings)
    return LoginResult(token=token)


@tokenless.post("/revoke", status_code=204, openapi_extra=errors(*TOKENLESS_ERRORS))
async def revoke_login(login: LoginSecret, request: Request) -> None:
    """End the token of the kind `login` that has this secret, if there is one."""
    service: Service = request.app.state.service
    await asyncio.to_thread(service.database.write, sign_ins.end_login, login.secret)
