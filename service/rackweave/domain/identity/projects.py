"""Projects, their quotas and their usage."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from rackweave.domain.common.durations import Seconds, SecondsOrZero
from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Input, Line, Name, Owner, View, whole
from rackweave.domain.errors import FieldProblem
from rackweave.domain.inventory.inventory import DeviceKind

LOWEST_PRIORITY = -1000
Priority = Annotated[int, whole(LOWEST_PRIORITY, 1000)]
VolumeQuota = Annotated[float, Field(ge=0, le=1e9, strict=True)]


class Quota(Input):
    """The most devices of a kind, or of one model, that a project or a person may hold at once."""

    kind: DeviceKind
    model: Line | None = Field(default=None, description="Default: all models together.")
    count: Annotated[int, whole(0, 1_000_000)]

    def covers(self, kind: str, model: str) -> bool:
        return kind == self.kind and (self.model or model).casefold() == model.casefold()

    @property
    def subject(self) -> str:
        return f"{self.kind} of model {self.model}" if self.model else str(self.kind)


def _check_quotas(quotas: list[Quota]) -> list[Quota]:
    subjects = [quota.subject.casefold() for quota in quotas]
    for index, quota in enumerate(quotas):
        if subjects[index] in subjects[:index]:
            raise FieldProblem(f"a second quota for {quota.subject}", index)
    return quotas


Quotas = Annotated[
    list[Quota],
    Field(max_length=64, description="All of them hold at once. What has none is unlimited."),
    AfterValidator(_check_quotas),
]
_LONGEST = "How far ahead its compositions' leases may end; also their default."
_IDLE = "Its compositions are released once idle for so long, as when all their GPUs are at 0%."
_PERSON = "The most that one person may hold in it."
_HIGHEST = "The highest `priority` that its members may ask for."
_GRACE = "How long its drives are kept after a lease or an idle time runs out; 0 erases at once."
DRIVE_GRACE_SECONDS = 72 * 3600


class ProjectSpec(Input):
    """A project to create."""

    name: Name
    quotas: Quotas = Field(default_factory=list)
    person_quotas: Quotas = Field(default_factory=list, description=_PERSON)
    longest_lease_seconds: Seconds | None = Field(default=None, description=_LONGEST)
    idle_limit_seconds: Seconds | None = Field(default=None, description=_IDLE)
    highest_priority: Priority = Field(default=0, description=_HIGHEST)
    volume_quota_gib: VolumeQuota | None = None
    drive_grace_seconds: SecondsOrZero = Field(default=DRIVE_GRACE_SECONDS, description=_GRACE)


class ProjectUpdate(Input):
    """New project limits. Lowering a quota reclaims nothing. Omitted fields are unchanged."""

    quotas: Quotas | None = Field(default=None, description="The whole new list.")
    person_quotas: Quotas | None = Field(default=None, description=f"{_PERSON} The whole new list.")
    longest_lease_seconds: SecondsOrZero | None = Field(
        default=None, description=f"{_LONGEST} 0 for no limit."
    )
    idle_limit_seconds: SecondsOrZero | None = Field(
        default=None, description=f"{_IDLE} It applies to those that exist, too. 0 for no limit."
    )
    highest_priority: Priority | None = Field(default=None, description=_HIGHEST)
    volume_quota_gib: VolumeQuota | None = Field(default=None, description="Null lifts it.")
    drive_grace_seconds: SecondsOrZero | None = Field(default=None, description=_GRACE)


class QuotaUse(View):
    """A quota, and how much of it is taken."""

    kind: DeviceKind
    model: str | None
    count: int
    used: int


class Project(View):
    """A group of people who share quotas, and see each other's work."""

    id: str
    name: str
    quotas: list[QuotaUse] = Field(default_factory=list)
    person_quotas: list[QuotaUse] = Field(
        default_factory=list, description=f"{_PERSON} `used` is what the caller holds."
    )
    longest_lease_seconds: int | None = None
    idle_limit_seconds: int | None = Field(default=None, description=_IDLE)
    highest_priority: int = 0
    volume_quota_gib: float | None = Field(default=None, description="For its volumes together.")
    volume_gib: float = Field(default=0, description="Their usable size.")
    drive_grace_seconds: int = Field(default=DRIVE_GRACE_SECONDS, description=_GRACE)
    created_at: datetime


class Usage(View):
    """How long a project, or a person in it, held devices of one model: from claim until free."""

    project: str
    kind: DeviceKind
    model: str
    device_hours: float
    owner: Owner = None


class ProjectPage(Page[Project]):
    """A page of projects."""


class UsagePage(Page[Usage]):
    """A page of usage."""
