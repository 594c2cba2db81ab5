"""Parses a file into YAML nodes, each of which has its line number. JSON is parsed as YAML."""

import json
import re
import sys
from contextlib import nullcontext
from pathlib import Path

import yaml

from rackweave.documents.loader import Loader, Unreadable
from rackweave.domain.common.text import decode

LARGEST_FILE = 2 * 2**20
STANDARD_INPUT = Path("-")

# Unusual spaces that come with text pasted from a web page, or with files that were joined.
_PASTED = str.maketrans(
    dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " ")
    | dict.fromkeys("\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}", "")
)
_FENCED = re.compile(r"\A(\s*)```\w*[ \t]*(\n.*?)(?:^```\s*)?\Z", re.M | re.S)
_LAST_COMMA = re.compile(r",(?=\s*[]}])")
_STRING = r""""(?:\\.|[^"\\\n])*+"?|(?<![^\s,:\[{])'[^'\n]*'"""
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|(?<![^\s,])(?://.*|/\*(?s:.*?)(?:\*/|\Z))")


def is_empty(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def read(path: Path) -> bytes:
    """Returns a file's bytes, but at most one more than a file may have."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise Unreadable(error.strerror or "cannot be read") from None


def texts_of(raw: bytes) -> tuple[str, str]:
    """Returns the file's text, and the same text with the unusual spaces of pasted text replaced.

    A Markdown fence and JSON's comments are removed from both. Every line keeps its number.
    """
    text = _FENCED.sub(r"\1\2", re.sub(r"\r\n?", "\n", _decoded(raw)))
    if _is_json(bare := _without_comments(text)):
        text = bare
    cleaned = text.translate(_PASTED)
    bare = _without_comments(cleaned)
    return text, bare if bare.lstrip().startswith("{") else cleaned


def parse(text: str) -> yaml.Node:
    roots: list[yaml.Node] = []
    try:
        loader = Loader(text)
        while loader.check_node():
            if (root := loader.get_node()) and not is_empty(root):
                roots.append(root)
    except yaml.MarkedYAMLError as error:
        raise _explained(error, loader) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise Unreadable("holds characters that are not text", line) from None
    except (ValueError, OverflowError):
        raise Unreadable("an escape that stands for no character", loader.line + 1) from None
    if not roots:
        raise Unreadable("the file is empty")
    if len(roots) > 1:
        message = "a second document starts here; join the two, or give each a file of its own"
        raise Unreadable(message, line_of(roots[1]))
    return roots[0]


def _decoded(raw: bytes) -> str:
    if len(raw) > LARGEST_FILE:
        raise Unreadable(f"larger than {LARGEST_FILE >> 20} MiB")
    try:
        return decode(raw)
    except UnicodeError as error:
        raise Unreadable(str(error)) from None


def _without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def _is_json(text: str) -> bool:
    try:
        json.loads(_LAST_COMMA.sub("", text), strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def _explained(error: yaml.MarkedYAMLError, loader: Loader) -> Unreadable:
    """Gives PyYAML's own message, unless the loader has seen a common mistake near it."""
    marks = error.problem_mark, error.context_mark
    line, begun = (mark.line + 1 if mark else None for mark in marks)
    if begun and isinstance(error, yaml.scanner.ScannerError):
        line = begun  # A missing colon or closing quote is noticed only on a later line.
    if line and (cause := loader.likely_cause(line)):
        return Unreadable(*cause)
    problem = error.problem or ""
    if error.context:
        problem += f", {error.context}" + (
            f" from line {begun}" if begun not in (None, line) else ""
        )
    return Unreadable(problem, line)


def to_yaml(content: object) -> str:
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
