"""A form's fields, and their conversion to the API's request models."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Self, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError

from rackweave.api.bodies import check_text
from rackweave.console import filters
from rackweave.domain.common import durations, times
from rackweave.domain.errors import Code, Refusal

_MOST_FIELDS = 1000

Model = TypeVar("Model", bound=BaseModel)
Choice = TypeVar("Choice", bound=StrEnum)


class Fields:
    """The fields of a form or a query string. An empty field counts as absent."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self.pairs = [(name, value.strip()) for name, value in pairs if value.strip()]
        for name, value in self.pairs:
            check_text(name + value, (name.replace("\0", ""),))

    @classmethod
    def parse(cls, encoded: bytes) -> Self:
        try:
            return cls(parse_qsl(encoded.decode(), errors="strict", max_num_fields=_MOST_FIELDS))
        except ValueError:
            detail = f"a form must be UTF-8, and may have {_MOST_FIELDS:,} fields"
            raise Refusal(Code.MALFORMED_REQUEST, detail) from None

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.pairs if key == name]

    def text(self, name: str) -> str | None:
        return next(reversed(self.all(name)), None)

    def listed(self, name: str) -> list[str]:
        """The words of a field that takes several, with commas or spaces between them."""
        return re.findall(r"[^\s,;]+", self.text(name) or "")

    def flag(self, name: str) -> bool:
        return self.text(name) is not None

    def choice(self, name: str, among: type[Choice]) -> Choice | None:
        try:
            return None if (text := self.text(name)) is None else among(text)
        except ValueError:
            raise Refusal.of_field(name, f"must be one of {', '.join(among)}") from None

    def yes_or_no(self, name: str) -> bool | None:
        if (text := self.text(name)) not in (None, "yes", "no"):
            raise Refusal.of_field(name, "must be yes or no")
        return None if text is None else text == "yes"

    def seconds(self, name: str) -> int | None:
        try:
            return None if (text := self.text(name)) is None else durations.parse(text)
        except ValueError as error:
            raise Refusal.of_field(name, str(error)) from None

    def moment(self, name: str, *, past: bool = False, whole_day: bool = False) -> datetime | None:
        """A time such as `tue 9am`, in the browser's zone. `times.parse` explains the options."""
        if (text := self.text(name)) is None:
            return None
        now, zone = datetime.now(UTC), filters.zone.get()
        try:
            return times.parse(text, now, zone, past=past, whole_day=whole_day)
        except ValueError as error:
            raise Refusal.of_field(name, str(error)) from None

    def period(self, start: str, end: str) -> tuple[datetime, datetime] | None:
        """A start and an end, such as `tue 9am` and `12:00`. None unless both are given."""
        self.moment(start)  # So that an error in the start is shown at its own field.
        if not ((first := self.text(start)) and (last := self.text(end))):
            return None
        try:
            return times.parse_period(first, last, datetime.now(UTC), filters.zone.get())
        except ValueError as error:
            raise Refusal.of_field(end, str(error)) from None

    def pick(self, *names: str) -> dict[str, Any]:
        return {name: text for name in names if (text := self.text(name)) is not None}


def validated(model: type[Model], values: dict[str, Any]) -> Model:
    """Build a model, converting text to each field's type. None leaves a field at its default."""
    try:
        given = {name: value for name, value in values.items() if value is not None}
        return model.model_validate(given, strict=False)
    except ValidationError as error:
        raise Refusal.of_validation(error.errors()) from None
