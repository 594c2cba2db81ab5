"""The templates, in which all that is inserted is escaped."""

from functools import cache
from typing import Any

import jinja2

from rackweave import __version__
from rackweave.console import wording
from rackweave.domain import durations


def render(template: str, values: dict[str, Any]) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rackweave.console"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = (
        "number",
        "size",
        "words",
        "plainly",
        "counted",
        "plural",
        "tally",
        "relative",
        "asked",
    )
    environment.filters.update({name: getattr(wording, name) for name in filters})
    environment.filters["duration"] = durations.spell
    environment.globals.update(url=wording.url, version=__version__)
    return environment
