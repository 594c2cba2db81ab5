"""Examples of a rack file, and of the steps that it takes."""

from typing import Any

_TWO, _ONE = [{"kind": "gpu", "count": 2}], [{"kind": "gpu", "count": 1}]
_GPUS = ["dev_019cadd1a2b3c4d5e6f710", "dev_019cadd1a2b3c4d5e6f711"]
_DRIVE = {"id": "dev_019cadd1a2b3c4d5e6f713", "name": "nvme1", "kind": "nvme", "host": "host-1"}

EXAMPLES: dict[str, dict[str, Any]] = {
    "RackSpec": {"compositions": [{"name": "notebook", "devices": _ONE, "lease": "8h"}]},
    "SiteSpec": {
        "projects": [{"name": "vision", "quotas": [{"kind": "gpu", "count": 8}]}],
        "groups": [{"group": "vision-lab", "role": "member", "project": "vision"}],
    },
    "Preview": {
        "attached": [],
        "detached": [_DRIVE],
        "erased": [_DRIVE],
        "warnings": [],
    },
    "RackDifference": {
        "project": "default",
        "steps": [
            {
                "action": "resize",
                "name": "notebook",
                "summary": "2 gpu -> 1 gpu",
                "changes": [{"field": "devices", "before": _TWO, "after": _ONE}],
                "recreates": False,
                "attached": [],
                "detached": [{"id": _GPUS[1], "name": "gpu1", "kind": "gpu", "host": "host-1"}],
                "erased": [],
                "warnings": [],
                "call": {
                    "method": "PATCH",
                    "path": "/v1/compositions/cmp_019cadd1a2b3c4d5e6f712",
                    "query": {},
                    "body": {"devices": _ONE},
                },
                "holds": _GPUS,
                "until": ["ready"],
            }
        ],
        "unchanged": [],
        "unlisted": ["big"],
        "notes": [],
    },
}
