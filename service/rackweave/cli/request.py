"""Connecting to the server, and building a request's body from options."""

import json
from typing import Any

import typer

from rackweave.common import environment
from rackweave.remote import Json, Remote

_OUTAGE_SECONDS = 30


def connect() -> Remote:
    return Remote.from_environment(outage_seconds=_OUTAGE_SECONDS)


def default_project() -> str | None:
    """The project for new work, where neither a flag nor a file names one."""
    return environment.setting("PROJECT") or None


def given(**fields: object) -> dict[str, object]:
    """A request body, without the options that were left out."""
    return {name: value for name, value in fields.items() if value is not None}


def with_settings(fields: Json, settings: list[str] | None) -> Json:
    """A copy of `fields`, with a field added for each `--set KEY=VALUE`."""
    fields = dict(fields)
    for setting in settings or []:
        key, equals, text = setting.partition("=")
        if not equals or key in fields:
            raise typer.BadParameter(f"--set takes KEY=VALUE, and each key once: {key}")
        fields[key] = _json_or_text(key, text)
    return fields


def _json_or_text(key: str, text: str) -> Any:
    try:
        return json.loads(text.lower() if text in ("True", "False") else text, parse_constant=str)
    except (ValueError, RecursionError) as error:
        if text.lstrip().startswith(("{", "[")):
            raise typer.BadParameter(f"--set {key} is not valid JSON: {error}") from None
        return text
