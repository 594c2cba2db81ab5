"""The agent's settings in /etc/rackweave, which systemd puts in its environment."""

import io
import shlex
from collections.abc import Mapping
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from rackweave.common.environment import PREFIX
from rackweave.domain.errors import Refusal

FOLDER = Path("/etc/rackweave")
PATH = FOLDER / "agent.env"
CA_CERT = FOLDER / "ca.pem"


def read() -> str:
    return PATH.read_text() if PATH.exists() else ""


def settings_in(text: str) -> dict[str, str]:
    """The settings that have a value, by names such as `allow_jobs`."""
    variables = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {
        name.removeprefix(PREFIX).lower(): value
        for name, value in variables.items()
        if name.startswith(PREFIX) and value
    }


def with_settings(text: str, wanted: Mapping[str, str]) -> str:
    """Change these settings, and keep every other line. An empty value removes its setting."""
    present = settings_in(text)
    changes = {
        PREFIX + name.upper(): value
        for name, value in wanted.items()
        if value != present.get(name, "")
    }
    kept = "".join(
        entry.original.string
        for entry in parse_stream(io.StringIO(text))
        if entry.key not in changes
    )
    if kept and not kept.endswith("\n"):
        kept += "\n"
    return kept + "".join(_line(name, value) for name, value in changes.items() if value)


def _line(name: str, value: str) -> str:
    # Without these characters, systemd, a shell and `settings_in` all read a value alike.
    if not value.isprintable() or {"'", "\\"} & set(value):
        raise Refusal.of_field(name, "cannot hold a line break, a single quote or a backslash")
    return f"{name}={shlex.quote(value)}\n"
