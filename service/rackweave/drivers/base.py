"""The contract between the reconciler and a fabric manager.

A `ref` is the driver's own name for a host or a device. It must be unique within the fabric
and stay the same for as long as that piece of hardware is there.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from pydantic import BaseModel

from rackweave.domain.inventory.inventory import Capabilities, DeviceKind, HostLinks, HostRole
from rackweave.domain.states import Health
from rackweave.drivers.credentials import SecretRef
from rackweave.drivers.errors import ChangeRefused

Config = TypeVar("Config", bound=BaseModel)


@dataclass(frozen=True, kw_only=True)
class ObservedSwitch:
    name: str
    parent: str | None = None
    uplink_gbytes_per_s: float | None = None


@dataclass(frozen=True, kw_only=True)
class ObservedHost:
    ref: str
    name: str
    switch: str | None = None
    max_devices: int | None = None
    p2p: bool = False
    machine: str | None = None
    """The fabric's name for the machine, zone or system that this host is in, whoever made it."""
    foreign: bool = False
    """Whether the fabric shows someone else using this host, which has not been adopted."""
    links: HostLinks | None = None
    """The host's network and other links, if the fabric knows them."""
    role: HostRole | None = None
    """`storage` if the fabric knows that the host is a storage array."""
    agentless: bool = False
    """Whether the host needs no agent, as no change can harm it. Read only at first discovery."""


@dataclass(frozen=True, kw_only=True)
class ObservedDevice:
    ref: str
    name: str
    kind: DeviceKind
    model: str
    serial: str | None = None
    memory_gib: float | None = None
    capacity_gib: float | None = None
    link_generation: int | None = None
    link_lanes: int | None = None
    switch: str | None = None
    health: Health = Health.OK
    attached_to: str | None = None
    """The ref of the host that the device is attached to, whoever attached it."""
    foreign: bool = False
    """Whether the fabric shows the device as someone else's, even if it is not attached."""
    reachable_from: frozenset[str] | None = None
    """The refs of the only hosts that it can be attached to. None means every host."""
    built_in: bool = False
    """Whether the device is part of its `attached_to` host. No `HostChange` ever names it."""
    socket: int | None = None
    """The CPU socket of its host that it is connected to, if the fabric knows."""
    contains_drives: bool = False
    """Whether the device contains drives without being one. It is held and erased like a drive."""
    blank: bool = False
    """Whether the drive is empty, which only a mock can know. Read only at first discovery."""


@dataclass(frozen=True, kw_only=True)
class Skipped:
    """Something that the fabric manager lists, and that the observation leaves out."""

    ref: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Observation:
    switches: Sequence[ObservedSwitch]
    hosts: Sequence[ObservedHost]
    devices: Sequence[ObservedDevice]
    skipped: Sequence[Skipped] = ()
    """What the driver could not use or read. Admins are shown the first hundred."""
    cache: object = field(default=None, compare=False, repr=False)
    """Anything that `observe_again` needs. It is kept in the server's memory, and never stored."""


@dataclass(frozen=True, kw_only=True)
class HostChange:
    """Everything to change on one host, so that the fabric is reprogrammed once."""

    host: str
    attach: tuple[str, ...] = ()
    detach: tuple[str, ...] = ()
    p2p: bool = False
    release: bool = False
    """Whether to release the host, which deletes the machine that was set up for it."""
    power_cycle: bool = False
    """Switch the host off while devices move. Leave it on afterwards, even if none moved.

    Asked only of a driver that declares `power`.
    """


class DriverContext(Protocol):
    """The services that Rackweave gives a driver."""

    @property
    def fabric_name(self) -> str: ...

    @property
    def adopted(self) -> Mapping[str, str | None]:
        """Map each adopted host's ref to its `machine`. Treat these machines as Rackweave's."""

    def secret(self, reference: SecretRef) -> str:
        """Resolve a secret reference from the config. Raises `DriverError` if it has no value."""

    def pause(self, seconds: float = 0) -> None:
        """Wait, then raise `Interrupted` if this worker has lost its fabric lease.

        Call it before each call that changes the fabric, and use it in place of `time.sleep`.
        It raises `FabricTimeout` when one step has taken longer than a whole compose may.
        """

    def recall(self) -> dict[str, Any]:
        """Return the state that `remember` last stored, on any server. It is empty at first."""

    def remember(self, state: dict[str, Any]) -> None:
        """Store this fabric's JSON state durably. Not for secrets. May raise `Interrupted`."""


class FabricDriver(ABC, Generic[Config]):
    """Drives one fabric manager. One thread uses an instance for one reconciler pass."""

    config_model: ClassVar[type[BaseModel]]
    """Validates a fabric's `config`, which is stored as given and shown to admins.

    So a credential in it must be a `SecretRef`.
    """
    observe_seconds: ClassVar[int] = 20
    """How often to observe an idle fabric for drift, unless the admin sets it. 0 means never."""

    def __init__(self, config: Config, context: DriverContext) -> None:
        self.config = config
        self.context = context

    @abstractmethod
    def capabilities(self) -> Capabilities:
        """Report what the fabric can do. Called after each successful `observe`."""

    @abstractmethod
    def observe(self) -> Observation:
        """Report the whole fabric as it is now, and change nothing.

        Raise a `DriverError` rather than report a part: what is left out counts as missing.
        """

    def observe_again(self, last: Observation, *, whole: bool) -> Observation:
        """Called in place of `observe` if the last observation had a `cache`.

        `last` may come from an earlier instance. With `whole`, check everything with the fabric.
        Without it, nobody but this driver is known to have changed the fabric since `last`, and
        the driver may repeat whatever its own calls did not touch. `apply` and `erase` must then
        reread what they are about to touch, and raise `FabricBusy` if it is not as reported.
        """
        return self.observe()

    @abstractmethod
    def apply(self, change: HostChange) -> None:
        """Make the change, and return when the fabric shows it.

        Safe to repeat: skip what is already so, and first clear up what an interrupted call
        left behind. A change with nothing in it asks for just that clean-up.

        Touch no device that the change does not name, and nothing that is someone else's.
        Releasing a host that is gone, or is not ours, succeeds and does nothing to it.

        After an error the change may be partly made; the reconciler observes before going on.
        """

    def erase(self, device: str) -> None:
        """Erase a detached drive, and return when that is done. Safe to repeat.

        Nothing else happens on the fabric meanwhile, so raise `StillWorking` rather than wait long.
        The drive is held after `ChangeRefused`, after three other errors, or after 24 hours.
        """
        raise ChangeRefused("this driver cannot erase drives")

    def unsaved_state(self) -> dict[str, Any] | None:
        """State that may be stored with the reconciler's next commit instead of one of its own.

        Return None if nothing has changed since the last call. The reconciler calls this before
        each of its transactions, and stores the result as `context.remember` would. A crash or a
        lost fabric lease before that commit loses the state, so use `remember` for anything that
        must be stored before real hardware changes.
        """
        return None

    def close(self) -> None:
        """Close connections and sessions. Called at the end of every reconciler pass."""
