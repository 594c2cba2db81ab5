"""Renders the Jinja templates. Every inserted value is escaped."""

from functools import cache
from typing import Any

import jinja2

from rackweave import __version__
from rackweave.console import filters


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
    environment.filters.update(filters.FILTERS)
    environment.globals.update(url=filters.url, zone=filters.zone.get, version=__version__)
    environment.globals["roots"] = filters.ROOTS
    return environment
