"""Reading YAML and JSON files as people save them, with errors that give file and line."""

import codecs
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from rackweave.domain.errors import Code, FieldError, Refusal, explain, field_path

LARGEST_FILE = 2 * 2**20
MOST_VALUES = 200_000
DEEPEST_NESTING = 32

_NULL = "tag:yaml.org,2002:null"
_MERGE = "tag:yaml.org,2002:merge"

Model = TypeVar("Model", bound=BaseModel)


def load(path: Path, model: type[Model]) -> Model:
    """Read a file into `model`.

    Scalars stay text until the model types them. YAML's own guesses would turn the host
    `no` into false, and the model `0710` into the number 456.
    """
    reader = Reader(path)
    root = reader.parse()
    try:
        return model.model_validate(reader.convert(root, ()), strict=False)
    except ValidationError as error:
        found = [(at, field_path(at), message) for at, message in explain(error.errors())]
        raise Refusal(
            Code.INVALID_REQUEST,
            "\n".join(reader.describe(reader.line_of(at), at, text) for at, _, text in found),
            errors=[FieldError(field=field, message=text) for _, field, text in found],
        ) from None


def _decode(raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252")


class Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: dict[tuple[str | int, ...], int] = {}
        self._values = 0

    def describe(self, line: int | None, at: Sequence[str | int], message: str) -> str:
        place = f"{self._path}:{line}" if line else str(self._path)
        return f"{place}: {field_path(at)}: {message}" if at else f"{place}: {message}"

    def line_of(self, at: tuple[str | int, ...]) -> int | None:
        """The line of a field or, if it is missing, of the nearest thing around it."""
        while at and at not in self._lines:
            at = at[:-1]
        return self._lines.get(at)

    def _refuse(self, line: int | None, at: Sequence[str | int], message: str) -> Refusal:
        return Refusal(Code.INVALID_REQUEST, self.describe(line, at, message))

    def _text(self) -> str:
        try:
            with self._path.open("rb") as file:
                raw = file.read(LARGEST_FILE + 1)
            if len(raw) > LARGEST_FILE:
                raise self._refuse(None, (), f"larger than {LARGEST_FILE >> 20} MiB")
            text = _decode(raw)
        except OSError as error:
            raise self._refuse(None, (), error.strerror or "cannot be read") from None
        except UnicodeDecodeError:
            raise self._refuse(None, (), "not text in UTF-8, UTF-16 or Windows-1252") from None
        text = text.replace("\N{NO-BREAK SPACE}", " ")  # Pasted from a web page.
        for number, line in enumerate(text.split("\n"), start=1):
            if line.lstrip().startswith(("//", "```")):
                raise self._refuse(
                    number, (), "this line is neither YAML nor JSON; a comment starts with #"
                )
        if text.lstrip().startswith("{"):
            # JSON is YAML but for its tabs, which it allows only between values.
            return text.replace("\t", " ")
        return "\n".join(line.rstrip(" \t\r") for line in text.split("\n"))

    def parse(self) -> yaml.Node:
        try:
            root: yaml.Node | None = yaml.compose(self._text(), Loader=yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else None
            problem = ", ".join(filter(None, (error.context, error.problem)))
            if "'\\t'" in problem:
                problem = "a tab, where YAML allows only spaces"
            raise self._refuse(line, (), problem) from None
        except yaml.YAMLError:
            raise self._refuse(None, (), "holds characters that are not text") from None
        except RecursionError:
            raise self._refuse(None, (), f"nested deeper than {DEEPEST_NESTING} levels") from None
        if root is None:
            raise self._refuse(None, (), "the file is empty")
        return root

    def convert(self, node: yaml.Node, at: tuple[str | int, ...], depth: int = 0) -> Any:
        line = node.start_mark.line + 1
        self._lines.setdefault(at, line)
        self._values += 1
        # Aliases share nodes, so a few lines can stand for billions of values or for a loop.
        if self._values > MOST_VALUES:
            raise self._refuse(line, at[:1], f"aliases expand to over {MOST_VALUES:,} values")
        if depth > DEEPEST_NESTING:
            raise self._refuse(line, at[:1], f"nested deeper than {DEEPEST_NESTING} levels")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, at, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, (*at, i), depth + 1) for i, item in enumerate(node.value)]
        return None if node.tag == _NULL else node.value

    def _mapping(self, node: yaml.Node, at: tuple[str | int, ...], depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise self._refuse(line, at, "a key must be plain text")
            if key.tag == _MERGE:
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(source, yaml.MappingNode):
                        raise self._refuse(line, at, "'<<' can merge only mappings")
                    merged = self.convert(source, at, depth) | merged
            elif key.value in own:
                raise self._refuse(line, (*at, key.value), "duplicate key")
            else:
                self._lines[*at, key.value] = line
                own[key.value] = self.convert(value, (*at, key.value), depth)
        return merged | own
