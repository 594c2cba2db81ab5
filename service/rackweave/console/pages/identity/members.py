"""Adding a person to a project, and taking them out. These pages are for its leads and admins."""

from starlette.responses import Response

from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.identity import members
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.users import MemberSpec

section = Section()


@section.get("/projects/{project}/members")
async def choose(ctx: PageContext, project: str) -> Response:
    found = await ctx.read(members.led_project, project)
    return await ctx.page("people/add_member.html", refresh=0, project=found)


@section.post("/projects/{project}/members")
async def add(ctx: PageContext, project: str) -> Response:
    if (user := ctx.fields.text("user")) is None:
        raise Refusal.of_field("user", "type the person's name")
    await ctx.write(members.put, project, user, validated(MemberSpec, ctx.fields.pick("role")))
    return go_to("projects", project)


@section.get("/projects/{project}/members/{user}/remove")
async def ask_to_remove(ctx: PageContext, project: str, user: str) -> Response:
    found = await ctx.read(members.led_project, project)
    work = await ctx.read(members.preview_removal, project, user)
    return await ctx.page("people/remove_member.html", refresh=0, project=found, work=work)


@section.post("/projects/{project}/members/{user}/remove")
async def remove(ctx: PageContext, project: str, user: str) -> Response:
    left = await ctx.write(members.remove, project, user)
    return go_to("people", left.user.id, "handover") if left.holds else go_to("projects", project)
