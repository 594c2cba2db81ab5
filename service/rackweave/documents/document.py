"""Reads a file into a model, and keeps each field's line number for later error messages."""

from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from rackweave.documents import syntax
from rackweave.documents.conversion import MOST_PROBLEMS, Conversion, Place
from rackweave.documents.loader import Unreadable
from rackweave.domain.errors import Code, Refusal, explain, field_path

Model = TypeVar("Model", bound=BaseModel)


class Upload(NamedTuple):
    """A file that was sent to the server. Its name is only for messages."""

    name: str
    content: bytes


def load(path: Path, model: type[Model]) -> Model:
    return Document(path, model).content


class Document(Generic[Model]):
    def __init__(self, file: Path | Upload, model: type[Model]) -> None:
        """The path `-` reads standard input."""
        try:
            if isinstance(file, Upload):
                self.name, raw = file
            else:
                self.name = "standard input" if file == syntax.STANDARD_INPUT else str(file)
                raw = syntax.read(file.expanduser())
            original, cleaned = syntax.texts_of(raw)
            try:
                self._read(original, model)
            except (Unreadable, Refusal):
                if cleaned == original:
                    raise
                self._read(cleaned, model)
        except Unreadable as error:
            place = f"{self.name}:{error.line}" if error.line else self.name
            raise Refusal(Code.INVALID_REQUEST, f"{place}: {error}") from None

    def _read(self, text: str, model: type[Model]) -> None:
        read = Conversion(syntax.parse(text), model)
        self._lines = read.lines
        problems = list(read.problems.items())
        try:
            self.content = model.model_validate(read.value, strict=False)
        except ValidationError as error:
            reported = read.problems.keys() | read.mistyped
            problems += [
                (at, message)
                for at, message in explain(error.errors())
                if not any(at[:length] in reported for length in range(len(at) + 1))
            ]
        if problems:
            problems.sort(key=lambda problem: self._line_of(problem[0]))
            messages = (self.describe(*problem) for problem in problems[:MOST_PROBLEMS])
            raise Refusal(Code.INVALID_REQUEST, "\n".join(messages))

    def describe(self, at: Place, message: str) -> str:
        field = f" {field_path(at)}:" if at else ""
        return f"{self.name}:{self._line_of(at)}:{field} {message}"

    def _line_of(self, at: Place) -> int:
        """Returns a field's line or, if the field is missing, that of the section around it."""
        while at not in self._lines:
            at = at[:-1]
        return self._lines[at]
