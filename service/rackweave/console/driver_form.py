"""A form for a driver's settings, made from the JSON Schema of its config model."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Any

from rackweave.api import bodies
from rackweave.console.fields import Fields
from rackweave.control.inventory.driver_settings import REFERENCE, is_reference, schema_of
from rackweave.domain.errors import Code, FieldError, Refusal

Schema = Mapping[str, Any]

# A longer value could take the whole form over the size limit of a request.
_LONGEST_TEXT = 6000
_ACRONYMS = re.compile(r"\b(api|bmc|ca|id|tls|url)\b", re.IGNORECASE)
_LOGIN_IN_AN_ADDRESS = re.compile(r":[^\s]*@")
_NAME_OF_A_SECRET = re.compile(r"(^|_)(password|secret|token|api_key)$", re.IGNORECASE)


class Kind(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    CHOICE = "choice"
    LINES = "lines"
    PAIRS = "pairs"
    JSON = "json"
    REFERENCE = "reference"
    """A reference to a secret."""
    SECRET = "secret"
    """A secret itself, which a plug-in should not ask for. The form neither takes nor shows it."""


_HINTS = {
    Kind.LINES: "One on each line.",
    Kind.PAIRS: "One on each line, as KEY = VALUE.",
    Kind.JSON: "Text, or JSON.",
    Kind.REFERENCE: "Not the value itself, but where the server finds it: env:NAME or file:/PATH.",
}


@dataclass(frozen=True)
class Setting:
    """One of a driver's settings, as a field of the form."""

    key: str
    kind: Kind
    required: bool
    description: str
    default: Any
    choices: Mapping[str, Any]
    """The value of each choice, by its text."""
    may_hold_a_reference: bool

    @property
    def field(self) -> str:
        """Its name in the form, which cannot be that of one of the form's own fields."""
        return f"config-{self.key}"

    @property
    def label(self) -> str:
        words = re.sub(r"_seconds$", " (seconds)", self.key).replace("_", " ").capitalize()
        return _ACRONYMS.sub(lambda found: found[0].upper(), words)

    @property
    def hint(self) -> str:
        return f"{self.description} {_HINTS.get(self.kind, '')}".strip()

    def text(self, value: Any) -> str:
        """Write a value as the field shows it."""
        if value is None or self.kind is Kind.SECRET:
            return ""
        if self.kind is Kind.LINES and isinstance(value, list):
            return "\n".join(map(str, value))
        if self.kind is Kind.PAIRS and isinstance(value, dict):
            return "\n".join(f"{key} = {each}" for key, each in value.items())
        return _choice_text(value) if self.kind is Kind.CHOICE else _as_text(value)

    def is_editable(self, stored: Any) -> bool:
        return self.kind is not Kind.SECRET and len(self.text(stored)) <= _LONGEST_TEXT

    def parse(self, text: str) -> Any:
        """Read what was typed. The driver's model then checks it. Raises `ValueError`."""
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        match self.kind:
            case Kind.CHOICE:
                return self.choices.get(text, text)
            case Kind.LINES:
                return lines
            case Kind.PAIRS:
                return _pairs(lines)
            case Kind.NUMBER:
                if not re.fullmatch(r"-?\d{1,18}(\.\d+)?(e-?\d\d?)?", text, re.ASCII):
                    raise ValueError("must be a number, such as 30 or 1.5")
                return int(text) if text.lstrip("-").isdecimal() else float(text)
            case Kind.JSON:
                return _json_or_text(text)
        return text

    def may_show_again(self, text: str) -> bool:
        """Whether a refused form may repeat what was typed, which it must not if it is a secret."""
        if self.kind is Kind.REFERENCE:
            return is_reference(text)
        return not (self.may_hold_a_reference or _LOGIN_IN_AN_ADDRESS.search(text))


@cache
def settings_of(driver: str) -> list[Setting]:
    schema = schema_of(driver)
    required, definitions = schema.get("required", ()), schema.get("$defs", {})
    return [
        _setting(key, each, key in required, definitions)
        for key, each in schema.get("properties", {}).items()
    ]


