"""The use case that looks for a text among everything that the caller may see."""

from rackweave import store
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import READERS, Principal, Role
from rackweave.domain.search import LONGEST_TEXT, SearchKind, SearchResults
from rackweave.store.transaction import Tx

_FOR_ADMINS = {SearchKind.TOKEN, SearchKind.NOTIFICATION_ROUTE}


def search(tx: Tx, who: Principal, text: str, kind: SearchKind | None, limit: int) -> SearchResults:
    """Find up to `limit` things of each kind, or of the one that is given."""
    who.require(*READERS)
    if not 0 < len(text := text.strip()) <= LONGEST_TEXT:
        raise Refusal.of_field("q", f"give a text of 1 to {LONGEST_TEXT} characters to look for")
    found = {
        each: store.search.find(tx, each, text, who.scope, limit + 1)
        for each in ([kind] if kind else SearchKind)
        if who.role is Role.ADMIN or each not in _FOR_ADMINS
    }
    items = [hit for hits in found.values() for hit in hits[:limit]]
    return SearchResults(
        items=sorted(items, key=lambda hit: not hit.exact),
        more=[each for each, hits in found.items() if hits[limit:]],
    )
