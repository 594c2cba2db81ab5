"""A rack file for `rackweave apply`: a site's set-up, and one project's compositions."""

from typing import Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from rackweave.domain.apply.sites import Duration, SiteSpec, require_distinct
from rackweave.domain.common import durations
from rackweave.domain.common.values import Reference
from rackweave.domain.compositions.compositions import CompositionSpec
from rackweave.domain.errors import FieldProblem

MOST_COMPOSITIONS = 200

_TIMES = ("lease", "idle")


class RackComposition(CompositionSpec):
    """A composition that should exist. Give its whole shape; omitted settings are unchanged."""

    project: SkipJsonSchema[Reference | None] = None
    lease: Duration | None = Field(
        default=None, description="`lease_seconds` as people write it: `8h`, `2d12h` or `none`."
    )
    idle: Duration | None = Field(default=None, description="`idle_seconds`, in the same way.")

    @model_validator(mode="after")
    def _check_conflicting_fields(self) -> Self:
        if self.project is not None:
            raise FieldProblem("a file is for one project; name it at the top", "project")
        for time in _TIMES:
            if getattr(self, time) and getattr(self, f"{time}_seconds"):
                raise FieldProblem(f"cannot be combined with {time}_seconds", time)
        return self

    @property
    def times(self) -> dict[str, int]:
        """`lease_seconds` and `idle_seconds`, if the file gives them. 0 means no limit."""
        found = self.model_dump(include={f"{time}_seconds" for time in _TIMES}, exclude_none=True)
        texts = self.model_dump(include=set(_TIMES), exclude_none=True)
        return found | {f"{time}_seconds": durations.parse(text) for time, text in texts.items()}

    def request(self, project: str) -> CompositionSpec:
        given = self.model_dump(exclude=set(_TIMES), exclude_unset=True, exclude_none=True)
        times = {name: seconds for name, seconds in self.times.items() if seconds}
        return CompositionSpec.model_validate(given | times | {"project": project})


class RackSpec(SiteSpec):
    """What should exist: a file for `rackweave apply`."""

    project: Reference | None = Field(
        default=None, description="Default: the token's project, or `default` for an admin."
    )
    compositions: list[RackComposition] = Field(default_factory=list, max_length=MOST_COMPOSITIONS)

    @model_validator(mode="after")
    def _check_lists(self) -> Self:
        if not self.model_fields_set - {"project"}:
            raise FieldProblem("required, unless the file has another section", "compositions")
        require_distinct("compositions", ((entry.name,) for entry in self.compositions))
        return self
