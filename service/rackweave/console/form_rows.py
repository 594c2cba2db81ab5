"""Lists in forms, such as a project's quotas. Each item is a row of fields named `list[N].part`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rackweave.console.fields import Fields
from rackweave.domain.errors import FieldError, Refusal

_MOST_ROWS = 250


@dataclass(frozen=True)
class FormRows:
    name: str
    """The list's field in the API's request."""
    noun: str
    """What an error calls one item."""
    parts: tuple[str, ...]
    required: str
    """The part without which a row is left out. Emptying it removes the item."""

    def _filled(self, fields: Fields) -> list[int]:
        return [n for n in range(_MOST_ROWS) if fields.flag(f"{self.name}[{n}].{self.required}")]

    def items(self, fields: Fields) -> list[dict[str, str]]:
        return [
            {part: text for part in self.parts if (text := fields.text(f"{self.name}[{n}].{part}"))}
            for n in self._filled(fields)
        ]

    def count(self, fields: Fields, stored: int) -> int:
        """How many rows to show. Some are always empty, for new items."""
        return max([stored + 2, *(n + 1 for n in self._filled(fields))])

    @contextmanager
    def errors_by_row(self, fields: Fields) -> Iterator[None]:
        """Renumber an error's `list[N]` to the form's row, since the form also has empty rows."""
        rows = self._filled(fields)

        def in_form(error: FieldError) -> FieldError:
            if item := re.fullmatch(rf"{self.name}\[(\d+)](?:\.(\w+))?", error.field):
                field = f"{self.name}[{rows[int(item[1])]}].{item[2] or self.parts[0]}"
                return FieldError(field=field, message=error.message)
            return error

        try:
            yield
        except Refusal as refusal:
            refusal.facts["errors"] = [in_form(error) for error in refusal.facts.get("errors", ())]
            named = re.sub(
                rf"\b{self.name}\[\d+](\.{self.noun}\b|\.)?", f"{self.noun} ", refusal.detail
            )
            refusal.detail = named.replace(" :", ":")
            raise
