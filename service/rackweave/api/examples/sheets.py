"""Examples of an asset sheet, and of its import."""

from typing import Any

SHEET = "Name,Asset Tag\ngpu0,00417\ngpu99,00418\n"

_IN_CSV = {"worksheet": None}

EXAMPLES: dict[str, dict[str, Any]] = {
    "ImportReport": {
        "fabric": "pod",
        "dry_run": False,
        "updated": 1,
        "unchanged": 0,
        "unmatched": [{**_IN_CSV, "row": 3, "reason": "no device is named 'gpu99'"}],
        "changes": [
            {
                **_IN_CSV,
                "row": 2,
                "device": "gpu0",
                "device_id": "dev_019cadd1a2b3c4d5e6f703",
                "before": {"asset_tag": None},
                "after": {"asset_tag": "00417"},
            }
        ],
        "columns": [
            {**_IN_CSV, "column": "A", "heading": "Name", "matches": "name", "label": None},
            {
                **_IN_CSV,
                "column": "B",
                "heading": "Asset Tag",
                "matches": None,
                "label": "asset_tag",
            },
        ],
        "notes": [],
    }
}
