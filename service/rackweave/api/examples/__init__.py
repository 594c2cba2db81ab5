"""An example of every body, by the name of its schema. A test validates each of them."""

from typing import Any

from rackweave.api.examples import composing, measuring, racks, sharing, sheets, storage

EXAMPLES = (
    composing.EXAMPLES
    | measuring.EXAMPLES
    | racks.EXAMPLES
    | sharing.EXAMPLES
    | storage.EXAMPLES
    | sheets.EXAMPLES
)


def example(schema: str) -> dict[str, Any]:
    if schema.endswith("Page"):
        item = {"LogPage": "LogLine"}.get(schema, schema.removesuffix("Page"))
        return {"items": [EXAMPLES[item]], "next_cursor": None}
    return EXAMPLES[schema]
