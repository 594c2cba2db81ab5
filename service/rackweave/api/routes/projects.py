from datetime import datetime
from typing import Annotated

from fastapi import Path, Query

from rackweave.api import routing
from rackweave.api.call import Caller, InProject, OfOwner, Paging, PostCaller, errors
from rackweave.api.etags import IfMatch
from rackweave.api.routes.users import UserRef
from rackweave.control.common.pages import bounded
from rackweave.control.identity import members, projects
from rackweave.domain.errors import Code
from rackweave.domain.identity.projects import (
    Project,
    ProjectPage,
    ProjectSpec,
    ProjectUpdate,
    UsagePage,
)
from rackweave.domain.identity.users import MemberSpec, User, UserWork

router = routing.router("access")

ProjectRef = Annotated[str, Path(description="A project's name or id.", examples=["default"])]
Since = Annotated[
    datetime | None, Query(description="UTC, unless it has an offset. Default: the beginning.")
]
Until = Annotated[datetime | None, Query(description="Likewise. Default: now.")]
OtherModels = Annotated[
    list[str] | None,
    Query(
        alias="other_model",
        max_length=100,
        description="A model to accept although the site has none of it. Repeatable.",
    ),
]


@router.post("/projects", status_code=201, openapi_extra=errors(Code.NAME_TAKEN))
async def create_project(
    spec: ProjectSpec, call: PostCaller, other_models: OtherModels = None
) -> Project:
    """Create a project. For admins. The project `default` always exists."""
    return await call.once(Project, projects.create, spec, other_models or ())


@router.get("/projects")
async def list_projects(call: Caller, paging: Paging) -> ProjectPage:
    """List projects. A member sees only their own."""
    return await call.read(bounded(projects.page), paging)


@router.get("/projects/{project}")
async def get_project(project: ProjectRef, call: Caller) -> Project:
    """Read a project, with its limits and how much of each quota it holds."""
    return await call.read(projects.get, project)


@router.patch("/projects/{project}")
async def update_project(
    project: ProjectRef,
    update: ProjectUpdate,
    call: Caller,
    if_match: IfMatch,
    other_models: OtherModels = None,
) -> Project:
    """Set a project's quotas, longest lease, idle limit or highest priority. For admins."""
    return await call.write(if_match.guard(projects.update), project, update, other_models or ())


@router.get("/usage", openapi_extra=errors(Code.NOT_FOUND))
async def list_usage(
    call: Caller,
    paging: Paging,
    since: Since = None,
    until: Until = None,
    project: InProject = None,
    owner: OfOwner = None,
) -> UsagePage:
    """Device-hours in a period, by project, owner, kind and model. Members see their projects'."""
    return await call.read(projects.usage, paging, project, since, until, owner)


@router.put("/projects/{project}/members/{user}", openapi_extra=errors(Code.IN_USE))
async def set_member(
    project: ProjectRef, user: UserRef, spec: MemberSpec, call: Caller, if_match: IfMatch
) -> User:
    """Add a person to a project, or change their role. For its leads; only admins make leads."""
    return await call.write(if_match.guard(members.put), project, user, spec)


@router.delete("/projects/{project}/members/{user}", openapi_extra=errors(Code.WRONG_STATE))
async def remove_member(
    project: ProjectRef, user: UserRef, call: Caller, if_match: IfMatch
) -> UserWork:
    """Take a person out of a project, and cancel what they have queued in it. For its leads.

    What they already hold is left as it is, and listed.
    """
    return await call.write(if_match.guard(members.remove), project, user)
