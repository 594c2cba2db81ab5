"""Limiting a page by its size in bytes, for lists whose items can be large."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from typing import Any, Concatenate, ParamSpec, TypeVar

from pydantic_core import to_json

from rackweave.domain.common.pages import Page, PageRequest
from rackweave.domain.identity.access import Principal
from rackweave.store.transaction import Tx

P = ParamSpec("P")
AnyPage = TypeVar("AnyPage", bound=Page[Any])
Listing = Callable[Concatenate[Tx, Principal, PageRequest, P], AnyPage]

FULL_PAGE_BYTES = 4 * 2**20


def bounded(listing: Listing[P, AnyPage], first_part: int = 100) -> Listing[P, AnyPage]:
    """Make a use case end its page with the item that takes it past `FULL_PAGE_BYTES`.

    The page is read in parts, so that little more than a full page is loaded. The size of the
    items so far decides how many the next part asks for.
    """

    def read(
        tx: Tx, who: Principal, request: PageRequest, /, *args: P.args, **kwargs: P.kwargs
    ) -> AnyPage:
        items: list[Any] = []
        cursor, count, bytes_left = request.cursor, first_part, FULL_PAGE_BYTES
        while True:
            part = replace(request, cursor=cursor, limit=min(count, request.limit - len(items)))
            page = listing(tx, who, part, *args, **kwargs)
            running_sizes = list(accumulate(len(to_json(item)) for item in page.items))
            if (fitting := bisect_left(running_sizes, bytes_left) + 1) < len(page.items):
                # Read the part again, since only the use case can make the cursor for a cut.
                page = listing(tx, who, replace(part, limit=fitting), *args, **kwargs)
            items += page.items
            cursor, bytes_left = page.next_cursor, bytes_left - max(running_sizes, default=0)
            if cursor is None or bytes_left <= 0 or len(items) == request.limit:
                return page.model_copy(update={"items": items})
            expected_to_fit = len(items) * bytes_left // (FULL_PAGE_BYTES - bytes_left) + 1
            count = min(expected_to_fit, 4 * first_part)

    return read
