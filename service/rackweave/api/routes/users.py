from typing import Annotated

from fastapi import Path

from rackweave.api import routing
from rackweave.api.call import Caller, InProject, Paging, PostCaller, errors
from rackweave.api.etags import IfMatch
from rackweave.control.identity import handover, users
from rackweave.domain.errors import Code
from rackweave.domain.identity.users import (
    Handover,
    HandoverSpec,
    User,
    UserPage,
    UserSpec,
    UserUpdate,
    UserWork,
)

router = routing.router("users")

UserRef = Annotated[
    str, Path(description="A person's name or id, or `me`.", examples=["ada@example.org"])
]


@router.post("/users", status_code=201, openapi_extra=errors(Code.NOT_FOUND, Code.NAME_TAKEN))
async def create_user(spec: UserSpec, call: PostCaller) -> User:
    """Add a person, with a role in each of their projects. For admins."""
    return await call.once(User, users.create, spec)


@router.get("/users", openapi_extra=errors(Code.NOT_FOUND))
async def list_users(call: Caller, paging: Paging, project: InProject = None) -> UserPage:
    """List people, disabled ones too. A member sees those who share a project with them."""
    return await call.read(users.page, paging, project)


@router.get("/users/{user}")
async def get_user(user: UserRef, call: Caller) -> User:
    """Read a person."""
    return await call.read(users.get, user)


@router.patch("/users/{user}", openapi_extra=errors(Code.NAME_TAKEN))
async def update_user(user: UserRef, update: UserUpdate, call: Caller, if_match: IfMatch) -> User:
    """Change a person's address or projects, or whether they are an admin. For admins.

    What they have queued in a project that they leave is cancelled.
    """
    return await call.write(if_match.guard(users.update), user, update)


@router.get("/users/{user}/work")
async def get_user_work(user: UserRef, call: Caller) -> UserWork:
    """List what a person holds."""
    return await call.read(users.work, user)


@router.post("/users/{user}/disable", openapi_extra=errors(Code.WRONG_STATE))
async def disable_user(user: UserRef, call: PostCaller) -> UserWork:
    """End a person's sessions and tokens, and cancel what they have queued. For admins.

    What they already hold is left as it is, and listed, to be handed over or released.
    """
    return await call.once(UserWork, users.disable, user)


@router.post("/users/{user}/enable")
async def enable_user(user: UserRef, call: PostCaller) -> User:
    """Let a disabled or suspended person sign in again. Old tokens stay revoked. For admins."""
    return await call.once(User, users.enable, user)


@router.post(
    "/users/{user}/handover",
    openapi_extra=errors(Code.AMBIGUOUS_NAME, Code.WRONG_STATE, Code.QUOTA_EXCEEDED),
)
async def hand_over_work(user: UserRef, spec: HandoverSpec, call: PostCaller) -> Handover:
    """Give what a person holds to another, or to its project. For that person, leads and admins."""
    return await call.once(Handover, handover.hand_over, user, spec)
