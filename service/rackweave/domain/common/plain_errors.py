"""Rewords what pydantic says of a field, for a person who filled in a form or typed a flag."""

import re

from rackweave.domain.common import durations
from rackweave.domain.errors import FieldError

_PLAIN_WORDS = {
    r"^\w+ should": "must",
    "less than or equal to": "at most",
    "greater than or equal to": "at least",
    "be greater than": "be more than",
    "^Unable to parse input string as an integer.*": "is too large",
    "a finite number": "a number, such as 1.5",
    "a valid boolean.*": "yes or no",
    "a valid integer.*": "a whole number",
    "a valid number.*": "a number, such as 1.5",
    "a valid dictionary": "an object with named fields",
    " after validation": "",
}
_BOUND = re.compile(r"(?<=^must be )(at most|at least|more than|less than) (-?[\d.]+)$")
# A person writes `2d` where the API takes seconds. Only a driver's settings are plain numbers.
_DURATION = re.compile(r"(?!config\W).*_seconds")


def in_plain_words(error: FieldError) -> str:
    message = error.message
    for pattern, plain in _PLAIN_WORDS.items():
        message = re.sub(pattern, plain, message)
    write = durations.humanize if _DURATION.fullmatch(error.field) else _number
    return _BOUND.sub(lambda found: f"{found[1]} {write(float(found[2]))}", message)


def _number(value: float) -> str:
    return f"{value:,.10g}" if abs(value) >= 10_000 else f"{value:.10g}"
