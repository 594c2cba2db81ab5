"""Rewords a refusal for a form. The API names a field by its path, and a form by its label."""

import re
from dataclasses import dataclass, field

from rackweave.console import filters
from rackweave.domain.common.plain_errors import in_plain_words
from rackweave.domain.errors import FieldError, Refusal

# The API's names that occur in messages, and that no label can stand in for.
_PHRASES = {
    "allow_power_cycle": "permission to switch it off",
    "read_write": "read and write",
    "time_to_loss": "time to a loss",
    "total_gib": "an amount",
}
# Quoted text is matched too, so that it is passed over: it is what the user typed.
_QUOTED_OR_API_NAME = re.compile(r"(?<!\w)'[^']*'|`?\b([a-z]+(?:_[a-z]+)+)\b`?")


@dataclass
class FormErrors:
    labels: dict[str, str] = field(default_factory=dict)
    """The label of each field that the page has rendered so far, by the field's name."""

    def note(self, name: str, label: str) -> None:
        self.labels[name] = label

    def of_field(self, refusal: Refusal | None, name: str) -> str | None:
        """What is wrong with the field of this name, if anything is."""
        matching = (e for e in _errors(refusal) if name in (e.field, _last_name(e.field)))
        return next((self._in_words(in_plain_words(error)) for error in matching), None)

    def explain(self, refusal: Refusal) -> str:
        """The whole refusal. Call it after the form's fields have been rendered."""
        text = refusal.detail
        for error in _errors(refusal):
            text = text.replace(f"{error.field}: ", f"{self._label(error.field)}: ", 1)
            text = text.replace(error.message, in_plain_words(error), 1)
        return self._in_words(text)

    def _label(self, path: str) -> str:
        name = _last_name(path)
        without_unit = re.sub(r"_(seconds|gib)$|s_at$", "", name)
        known = self.labels.get(path) or self.labels.get(name)
        return known or filters.words(without_unit).capitalize()

    def _in_words(self, text: str) -> str:
        names = {name: f"“{label}”" for name, label in self.labels.items()} | _PHRASES
        text = _QUOTED_OR_API_NAME.sub(lambda found: names.get(found[1], found[0]), text)
        return filters.local_times(text)


def _errors(refusal: Refusal | None) -> list[FieldError]:
    return refusal.facts.get("errors", []) if refusal else []


def _last_name(path: str) -> str:
    """For example, `gpus` for `matrix.gpus[0]`."""
    return path.rpartition(".")[2].partition("[")[0]
