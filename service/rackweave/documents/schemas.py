"""A model's JSON Schema for editors: as tolerant of values as the reader, and strict about keys."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from rackweave.documents import spelling

Schema = dict[str, Any]

_FLAGS = ("true", "false", "yes", "no", "on", "off")
_ABOUT = ("description", "default")


def for_editors(model: type[BaseModel], title: str, descriptions: Mapping[str, str]) -> Schema:
    """`descriptions` are for the fields that have none, by `Model.field` or else by `field`."""
    schema = model.model_json_schema(ref_template="#/definitions/{model}")
    parts: dict[str, Schema] = schema.pop("$defs", {})
    for name, part in [*parts.items(), (model.__name__, schema)]:
        for field, taken in part.get("properties", {}).items():
            about = {key: taken.pop(key) for key in _ABOUT if taken.get(key) is not None}
            if text := descriptions.get(f"{name}.{field}") or descriptions.get(field):
                about.setdefault("description", text)
            forms = _forms(taken, field, parts)
            part["properties"][field] = about | _any_of(forms)
    schema["properties"]["$schema"] = {"description": "This schema's file.", "type": "string"}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",  # The one that all editors know.
        **schema,
        "title": title,
        "definitions": {name: part for name, part in parts.items() if "enum" not in part},
    }


def _any_of(forms: list[Schema]) -> Schema:
    distinct = [form for index, form in enumerate(forms) if form not in forms[:index]]
    # A description beside a bare `$ref` would be ignored, but a section always has two forms.
    return {"anyOf": distinct} if len(distinct) > 1 else distinct[0]


def _forms(taken: Schema, field: str, parts: dict[str, Schema]) -> list[Schema]:
    """The clean form of a value, and then the others in which it may be written."""
    if "anyOf" in taken:
        return [form for each in taken["anyOf"] for form in _forms(each, field, parts)]
    clean = {key: value for key, value in taken.items() if key not in ("title", *_ABOUT)}
    part = parts[clean["$ref"].rpartition("/")[2]] if "$ref" in clean else clean
    if words := part.get("enum") or ("const" in part and [part["const"]]):
        return [{"enum": words}, _text_like(*map(_any_spelling, words))]
    match part["type"]:
        case "integer" | "number":
            unit = " *[A-Za-z].*" if spelling.units_of(field) else ""
            return [clean, _text_like(spelling.NUMBER + (f"(?:{unit})?" if unit else ""))]
        case "boolean":
            return [clean, _text_like(*map(_any_spelling, _FLAGS))]
        case "string":
            return [clean, {"type": ["number", "boolean"]}]  # As an editor takes `710` and `no`.
        case "array":
            items = _forms(clean["items"], "", parts)
            items = [form for form in items if form != {"type": "null"}]  # No item may be empty.
            alone = [] if "$ref" in items[0] else items
            return [clean | {"items": _any_of(items)}, *alone, {"type": "null"}]
        case "object":
            if "patternProperties" in clean:  # A mapping whose keys are the user's.
                clean["additionalProperties"] = False
                clean["patternProperties"] = {
                    key: _any_of(_forms(value, "", parts))
                    for key, value in clean["patternProperties"].items()
                }
            return [clean, {"type": "null"}]
    return [clean]


def _text_like(*patterns: str) -> Schema:
    return {"type": "string", "pattern": f"^(?:{'|'.join(patterns)})$"}


def _any_spelling(word: str) -> str:
    """JSON Schema's patterns have no flag for letter case."""
    runs = re.findall(r"[a-z]+|[0-9]+", word)
    cased = ("".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in run) for run in runs)
    return f"{spelling.BETWEEN_WORDS}?".join(cased)
