"""An example of what a search finds."""

from typing import Any

_HIT = {
    "kind": "device",
    "id": "dev_019cadd1a2b3c4d5e6f706",
    "name": "gpu0",
    "exact": True,
    "state": "free",
    "fabric": "pod",
    "fabric_id": "fab_019cadd1a2b3c4d5e6f701",
    "matched": "rack=B4",
}

EXAMPLES: dict[str, dict[str, Any]] = {"SearchResults": {"items": [_HIT], "more": []}}
