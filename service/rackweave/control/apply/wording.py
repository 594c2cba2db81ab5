"""Describing a step's changes in words."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from rackweave.control.common import lookup
from rackweave.domain.apply.differences import FieldChange
from rackweave.domain.common import durations
from rackweave.domain.compositions.shapes import Affinity, Shape
from rackweave.store.transaction import Tx


def fields_of(tx: Tx, shape: Shape) -> dict[str, Any]:
    """A shape's fields as a file would have them: without nulls, and with devices by name."""
    fields = shape.model_dump(mode="json", exclude_none=True)
    for line in fields["devices"]:
        if "device" in line:
            line["device"] = lookup.device(tx, line["device"], None).name
    return fields


def changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[FieldChange]:
    """The fields that differ. For a new thing, only those that are switched on or not empty."""
    return [
        FieldChange(field=name, before=before.get(name), after=after.get(name))
        for name in {**after, **before}
        if before.get(name) != after.get(name) and (before or _is_on(name, after[name]))
    ]


def each_change(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[FieldChange]:
    """Every field that differs. A section's fields are listed singly, as in `config.url`."""
    found = []
    for name in {**after, **before}:
        old, new = before.get(name), after.get(name)
        if isinstance(old or new, dict) and not isinstance(new or old, str):
            inner = each_change(old or {}, new or {})
            found += [one.model_copy(update={"field": f"{name}.{one.field}"}) for one in inner]
        elif old != new:
            found.append(FieldChange(field=name, before=old, after=new))
    return found


def _is_on(field: str, value: Any) -> bool:
    return bool(value) and not (field in ("same_chassis", "same_socket") and value == Affinity.ANY)


def of_changes(changed: Sequence[FieldChange], is_new: bool = False) -> str:
    def words(change: FieldChange) -> str:
        label = (
            ""
            if change.field == "devices"
            else re.sub(r"^(\w+)_seconds$", r"\1", change.field) + " "
        )
        before = "" if is_new else f"{_value(change.field, change.before)} -> "
        return label + before + _value(change.field, change.after)

    return "; ".join(map(words, changed))


def _value(field: str, value: Any) -> str:
    if field == "devices":
        return ", ".join(map(_line, value))
    if field.endswith("quotas"):
        return ", ".join(map(_line, value or ())) or "none"
    if field == "volumes":
        return ", ".join(f"{one['volume']} ({one['access']})" for one in value)
    if field.endswith("_seconds") and "." not in field:
        return durations.humanize(value) if value else "none"
    if value is None:
        return "unset"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _line(line: Mapping[str, Any]) -> str:
    if "device" in line:
        return str(line["device"])
    said = ("kind", "count", "total_gib")
    tests = [f"{k} {_value(k, v)}" for k, v in line.items() if v and k not in said]
    how_much = f"{size:.10g} GiB of" if (size := line.get("total_gib")) else line["count"]
    return f"{how_much} {line['kind']}" + (f" ({', '.join(tests)})" if tests else "")
