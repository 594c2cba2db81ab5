"""Faults to inject on purpose."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from rackweave.domain.values import Input, whole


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
    """Let `after` such calls pass, then spoil the next `times` of them (null: all)."""

    call: Call | None = None
    """None for any call."""
    effect: Effect = Effect.REFUSE
    after: Annotated[int, whole(0, 1_000_000)] = 0
    times: Annotated[int, whole(1, 1_000_000)] | None = 1

    def strikes(self, earlier_calls: int) -> bool:
        past = earlier_calls - self.after
        return past >= 0 and (self.times is None or past < self.times)


def next_effect(
    faults: Sequence[Fault], counts: dict[str, int], call: Call | None
) -> Effect | None:
    """Count a call, and say what is to happen to it."""
    armed = [(fault.call or "any", fault) for fault in faults if fault.call in (None, call)]
    struck = next((fault.effect for key, fault in armed if fault.strikes(counts.get(key, 0))), None)
    for key in {key for key, _ in armed}:
        counts[key] = counts.get(key, 0) + 1
    return struck
