"""One search for everything that has a name."""

from enum import StrEnum

from pydantic import Field

from rackweave.domain.common.values import View

LONGEST_TEXT = 255
USUAL_HITS = 10
MOST_HITS = 200
"""The most hits of each kind that one search can ask for."""


class SearchKind(StrEnum):
    DEVICE = "device"
    HOST = "host"
    SWITCH = "switch"
    FABRIC = "fabric"
    COMPOSITION = "composition"
    JOB = "job"
    SWEEP = "sweep"
    VOLUME = "volume"
    PROFILE = "profile"
    PROJECT = "project"
    USER = "user"
    TOKEN = "token"
    NOTIFICATION_ROUTE = "notification_route"


class SearchHit(View):
    """One thing that a search found. A field that its kind does not have is null."""

    kind: SearchKind
    id: str
    name: str
    exact: bool = Field(description="The text is its whole name, id or serial, or a whole label.")
    state: str | None = None
    fabric: str | None = None
    fabric_id: str | None = None
    project: str | None = None
    matched: str | None = Field(
        default=None, description="The serial or label that has the text, as in `rack=B4`."
    )


class SearchResults(View):
    """What a search found. Exact hits come first, and within a kind ended work comes last."""

    items: list[SearchHit]
    more: list[SearchKind] = Field(description="The kinds that have more hits than `limit`.")
