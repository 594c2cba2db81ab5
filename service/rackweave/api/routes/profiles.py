from typing import Annotated

from fastapi import Path

from rackweave.api import routing
from rackweave.api.call import Caller, Paging, PostCaller, errors
from rackweave.api.etags import IfMatch
from rackweave.control.common.pages import bounded
from rackweave.control.compositions import profiles
from rackweave.domain.compositions.profiles import Profile, ProfilePage, ProfileSpec, ProfileUpdate
from rackweave.domain.errors import Code

router = routing.router("profiles")

ProfileRef = Annotated[str, Path(description="A profile's name or id.", examples=["dl-16"])]


@router.post("/profiles", status_code=201, openapi_extra=errors(Code.NAME_TAKEN))
async def create_profile(spec: ProfileSpec, call: PostCaller) -> Profile:
    """Give a name to a node's shape, for every project to compose by. For admins."""
    return await call.once(Profile, profiles.create, spec)


@router.get("/profiles")
async def list_profiles(call: Caller, paging: Paging) -> ProfilePage:
    """List profiles."""
    return await call.read(bounded(profiles.page), paging)


@router.get("/profiles/{profile}")
async def get_profile(profile: ProfileRef, call: Caller) -> Profile:
    """Read a profile."""
    return await call.read(profiles.get, profile)


@router.put("/profiles/{profile}")
async def replace_profile(
    profile: ProfileRef, update: ProfileUpdate, call: Caller, if_match: IfMatch
) -> Profile:
    """Replace all of a profile but its name. For admins."""
    return await call.write(if_match.guard(profiles.replace), profile, update)


@router.delete("/profiles/{profile}", status_code=204)
async def remove_profile(profile: ProfileRef, call: Caller, if_match: IfMatch) -> None:
    """Remove a profile. Compositions that were made from it go on. For admins."""
    await call.write(if_match.guard(profiles.remove), profile)
