from typing import Annotated

from fastapi import Query

from rackweave.api import routing
from rackweave.api.call import PostCaller, errors
from rackweave.control.apply import differences
from rackweave.domain.apply.differences import RackDifference
from rackweave.domain.apply.racks import RackSpec
from rackweave.domain.errors import Code

router = routing.router("racks")


@router.post(
    "/differences",
    openapi_extra=errors(
        Code.NOT_FOUND,
        Code.AMBIGUOUS_NAME,
        Code.INSUFFICIENT_CAPACITY,
        Code.QUOTA_EXCEEDED,
        Code.NAME_TAKEN,
        Code.WRONG_STATE,
        Code.IN_USE,
    ),
)
async def plan_rack(
    rack: RackSpec,
    call: PostCaller,
    prune: Annotated[
        bool, Query(description="Release the project's compositions that are not listed.")
    ] = False,
    force: Annotated[
        bool, Query(description="Let steps cancel running benchmarks rather than be refused.")
    ] = False,
) -> RackDifference:
    """The calls, in order, that would make a project as a rack file says. Changes nothing.

    If any of them would be refused, so is this, with `errors` naming the place in the file.
    For admins and members.
    """
    empty = await call.read(differences.if_empty, rack, prune)
    return empty or await call.write(differences.compute, rack, prune, force)