def changes(driver: str, fields: Fields, stored: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that the form has changed. None is for one that was emptied."""
    changed = {}
    for setting in settings_of(driver):
        text = (fields.text(setting.field) or "").replace("\r\n", "\n")
        before = stored.get(setting.key)
        if setting.is_editable(before) and text != setting.text(before).strip():
            try:
                changed[setting.key] = setting.parse(text) if text else None
            except ValueError as error:
                raise Refusal.of_field(f"config.{setting.key}", str(error)) from None
    return changed


def without_secrets(driver: str, fields: Fields, stored: Mapping[str, Any]) -> Fields:
    """The form's fields, with the stored value in each into which a secret may have been typed."""
    pairs = dict(fields.pairs)
    for setting in settings_of(driver):
        if setting.field in pairs and not setting.may_show_again(pairs[setting.field]):
            pairs[setting.field] = setting.text(stored.get(setting.key))
    return Fields(pairs.items())


def in_the_forms_words(driver: str, refusal: Refusal) -> Refusal:
    """Move each error to its field of the form, and name that field by its label."""
    errors, sentences = [], []
    for error in refusal.facts.get("errors", ()):
        field, label, message = error.field, error.field, error.message
        for setting in settings_of(driver):
            if found := re.fullmatch(rf"config\.{re.escape(setting.key)}(?:\.(.+)|(\[.+))?", field):
                part = found[1] or found[2]
                field, label = setting.field, setting.label
                message = f"{part}: {message}" if part else message
        errors.append(FieldError(field=field, message=message))
        sentences.append(f"{label}: {message}")
    # Not 502 for a fabric that does not answer, since a proxy may replace such a page by its own.
    code = Code.INVALID_REQUEST if refusal.code is Code.FABRIC_UNREACHABLE else refusal.code
    return Refusal(code, "; ".join(sentences) or refusal.detail, errors=errors)


def _setting(key: str, outer: Schema, required: bool, definitions: Schema) -> Setting:
    options = [each for each in outer.get("anyOf", [outer]) if each.get("type") != "null"]
    only = options[0] if len(options) == 1 else {}
    name = only.get("$ref", "").rpartition("/")[2]
    schema = definitions.get(name, only)
    values = [True, False] if schema.get("type") == "boolean" else schema.get("enum", [])
    parts = json.dumps(_with_definitions(outer, definitions))
    is_text = schema.get("type") == "string"
    if name == REFERENCE:
        kind = Kind.REFERENCE
    elif '"format": "password"' in parts or (is_text and _NAME_OF_A_SECRET.search(key)):
        kind = Kind.SECRET
    else:
        kind = Kind.CHOICE if values else _kind_of(schema)
    choices = {_choice_text(value): value for value in values if value is not None}
    description, has_reference = outer.get("description", ""), f'/{REFERENCE}"' in parts
    return Setting(key, kind, required, description, outer.get("default"), choices, has_reference)


def _with_definitions(schema: Schema, definitions: Schema) -> list[Schema]:
    """A schema, and every definition that it refers to, however indirectly."""
    found = [schema]
    for each in found:
        for name in re.findall(r'"#/\$defs/([^"]+)"', json.dumps(each)):
            if definitions[name] not in found:
                found.append(definitions[name])
    return found


def _kind_of(schema: Schema) -> Kind:
    match schema:
        case {"type": "string"}:
            return Kind.TEXT
        case {"type": "integer" | "number"}:
            return Kind.NUMBER
        case {"type": "array", "items": {"type": "string"}}:
            return Kind.LINES
        case {"type": "object", "additionalProperties": {"type": "string"}}:
            return Kind.PAIRS
    return Kind.JSON


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _choice_text(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else _as_text(value)


def _pairs(lines: list[str]) -> dict[str, str]:
    pairs = {}
    for number, line in enumerate(lines, 1):
        key, _, value = map(str.strip, line.rpartition("="))
        if not (key and value) or key in pairs:
            raise ValueError(f"entry {number} must be KEY = VALUE, with a key of its own")
        pairs[key] = value
    return pairs


def _json_or_text(text: str) -> Any:
    try:
        return bodies.parse(text.encode(), "application/json")
    except Refusal as refusal:
        if text.startswith(("{", "[")):
            raise ValueError(refusal.detail) from None
        return text
