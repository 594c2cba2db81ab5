"""Joining the queue, and moving it along."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from rackweave.control import admission, composition_records, events, planning
from rackweave.control.schedule import Schedule, Standing
from rackweave.control.signals import QUEUE
from rackweave.control.stock import Stock
from rackweave.domain.access import Principal
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.shapes import Wish
from rackweave.placement import Placement
from rackweave.placement.backfill import Turn
from rackweave.placement.booking import UNKNOWN
from rackweave.store import compositions, tables
from rackweave.store.transaction import Row, Tx

_MOST_OF_A_PROJECT = 500
_MOST_IN_ALL = 2000


def join(tx: Tx, who: Principal, project: Row, asked: Wish, insert: Callable[..., Row]) -> Row:
    """With admission locked. `insert` makes the composition, from its shape and further columns."""
    wish = planning.resolve(tx, asked)
    demand = admission.demand_of(tx, project, wish)
    _require_room(project, compositions.queued(tx))
    composition = insert(
        wish.shape,
        wish=wish.model_dump(mode="json"),
        demand=[[kind, model, count] for (kind, model), count in demand.items()],
    )
    ahead = compositions.queued(tx, down_to=composition.priority)
    standing = Schedule(tx, Stock(tx)).add_all(ahead)[[r.id for r in ahead].index(composition.id)]
    _note(tx, composition, standing)
    events.record(tx, who, "composition.queued", composition, standing.reason)
    tx.announce(QUEUE)
    return composition


def _require_room(project: Row, waiting: Sequence[Row]) -> None:
    if sum(row.project_id == project.id for row in waiting) >= _MOST_OF_A_PROJECT:
        message = f"project {project.name} already has {_MOST_OF_A_PROJECT} requests waiting"
        raise Refusal.of_field("queue", message, Code.IN_USE)
    if len(waiting) >= _MOST_IN_ALL:
        raise Refusal.of_field("queue", f"{_MOST_IN_ALL:,} requests are waiting", Code.IN_USE)


def advance(tx: Tx) -> bool:
    """Start the first request whose turn has come. False if all must wait; each then says why."""
    tx.lock_admission()
    stock = Stock(tx)
    schedule = Schedule(tx, stock)
    for composition in compositions.queued(tx):
        standing = schedule.add(composition)
        if standing.turn.placement is not None:
            try:
                _start(tx, composition, stock, standing.turn.placement)
            except Refusal as refusal:  # The fabric changed before it was locked.
                standing = Standing(Turn(UNKNOWN), refusal.detail)
            else:
                return True
        _note(tx, composition, standing)
    return False


def _start(tx: Tx, composition: Row, stock: Stock, placement: Placement) -> None:
    others = stock.holders.keys() - placement.device_ids - placement.host_ids
    choice = planning.choose(tx, Wish.model_validate(composition.wish), lock=True, withheld=others)
    composition_records.start(tx, composition, choice)
    composition_records.record_request(tx, None, "composition.admitted", composition)


def _note(tx: Tx, composition: Row, standing: Standing) -> None:
    start = standing.turn.start
    expected = None if start == UNKNOWN else datetime.fromtimestamp(start, UTC)
    if standing.turn.could_start and composition.could_start_at is None:
        tx.update(tables.compositions, composition.id, could_start_at=tx.now)
    if (composition.reason, composition.expected_start) != (standing.reason, expected):
        tx.update(
            tables.compositions, composition.id, reason=standing.reason, expected_start=expected
        )
