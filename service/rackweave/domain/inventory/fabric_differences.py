"""Differences between Rackweave's records and what a fabric reports."""

from enum import StrEnum

from pydantic import Field

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import View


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
    """One way in which a fabric differs from the records, or a change that is waiting for it."""

    kind: DifferenceKind
    subject: str = Field(description="The name of a composition, host, volume or fabric.")
    subject_id: str
    message: str = Field(description="What differs, in words that follow the subject's name.")
    on_resume: str = Field(description="What the server does about it once the fabric is resumed.")
    disruptive: bool = Field(
        description="Whether resuming could harm work that the records do not know of. "
        "If so, a restored fabric is resumed only with `force`."
    )


class FabricDifferencePage(Page[FabricDifference]):
    """A page of differences."""
