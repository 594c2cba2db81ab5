"""The use case that reads the queue in its own order."""

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.compositions.views import composition_views
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.compositions.compositions import CompositionPage
from rackweave.domain.identity.access import READERS, Principal
from rackweave.store.queries import paging
from rackweave.store.transaction import Tx


def page(
    tx: Tx,
    who: Principal,
    request: PageRequest,
    owner: str | None = None,
    project: str | None = None,
) -> CompositionPage:
    who.require(*READERS)
    waiting = [each for each in store.queue.waiting(tx) if who.sees(each.project_id)]
    if name := lookup.owner(tx, who, owner):
        waiting = [each for each in waiting if each.owner == name]
    if project:
        key = lookup.project(tx, who, project, "project").id
        waiting = [each for each in waiting if each.project_id == key]
    found, cursor = paging.part(waiting, request)
    items = composition_views(tx, store.compositions.with_nodes(tx, *found))
    return CompositionPage(items=items, next_cursor=cursor)
