"""Base classes and constrained scalars shared by every request and reply."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from rackweave.domain.common.ids import is_id

LONGEST_LINE = 255
_NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"


class Input(BaseModel):
    """The base of request models. An unknown field is refused: it is usually a typing mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class View(BaseModel):
    """The base of reply models. Unknown fields are ignored, so that older clients keep working.

    Some are also stored, as in a benchmark's result, so a field added later needs a default.
    """

    model_config = ConfigDict(frozen=True, from_attributes=True, allow_inf_nan=False)


def whole(low: int, high: int) -> Any:
    """Bounds for an integer field. It is strict, so that `true` does not count as 1."""
    return Field(ge=low, le=high, strict=True)


def _check_name(name: str) -> str:
    if not re.fullmatch(_NAME, name):
        raise ValueError(
            f"{name!a}: use letters, digits, '.', '_' and '-', a letter or digit first"
        )
    if is_id(name):
        raise ValueError("a name must not have the form of an id")
    return name


def _check_line(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f]", text):
        raise ValueError("must be one line, with no control characters")
    if not text.strip():
        raise ValueError("must not be blank")
    return text.strip()


Name = Annotated[
    str,
    Field(min_length=1, max_length=63, json_schema_extra={"pattern": _NAME}),
    AfterValidator(_check_name),
]
Line = Annotated[str, Field(min_length=1, max_length=LONGEST_LINE), AfterValidator(_check_line)]
Reference = Line
"""The name or the id of something that exists."""
Flag = Annotated[bool, Field(strict=True)]
Size = Annotated[float, Field(gt=0, le=1e9, strict=True)]
SLOWEST_RATE = 1e-3
Rate = Annotated[float, Field(ge=SLOWEST_RATE, le=1e9, strict=True)]
"""An amount per second. It is used as a divisor, so it cannot be near zero."""

Owner = Annotated[
    str | None, Field(description="The person whose it is. Null if it is the whole project's.")
]
