"""Fail if openapi.json would break a program that was written against released.json.

A request that was valid must stay valid, and a reply must keep all that it had. Replies may gain
fields, states and codes. The generated client's names count too.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

Json = dict[str, Any]
Breaks = Iterator[str]

_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_EXACT = ("pattern", "format", "multipleOf", "uniqueItems")


def breaks(old: Json, new: Json) -> list[str]:
    return sorted(set(_Comparison(old, new).all()))


class _Comparison:
    def __init__(self, old: Json, new: Json) -> None:
        self._old, self._new = old, new
        self._seen: set[tuple[str, str, bool]] = set()

    def all(self) -> Breaks:
        for name in self._old["components"]["schemas"].keys() - self._new["components"]["schemas"]:
            yield f"{name}: the schema, and with it the client's class, is gone"
        for path, operations in self._old["paths"].items():
            for method, old in operations.items():
                at = f"{method.upper()} {path}"
                if (new := self._new["paths"].get(path, {}).get(method)) is None:
                    yield f"{at}: is gone"
                    continue
                for name in ("operationId", "tags"):
                    if old.get(name) != new.get(name):
                        yield f"{at}: its {name} changed, and with that its name in the client"
                if new.get("security") and new["security"] != old.get("security"):
                    yield f"{at}: needs other credentials"
                yield from self._parameters(at, old, new)
                yield from self._request(at, old.get("requestBody", {}), new.get("requestBody", {}))
                yield from self._replies(at, old["responses"], new["responses"])

    def _parameters(self, at: str, old: Json, new: Json) -> Breaks:
        before, after = (
            {f"{at}, {p['in']} parameter {p['name']}": p for p in one.get("parameters", [])}
            for one in (old, new)
        )
        for where in before.keys() - after.keys():
            yield f"{where}: is gone"
        for where, parameter in after.items():
            if parameter.get("required") and not before.get(where, {}).get("required"):
                yield f"{where}: is now required"
            if where in before:
                yield from self._schema(where, before[where]["schema"], parameter["schema"], True)

    def _request(self, at: str, old: Json, new: Json) -> Breaks:
        if new.get("required") and not old.get("required"):
            yield f"{at}: a body is now required"
        yield from self._content(f"{at}, body", old, new, True)

    def _replies(self, at: str, old: Json, new: Json) -> Breaks:
        for status, reply in old.items():
            if status in new:
                yield from self._content(f"{at}, reply {status}", reply, new[status], False)
                for header in reply.get("headers", {}).keys() - new[status].get("headers", {}):
                    yield f"{at}, reply {status}: the header {header} is gone"
            elif status.startswith("2"):
                yield f"{at}: no longer answers {status}"

    def _content(self, at: str, old: Json, new: Json, sent: bool) -> Breaks:
        for kind, media in old.get("content", {}).items():
            if (now := new.get("content", {}).get(kind)) is None:
                yield f"{at}: is no longer {kind}"
            else:
                yield from self._schema(at, media.get("schema", {}), now.get("schema", {}), sent)

    def _schema(self, at: str, old: Json, new: Json, sent: bool) -> Breaks:
        """`sent` by the caller, or else received."""
        if sent and old.get("default") not in (None, new.get("default")):
            yield f"{at}: its default changed from {old['default']} to {new.get('default')}"
        before, after = _choices(old, self._old), _choices(new, self._new)
        # What the caller sent must still have a place, and what it gets must have had one.
        for one in before if sent else after:
            others = [other for other in (after if sent else before) if _holds(other, one)]
            if not others:
                yield f"{at}: {'no longer takes' if sent else 'may now be'} {_kind(one)}"
                continue
            namesakes = [other for other in others if other.get("$ref") == one.get("$ref")]
            pairs = [(one, other) if sent else (other, one) for other in namesakes or others]
            yield from min((list(self._choice(at, *pair, sent)) for pair in pairs), key=len)

    def _choice(self, at: str, old: Json, new: Json, sent: bool) -> Breaks:
        if "$ref" in old and "$ref" in new:
            # Once, under its own name. This also ends a schema that holds itself.
            if (key := (old["$ref"], new["$ref"], sent)) in self._seen:
                return
            self._seen.add(key)
            at = old["$ref"].rpartition("/")[2]
        yield from _values(at, old, new, sent)
        yield from self._fields(at, old, new, sent)
        for pattern, values in old.get("patternProperties", {}).items():
            now = new.get("patternProperties", {}).get(pattern, {})
            yield from self._schema(f"{at}.*", values, now, sent)
        for part, mark in (
            ("items", "[]"),
            ("additionalProperties", ".*"),
            ("propertyNames", " keys"),
        ):
            inner = [one.get(part, {}) for one in (old, new)]
            if any(inner) and False not in inner:
                was, now = (schema if isinstance(schema, dict) else {} for schema in inner)
                yield from self._schema(at + mark, was, now, sent)

    def _fields(self, at: str, old: Json, new: Json, sent: bool) -> Breaks:
        before, after = old.get("properties", {}), new.get("properties", {})
        for name in before:
            if name in after:
                yield from self._schema(f"{at}.{name}", before[name], after[name], sent)
            else:
                yield f"{at}.{name}: is gone"
        needed, needs = {*old.get("required", ())}, {*new.get("required", ())}
        for name in needs - needed if sent else (needed - needs) & after.keys():
            yield f"{at}.{name}: {'is now required' if sent else 'may now be left out'}"
        was_open, is_open = (one.get("additionalProperties") is not False for one in (old, new))
        if sent and was_open and not is_open:
            yield f"{at}: no longer takes further fields"


def _choices(schema: Json, description: Json) -> list[Json]:
    """Each thing that it may be. One that was referred to keeps its `$ref`, as its name."""
    if "$ref" in schema:
        schema = description["components"]["schemas"][schema["$ref"].rpartition("/")[2]] | schema
    for keyword in ("anyOf", "oneOf"):
        if keyword in schema:
            shared = {k: v for k, v in schema.items() if k not in (keyword, "$ref")}
            return [shared | c for one in schema[keyword] for c in _choices(one, description)]
    if isinstance(schema.get("type"), list):
        return [schema | {"type": kind} for kind in schema["type"]]
    return [schema]


def _kind(schema: Json) -> str:
    return str(schema.get("type", "anything"))


def _holds(wide: Json, narrow: Json) -> bool:
    kinds = _kind(wide), _kind(narrow)
    return kinds[0] in ("anything", kinds[1]) or kinds == ("number", "integer")


def _values(at: str, old: Json, new: Json, sent: bool) -> Breaks:
    before, after = ([s["const"]] if "const" in s else s.get("enum") for s in (old, new))
    if after is not None and before is not None:
        yield from (f"{at}: the value {value} is gone" for value in before if value not in after)
    if not sent:
        if old.get("format") not in (None, new.get("format")):
            yield f"{at}: is no longer a {old['format']}"
        return
    if after is not None and before is None:
        yield f"{at}: now takes only some values"
    for name in (name for name in (*_UPPER, *_LOWER, *_EXACT) if name in new):
        was, now = old.get(name), new[name]
        looser = was is not None and (
            (name in _UPPER and now > was) or (name in _LOWER and now < was)
        )
        if now != was and not looser:
            yield f"{at}: its {name} went from {was} to {now}"


def main(folder: Path = HERE) -> int:
    old, new = (json.loads((folder / f"{n}.json").read_text()) for n in ("released", "openapi"))
    lines = (folder / "accepted-breaks.txt").read_text().splitlines()
    accepted = {line for line in lines if line and not line.startswith("#")}
    found = breaks(old, new)
    wrong = [f"breaks the last release: {line}" for line in found if line not in accepted]
    wrong += [f"is accepted, but is no break: {line}" for line in sorted(accepted - {*found})]
    for line in wrong:
        print(line)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
