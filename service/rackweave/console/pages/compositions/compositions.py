"""Compositions: the list, one composition's page, and renewing a lease."""

from starlette.responses import Response

from rackweave.console import picture
from rackweave.console.fields import Fields, validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.compositions import compositions
from rackweave.control.drives import after_release
from rackweave.control.identity import projects
from rackweave.control.logins import logins
from rackweave.domain.compositions.compositions import CompositionPage, Renewal
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import WRITERS
from rackweave.domain.states import CompositionState

section = Section()


def changeable(ctx: PageContext, page: CompositionPage) -> CompositionPage:
    """The page without the compositions that the caller may not change, for a form's choices."""
    items = [each for each in page.items if ctx.may_change(each.project, each.owner)]
    return CompositionPage(items=items, next_cursor=page.next_cursor)


@section.get("/compositions")
async def list_compositions(ctx: PageContext) -> Response:
    fields = ctx.fields
    only = fields.text("project"), fields.text("fabric"), fields.choice("state", CompositionState)
    awaited = fields.flag("awaited")
    found = await ctx.read_page(compositions.page, ctx.paging(), *only, ctx.owner, awaited)
    return await ctx.page("compositions.html", compositions=found, states=[*CompositionState])


@section.get("/compositions/{composition}")
async def show_composition(ctx: PageContext, composition: str) -> Response:
    found = await ctx.read(compositions.get, composition)
    former = (
        await ctx.read(after_release.of_composition, found.id, None) if found.ended_at else None
    )
    return await ctx.page(
        "composition.html",
        refresh=10 if found.settled else 2,
        composition=found,
        pictures=await picture.of_nodes(ctx, found.nodes),
        former_drives=former and former.drives,
        logins=await ctx.read(logins.get, found.id),
        history=await ctx.history(found.id),
    )


@section.get("/compositions/{composition}/renew")
async def show_renewal(ctx: PageContext, composition: str) -> Response:
    ctx.who.require(*WRITERS)
    found = await ctx.read(compositions.get, composition)
    ctx.require_may_change(found.project, found.owner, found.name)
    ctx.require_unfinished(found, found.name)
    project = await ctx.read(projects.get, found.project)
    return await ctx.page("renew.html", composition=found, grace=project.drive_grace_seconds)


@section.post("/compositions/{composition}/renew")
async def renew(ctx: PageContext, composition: str) -> Response:
    renewal = _renewal(ctx.fields)
    renewed = await ctx.write(compositions.renew, compositions.Target(composition), renewal)
    return go_to("compositions", renewed.id)


def _renewal(fields: Fields) -> Renewal:
    if (fields.text("lease_seconds") or "").lower() == "none":
        return Renewal(endless=True)
    if (seconds := fields.seconds("lease_seconds")) == 0:
        raise Refusal.of_field("lease_seconds", "0 could mean now or never; write none for no end")
    return validated(Renewal, {"lease_seconds": seconds})
