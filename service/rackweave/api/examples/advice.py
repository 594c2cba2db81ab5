"""Examples of advice. Their figures are made up."""

from typing import Any

from rackweave.api.examples.composing import TIME

_OPTION = {
    "gpu_model": "A100-PCIE-40GB",
    "gpus": 4,
    "nodes": 1,
    "fits": True,
    "memory_gib": 34.7,
    "gpu_memory_gib": 40,
    "batch_size": 12_288,
    "strategy": "replicated",
    "rate": 64_000,
    "bottleneck": "interconnect",
    "rests_on": {
        "source": "site",
        "run_id": "bmk_019cadd1a2b3c4d5e6f711",
        "scaled": False,
        "explanation": "measured by bmk_019cadd1a2b3c4d5e6f711 on NVIDIA A100-PCIE-40GB",
    },
    "wait_seconds": 0,
    "run_seconds": 31_370,
    "lease_seconds": 64_540,
    "finishes_at": TIME,
    "gpu_hours": 34.86,
    "cost": "41.83",
    "meets_deadline": True,
    "reason": None,
}

EXAMPLES: dict[str, dict[str, Any]] = {
    "AdviceSpec": {"workload": "llm", "tokens": 2e9, "within_seconds": 43_200},
    "Advice": {
        "basis": "estimated",
        "amount": 2e9,
        "unit": "tokens/s",
        "currency": "EUR",
        "options": [_OPTION],
        "recommended": _OPTION,
        "nearest": None,
        "summary": "Recommended: 4 x A100-PCIE-40GB. It costs least of those that finish within "
        "12h, and is estimated to finish in 8h43m.",
        "assumptions": ["storage keeps up"],
    },
}
