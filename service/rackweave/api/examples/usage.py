"""Examples of idle GPUs, prices and costs."""

from typing import Any

from rackweave.api.examples.composing import MADE, TIME

_WHOSE = {"project": "vision", "owner": "ada@example.org"}
_PRICE = {"kind": "gpu", "model": "A100-PCIE-40GB", "per_hour": "1.20"}
_TOTAL = {"gpu_hours": "96.5000", "cost": "115.80", "unpriced_hours": "0.0000"}

EXAMPLES: dict[str, dict[str, Any]] = {
    "IdleHolder": {
        "composition": "notebook",
        "composition_id": "cmp_019cadd1a2b3c4d5e6f704",
        "state": "ready",
        **_WHOSE,
        "gpus": 4,
        "idle_gpus": 3,
        "idle_since": TIME,
        "idle_gpu_hours": 151.5,
        "utilization_percent": 22.4,
        "unknown_gpus": 0,
        "unknown_reason": None,
    },
    "PriceSpec": {"kind": "gpu", "per_hour": "1.20", "currency": "EUR"},
    "Price": {
        "id": "prc_019cadd1a2b3c4d5e6f710",
        **_PRICE,
        "currency": "EUR",
        "starts_at": None,
        "ends_at": None,
        "removable": True,
        **MADE,
    },
    "CostReport": {
        "month": "2026-11",
        "time_zone": "Europe/Berlin",
        "starts_at": "2026-10-31T23:00:00Z",
        "ends_at": "2026-11-30T23:00:00Z",
        "complete": True,
        "currency": "EUR",
        "total": _TOTAL,
        "projects": [
            {"project": "vision", **_TOTAL, "owners": [{"owner": _WHOSE["owner"], **_TOTAL}]}
        ],
        "lines": [{**_WHOSE, **_PRICE, "hours": "96.5000", "cost": "115.80"}],
    },
}
