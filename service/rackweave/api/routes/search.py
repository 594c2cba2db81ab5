from typing import Annotated

from fastapi import Query

from rackweave.api import routing
from rackweave.api.call import Caller
from rackweave.control.search import search as search_everything
from rackweave.domain.search import LONGEST_TEXT, MOST_HITS, USUAL_HITS, SearchKind, SearchResults

router = routing.router("search")


@router.get("/search")
async def search(
    call: Caller,
    q: Annotated[
        str,
        Query(
            min_length=1,
            max_length=LONGEST_TEXT,
            description="The text to look for, in any letter case. No character is a wildcard.",
            examples=["gpu1"],
        ),
    ],
    kind: Annotated[SearchKind | None, Query(description="Only of this kind.")] = None,
    limit: Annotated[
        int, Query(ge=1, le=MOST_HITS, description="The most hits of each kind.")
    ] = USUAL_HITS,
) -> SearchResults:
    """Find things by their id or a part of their name, and devices by serial or label too.

    It finds only what the caller may see. Tokens and notification routes are for admins.
    """
    return await call.read(search_everything, q, kind, limit)
