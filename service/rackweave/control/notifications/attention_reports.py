"""Telling the admins what is new in `attention`.

That list is worked out from the site's state, and has no events. So it is compared from time to
time with a record of what has been reported, and all that is new goes into one message.
"""

from datetime import timedelta

from rackweave import store
from rackweave.control.notifications import messages
from rackweave.control.operations import attention
from rackweave.domain.operations.attention import Concern
from rackweave.store.queries.notifications.reported_concerns import Key
from rackweave.store.transaction import Tx


def is_due(tx: Tx, quiet: timedelta) -> bool:
    """Whether `report` has anything to do. This only reads, and so delays no request."""
    if not store.notification_routes.any_reach_admins(tx):
        return False
    reported, current = store.reported_concerns.everything(tx), _current(tx)
    return not current.keys() <= reported.keys() or any(
        each.reported_at < tx.now - quiet if each.was_resolved else key not in current
        for key, each in reported.items()
    )


def report(tx: Tx, quiet: timedelta) -> None:
    """Report each new concern. One that comes back waits until `quiet` after its last report."""
    store.reported_concerns.forget_resolved(tx, tx.now - quiet)
    # In this order, so that what another server has just reported is not taken for resolved.
    reported, current = store.reported_concerns.everything(tx), _current(tx)
    store.reported_concerns.mark_resolved(tx, sorted(reported.keys() - current.keys()))
    if new := [key for key in current if key not in reported]:
        store.reported_concerns.add(tx, new)
        messages.attention(tx, [current[key] for key in new])


def _current(tx: Tx) -> dict[Key, Concern]:
    return {Key(each.kind, each.subject_id): each for each in attention.everything(tx)}
