"""Enrolment tokens, with which admins let hosts join."""

from starlette.responses import Response

from rackweave.api.prefix import public_base
from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.hosts import enrolments
from rackweave.control.inventory import fabrics
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.hosts.enrolments import EnrolmentSpec

section = Section()


@section.get("/enrolments")
async def listing(ctx: PageContext) -> Response:
    found = await ctx.read(enrolments.page, ctx.paging())
    known = await ctx.read(fabrics.page, PageRequest(200))
    return await ctx.page("enrolments/list.html", enrolments=found, fabrics=known)


@section.post("/enrolments")
async def create(ctx: PageContext) -> Response:
    given = {
        "hosts": (ctx.fields.text("hosts") or "").replace(",", " ").split(),
        "fabric": ctx.fields.text("fabric"),
        "replace": ctx.fields.flag("replace"),
        "expires_at": ctx.fields.moment("expires_at"),
    }
    made = await ctx.write(enrolments.create, validated(EnrolmentSpec, given))
    # We do not redirect, because that would put the secret in an address or a cookie.
    return await ctx.page("enrolments/issued.html", enrolment=made, server=public_base(ctx.request))


@section.post("/enrolments/{enrolment}/withdraw")
async def withdraw(ctx: PageContext, enrolment: str) -> Response:
    await ctx.write(enrolments.withdraw, enrolment)
    return go_to("enrolments")
