"""Records of prices, and of the GPUs that a node holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.usage.readings import HostReadings
from rackweave.store.records.base import Record

_THE_BEGINNING = datetime.min.replace(tzinfo=UTC)


@dataclass(kw_only=True, eq=False)
class PriceRecord(Record):
    """A price. It is never edited: a new one takes over from it."""

    id: str
    kind: DeviceKind
    model: str | None
    """None for every model that has no price of its own."""
    per_hour: str
    currency: str
    starts_at: datetime | None
    """None if it covers the whole past."""
    created_by: str
    created_at: datetime

    @property
    def name(self) -> str:
        return f"{self.kind}:{self.model}" if self.model else str(self.kind)

    @property
    def start(self) -> datetime:
        return self.starts_at or _THE_BEGINNING

    def is_for(self, kind: str, model: str | None) -> bool:
        """Whether it names exactly this model or, if `model` is None, the whole kind."""
        return self.kind == kind and (self.model or "").casefold() == (model or "").casefold()


@dataclass(frozen=True)
class NodeGpus:
    """A node's GPUs, and what is known of their host."""

    identities: Sequence[Sequence[str] | None]
    """The `DeviceRecord.identities` of each GPU."""
    simulated: bool
    agent_expires_at: datetime | None
    readings: HostReadings | None
