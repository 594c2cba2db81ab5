"""The faults that a user can inject into a simulated director."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from rackweave.domain.common.values import Input, whole


class Call(StrEnum):
    SURVEY = "survey"
    CREATE_GROUP = "create_group"
    DELETE_GROUP = "delete_group"
    EDIT_POOL = "edit_pool"
    ADD_TO_GROUP = "add_to_group"
    REMOVE_FROM_GROUP = "remove_from_group"
    FINISH_POOL_EDIT = "finish_pool_edit"
    CANCEL_POOL_EDIT = "cancel_pool_edit"
    CREATE_MACHINE = "create_machine"
    DELETE_MACHINE = "delete_machine"
    EDIT_FABRIC = "edit_fabric"
    CONNECT = "connect"
    DISCONNECT = "disconnect"
    REPROGRAM = "reprogram"
    CANCEL_FABRIC_EDIT = "cancel_fabric_edit"
    SET_P2P = "set_p2p"
    SET_POWER = "set_power"
    ERASE = "erase"


class Effect(StrEnum):
    REFUSE = "refuse"
    UNAVAILABLE = "unavailable"
    LOSE_REPLY = "lose_reply"
    RESTART = "restart"


class Fault(Input):
    """Let `after` matching calls succeed, then apply `effect` to the next `times` (null: all)."""

    call: Call | None = None
    """The call that the fault applies to. None means every call."""
    effect: Effect = Effect.REFUSE
    after: Annotated[int, whole(0, 1_000_000)] = 0
    times: Annotated[int, whole(1, 1_000_000)] | None = 1

    def applies(self, earlier_calls: int) -> bool:
        past = earlier_calls - self.after
        return past >= 0 and (self.times is None or past < self.times)


def next_effect(
    faults: Sequence[Fault], counts: dict[str, int], call: Call | None
) -> Effect | None:
    """Count a call, and return the effect of the first fault that applies to it."""
    matching = [(fault.call or "any", fault) for fault in faults if fault.call in (None, call)]
    effect = next(
        (fault.effect for key, fault in matching if fault.applies(counts.get(key, 0))), None
    )
    for key in {key for key, _ in matching}:
        counts[key] = counts.get(key, 0) + 1
    return effect
