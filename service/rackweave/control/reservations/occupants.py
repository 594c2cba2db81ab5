"""The compositions that hold or have reserved part of a fabric, each with its period."""

from typing import NamedTuple

from rackweave import store
from rackweave.control.reservations import moving
from rackweave.domain.common.ids import made_at
from rackweave.domain.states import CompositionState
from rackweave.placement.queue.booking import UNKNOWN
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.transaction import Tx


class Occupant(NamedTuple):
    composition: CompositionSummary
    booking: BookingRecord
    """One node of a running composition, or all that a reservation has booked on the fabric."""


def of_fabric(tx: Tx, fabric_id: str) -> list[Occupant]:
    found = []
    for each in store.compositions.on_fabric(tx, fabric_id):
        is_ending = each.state is CompositionState.RELEASING
        end = tx.now if is_ending else each.expires_at
        for node in (node for node in each.nodes if node.fabric_id == fabric_id):
            period = made_at(node.id).timestamp(), end.timestamp() if end else UNKNOWN
            (hold,) = moving.holds(*period, 0, [node.host, *node.devices])
            found.append(Occupant(each, hold))
    booked = {b.composition_id: b for b in store.reservations.bookings_on(tx, [fabric_id], UNKNOWN)}
    reserved = store.reservations.on_fabric(tx, fabric_id)
    return found + [Occupant(each, booked[each.id]) for each in reserved if each.id in booked]
