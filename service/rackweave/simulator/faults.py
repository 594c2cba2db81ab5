"""The ways in which the simulated director says no, and faults to inject on purpose."""

from enum import StrEnum
from typing import Annotated

from rackweave.domain.values import Input, whole


class DirectorError(Exception):
    """The director did not confirm a call."""


class Refused(DirectorError):
    """The call breaks a rule, and changed nothing."""


class EditOpen(Refused):
    """Another edit is open. The director does not say whose."""


class Unavailable(DirectorError):
    """The call did not reach the director."""


class ReplyLost(DirectorError):
    """The call was carried out, but its reply never came."""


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
    ERASE = "erase"


class Effect(StrEnum):
    REFUSE = "refuse"
    UNAVAILABLE = "unavailable"
    LOSE_REPLY = "lose_reply"


class Fault(Input):
    """Let `after` such calls pass, then spoil the next `times` of them (null: all)."""

    call: Call
    effect: Effect = Effect.REFUSE
    after: Annotated[int, whole(0, 1_000_000)] = 0
    times: Annotated[int, whole(1, 1_000_000)] | None = 1

    def strikes(self, earlier_calls: int) -> bool:
        past = earlier_calls - self.after
        return past >= 0 and (self.times is None or past < self.times)
