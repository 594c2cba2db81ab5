"""Writes the manual's references of commands, settings and errors from the code.

With `--check` it changes nothing, and fails if a page is stale.
"""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from pydantic_settings import BaseSettings

from rackweave.api import problems
from rackweave.cli import examples
from rackweave.cli.main import every_command
from rackweave.domain.common.durations import humanize
from rackweave.domain.errors import Code, Refusal
from rackweave.settings import AgentSettings, CommonSettings, ServerSettings

FOLDER = Path(__file__).parent / "reference"
NOTICE = "<!-- Written by docs/generate.py. Edit the code, and run `make manual`. -->"

COMMANDS = """\
# Commands

This page lists every `rackweave` command. `rackweave COMMAND --help` prints the same at a terminal.
Most commands print JSON for a script if you add `--json`."""

SETTINGS = """\
# Settings

Each setting is an environment variable. Where a command has a flag of the same meaning, the flag
wins. An empty variable counts as unset, and one that Rackweave does not know gets a warning.

A `RACKWEAVE_KEEP_` setting takes a time, such as `30min`, `36h` or `90d`, or the word `forever`.
The CLI also reads `RACKWEAVE_PROJECT`, which names the project for new work if you are in several.
`HTTPS_PROXY` and `NO_PROXY` [apply too](../guides/operating.md#outbound-proxies).

A fabric's own settings are stored with that fabric. See [Liqid](../guides/liqid.md#settings),
[Redfish](../guides/redfish.md#settings) and [the simulator](../guides/simulator.md#settings)."""

ERRORS = """\
# Errors

When Rackweave refuses a request, it changes nothing. The message says why, and the error has one
of the codes below. A code never changes its meaning, so programs can rely on it."""


def commands_page() -> Iterator[str]:
    yield COMMANDS
    for topic, commands in groupby(every_command().items(), lambda item: item[1].rich_help_panel):
        yield f"## {topic}"
        for path, command in commands:
            yield f"### {path}"
            yield _plain_text(inspect.cleandoc(command.help))
            lines = [f"# {each.purpose}\n{each.line}" for each in examples.of(path)]
            yield "```sh\n" + "\n\n".join(lines) + "\n```"
            context = command.make_context(path, [], resilient_parsing=True)
            records = filter(None, (option.get_help_record(context) for option in command.params))
            if rows := [[f"`{flags}`", _plain_text(text)] for flags, text in records]:
                yield _table(["Argument or flag", "Meaning"], rows)


def settings_page() -> Iterator[str]:
    yield SETTINGS
    groups: dict[str, type[BaseSettings]] = {
        "Everywhere": CommonSettings,
        "The server": ServerSettings,
        "The agent": AgentSettings,
    }
    for heading, group in groups.items():
        meanings = _attribute_docstrings(group)
        rows = [
            [f"`RACKWEAVE_{name.upper()}`", _default(group, name), meanings[name]]
            for name in inspect.get_annotations(group)
        ]
        yield f"## {heading}"
        yield _table(["Setting", "Default", "Meaning"], rows)


def errors_page() -> Iterator[str]:
    yield ERRORS
    meanings = _attribute_docstrings(Code)
    for code in sorted(Code):
        yield f"## {code}"
        yield f"{meanings[code.name]} The HTTP status is {problems.status_of(Refusal(code, ''))}."


def _attribute_docstrings(cls: type) -> dict[str, str]:
    """The string that follows each attribute in a class's source, which Python does not keep."""
    found = {}
    (definition,) = ast.parse(inspect.getsource(cls)).body
    for statement, following in pairwise(ast.iter_child_nodes(definition)):
        match statement, following:
            case (
                ast.AnnAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Name(name)]),
                ast.Expr(ast.Constant(str(text))),
            ):
                found[name] = " ".join(text.split())
    return found


def _default(group: type[BaseSettings], name: str) -> str:
    """A setting's default as one would type it. One that differs by machine is left empty."""
    field = group.model_fields[name]
    value: Any = None if field.default_factory else field.default
    if name.startswith("keep_"):
        value = "forever" if value is None else humanize(value.total_seconds())
    if isinstance(value, bool):
        return f"`{value}`".lower()
    return "" if value in (None, []) else f"`{value}`"


def _plain_text(text: str) -> str:
    """Help text, with what Markdown would take for markup escaped, except in `code`."""
    return re.sub(r"`[^`]*`|([<*\[])", lambda m: f"&#{ord(m[1])};" if m[1] else m[0], text)


def _table(headings: list[str], rows: list[list[str]]) -> str:
    # A `|` would end its cell.
    cells = [[" ".join(cell.replace("|", "/").split()) for cell in row] for row in rows]
    lines = [headings, ["---"] * len(headings), *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> int:
    pages = {"commands": commands_page(), "settings": settings_page(), "errors": errors_page()}
    texts = {FOLDER / f"{name}.md": "\n\n".join([NOTICE, *page]) for name, page in pages.items()}
    status = 0
    for path, text in texts.items():
        if sys.argv[1:] != ["--check"]:
            path.write_text(text + "\n")
        elif path.read_text() != text + "\n":
            print(f"docs/reference/{path.name} is stale; run `make manual`")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
