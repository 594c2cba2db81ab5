"""Where the records and a fabric disagree."""

from enum import StrEnum

from pydantic import Field

from rackweave.domain.pages import Page
from rackweave.domain.values import View


class DifferenceKind(StrEnum):
    NOT_OBSERVED = "not_observed"
    CHANGE_PENDING = "change_pending"
    DEGRADED = "degraded"
    EXPIRING = "expiring"
    QUEUED = "queued"
    FOREIGN = "foreign"
    UNKNOWN_MACHINE = "unknown_machine"
    STORAGE_PENDING = "storage_pending"
    UNKNOWN_STORAGE = "unknown_storage"
    MISSING_STORAGE = "missing_storage"


class FabricDifference(View):
    """One way in which a fabric is not as the records have it, or as they want it."""

    kind: DifferenceKind
    subject: str = Field(description="The name of a composition, host, volume or fabric.")
    subject_id: str
    message: str = Field(description="What differs, in words that follow the subject's name.")
    on_resume: str = Field(description="What is done about it while the fabric is not paused.")
    disruptive: bool = Field(
        description="That could harm work which the records do not know of. After a restore, "
        "it keeps the fabric from being resumed without `force`."
    )


class FabricDifferencePage(Page[FabricDifference]):
    """A page of differences."""
