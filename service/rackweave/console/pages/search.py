"""What the search box in the frame finds."""

from starlette.responses import Response

from rackweave.console.page_context import PageContext
from rackweave.console.section import Section
from rackweave.control.search import search
from rackweave.domain.search import MOST_HITS, USUAL_HITS, SearchKind

section = Section()


@section.get("/search")
async def results(ctx: PageContext) -> Response:
    text, kind = ctx.fields.text("q"), ctx.fields.choice("kind", SearchKind)
    found = await ctx.read(search, text, kind, MOST_HITS if kind else USUAL_HITS) if text else None
    # It does not refresh itself, since a search reads whole tables.
    return await ctx.page("search.html", refresh=0, text=text, kind=kind, found=found)
