"""The states of every resource, and their legal transitions. State names are part of the API."""

from enum import StrEnum
from typing import TypeVar


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"
    MISSING = "missing"


BROKEN = frozenset({Health.FAILED, Health.MISSING})


class WaitsFor(StrEnum):
    """What keeps a queued request waiting."""

    CAPACITY = "capacity"
    QUOTA = "quota"
    PERSON_QUOTA = "person_quota"
    ADMIN = "admin"
    """It needs a change to the site, its quota or its owner's access, and blocks no other."""


class BookingKind(StrEnum):
    """Why hosts and devices are set aside."""

    FIRM = "firm"
    """Exactly these resources are booked for one request, from a known time."""
    OPEN = "open"
    """One request, whose start is unknown, may need any of these resources from some time on."""
    UNBOOKED = "unbooked"
    """Requests that are too far down the queue to be booked could use these resources."""
    FIRST_PICK = "first_pick"
    """These resources were busy. If they are freed early, queued requests get them first."""
    RESERVED = "reserved"
    """Exactly these resources are booked for a reservation."""
    MAINTENANCE = "maintenance"
    """A maintenance window covers these resources. Such a booking is worked out, not stored."""

    @property
    def is_fixed(self) -> bool:
        """Whether it has fixed times, and holds against every priority, unlike the queue's."""
        return self in (self.RESERVED, self.MAINTENANCE)


class DeviceState(StrEnum):
    FREE = "free"
    CLAIMED = "claimed"
    ATTACHED = "attached"
    CLEANING = "cleaning"
    HELD = "held"
    KEPT = "kept"
    FOREIGN = "foreign"
    UNAVAILABLE = "unavailable"


class Contents(StrEnum):
    """What Rackweave knows to be on a drive."""

    BLANK = "blank"
    USED = "used"
    UNKNOWN = "unknown"


class HostState(StrEnum):
    FREE = "free"
    COMPOSED = "composed"
    FOREIGN = "foreign"
    UNAVAILABLE = "unavailable"


class CompositionState(StrEnum):
    QUEUED = "queued"
    COMPOSING = "composing"
    READY = "ready"
    DEGRADED = "degraded"
    RELEASING = "releasing"
    RELEASED = "released"
    FAILED = "failed"
    RESERVED = "reserved"

    @property
    def settled(self) -> bool:
        """Whether to stop waiting for it. A reservation's start may be months away."""
        return self in (self.RESERVED, self.READY, self.DEGRADED, self.RELEASED, self.FAILED)

    @property
    def awaits_start(self) -> bool:
        return self in (self.QUEUED, self.RESERVED)


class NodePhase(StrEnum):
    """How far the reconciler has got with one node. This is not shown in the API."""

    CHANGING = "changing"
    """The host quiesces the departing devices, and then the driver changes the fabric."""
    VERIFYING = "verifying"
    """The fabric shows the change, and the host checks its devices."""
    MOUNTING = "mounting"
    """A new composition waits for the volumes that its request named."""
    CLEANING = "cleaning"
    """The devices that left are erased and freed. At a release, the host also cleans up."""
    SETTLED = "settled"
    """There is nothing to do."""


class BenchmarkState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def settled(self) -> bool:
        return self not in (self.QUEUED, self.RUNNING)


JobState = BenchmarkState
"""The states of any job. The API names them after benchmarks."""


class VolumeState(StrEnum):
    CREATING = "creating"
    READY = "ready"
    GROWING = "growing"
    SEALING = "sealing"
    DEGRADED = "degraded"
    UNAVAILABLE = "unavailable"
    FAILED = "failed"
    DELETING = "deleting"
    DELETED = "deleted"

    @property
    def settled(self) -> bool:
        return self not in (self.CREATING, self.GROWING, self.SEALING, self.DELETING)


class AttachmentState(StrEnum):
    ATTACHING = "attaching"
    FILLING = "filling"
    ATTACHED = "attached"
    FAILED = "failed"
    DETACHING = "detaching"
    FENCING = "fencing"
    DETACHED = "detached"

    @property
    def settled(self) -> bool:
        return self in (self.ATTACHED, self.FAILED, self.DETACHED)

    @property
    def leaving(self) -> bool:
        return self in (self.DETACHING, self.FENCING, self.DETACHED)


class SweepState(StrEnum):
    RUNNING = "running"
    RELEASING = "releasing"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def settled(self) -> bool:
        return self not in (self.RUNNING, self.RELEASING)


class UserJobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    STOPPING = "stopping"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def settled(self) -> bool:
        return self not in (self.QUEUED, self.RUNNING, self.STOPPING)


class PointState(StrEnum):
    PENDING = "pending"
    COMPOSING = "composing"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    DOES_NOT_FIT = "does_not_fit"
    FAILED = "failed"
    SKIPPED = "skipped"
    CANCELLED = "cancelled"

    @property
    def settled(self) -> bool:
        return self not in (self.PENDING, self.COMPOSING, self.RUNNING)


_C, _N, _B, _S, _P = CompositionState, NodePhase, BenchmarkState, SweepState, PointState
_U = UserJobState
_UNMEASURED = {_P.FAILED, _P.SKIPPED, _P.CANCELLED}
_MOVES: dict[type[StrEnum], dict[StrEnum, set[StrEnum]]] = {
    CompositionState: {
        _C.QUEUED: {_C.COMPOSING, _C.RELEASING},
        _C.RESERVED: {_C.COMPOSING, _C.RELEASING},
        # A resize may arrive while the last change is still under way.
        _C.COMPOSING: {_C.COMPOSING, _C.READY, _C.DEGRADED, _C.RELEASING},
        _C.READY: {_C.COMPOSING, _C.DEGRADED, _C.RELEASING},
        _C.DEGRADED: {_C.COMPOSING, _C.READY, _C.DEGRADED, _C.RELEASING},
        # End only through `releasing`, so that an ended composition never holds anything.
        _C.RELEASING: {_C.RELEASED, _C.FAILED},
        _C.FAILED: {_C.RELEASED},
        _C.RELEASED: set(),
    },
    # Any phase can go back to `changing`, for a new request or to try again.
    NodePhase: {
        _N.CHANGING: {_N.CHANGING, _N.VERIFYING, _N.CLEANING},  # A release verifies nothing.
        _N.VERIFYING: {_N.CHANGING, _N.MOUNTING, _N.CLEANING},
        _N.MOUNTING: {_N.CHANGING, _N.CLEANING},
        _N.CLEANING: {_N.CHANGING, _N.SETTLED},
        # A host may be asked to verify again. After a shrink, each node frees its old devices.
        _N.SETTLED: {_N.CHANGING, _N.VERIFYING, _N.CLEANING},
    },
    BenchmarkState: {
        _B.QUEUED: {_B.RUNNING, _B.FAILED, _B.CANCELLED},
        _B.RUNNING: {_B.SUCCEEDED, _B.FAILED, _B.CANCELLED},
        _B.SUCCEEDED: set(),
        _B.FAILED: {_B.SUCCEEDED},  # An agent that was counted as lost delivers its result.
        _B.CANCELLED: set(),
    },
    SweepState: {
        # End only through `releasing`, so that an ended sweep never holds anything.
        _S.RUNNING: {_S.RELEASING},
        _S.RELEASING: {_S.SUCCEEDED, _S.FAILED, _S.CANCELLED},
        **{state: set() for state in _S if state.settled},
    },
    UserJobState: {
        # Back to `queued` is a restart. End only through `stopping`, which releases its nodes.
        _U.QUEUED: {_U.QUEUED, _U.RUNNING, _U.STOPPING},
        _U.RUNNING: {_U.QUEUED, _U.STOPPING},
        _U.STOPPING: {_U.SUCCEEDED, _U.FAILED, _U.CANCELLED},
        **{state: set() for state in _U if state.settled},
    },
    PointState: {
        # Back to `pending` is a second try.
        _P.PENDING: {_P.PENDING, _P.COMPOSING, _P.RUNNING, *_UNMEASURED},
        _P.COMPOSING: {_P.PENDING, _P.RUNNING, *_UNMEASURED},
        _P.RUNNING: {_P.PENDING, _P.SUCCEEDED, _P.DOES_NOT_FIT, _P.FAILED, _P.CANCELLED},
        **{state: set() for state in _P if state.settled},
    },
}

State = TypeVar(
    "State", CompositionState, NodePhase, BenchmarkState, SweepState, UserJobState, PointState
)


def can_move(current: str, to: State) -> bool:
    states = type(to)
    return to in _MOVES[states][states(current)]


def move(current: str, to: State) -> State:
    """Check a state transition and return `to`. An illegal one is a bug: see `can_move`."""
    if not can_move(current, to):
        raise RuntimeError(f"illegal move from {current} to {to}")
    return to
