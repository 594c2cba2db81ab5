"""When the site was last backed up. A backup holds secrets, so no page gives one out."""

from datetime import UTC, datetime

from starlette.responses import Response

from rackweave.console.page_context import PageContext
from rackweave.console.section import Section
from rackweave.control.operations import backup_attempts
from rackweave.domain.common.pages import Order, PageRequest

section = Section()


@section.get("/backups")
async def listing(ctx: PageContext) -> Response:
    everything = PageRequest(1000, order=Order.NEWEST)  # Far fewer are kept.
    found = await ctx.read(backup_attempts.page, everything)
    return await ctx.page("backups.html", 60, attempts=found.items, now=datetime.now(UTC))
