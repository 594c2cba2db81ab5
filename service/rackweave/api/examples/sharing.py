"""Examples of projects, their limits and usage, leases and profiles."""

from typing import Any

from rackweave.api.examples.composing import MADE, TIME

_QUOTA = {"kind": "gpu", "count": 8}
_DL_16 = [{"kind": "gpu", "count": 16}, {"kind": "nvme", "count": 2}]

EXAMPLES: dict[str, dict[str, Any]] = {
    "ProjectSpec": {"name": "vision"},
    "ProjectUpdate": {"quotas": [_QUOTA], "longest_lease_seconds": 172_800},
    "Project": {
        "id": "prj_019cadd1a2b3c4d5e6f708",
        "name": "vision",
        "quotas": [{**_QUOTA, "model": None, "used": 4}],
        "longest_lease_seconds": 172_800,
        "highest_priority": 0,
        "created_at": TIME,
    },
    "Usage": {"project": "vision", "kind": "gpu", "model": "A100-PCIE-40GB", "device_hours": 96.5},
    "Attention": {
        "items": [
            {
                "kind": "composition_degraded",
                "severity": "critical",
                "subject": "big",
                "subject_id": "cmp_019cadd1a2b3c4d5e6f704",
                "fabric": None,
                "project": "vision",
                "cause": "gpu3 has failed",
                "time": None,
                "advice": "Repair it, which swaps broken devices for spares.",
                "command": "rackweave repair cmp_019cadd1a2b3c4d5e6f704",
            }
        ],
        "next_cursor": None,
        "total": 1,
        "critical": 1,
        "warning": 0,
        "notice": 0,
    },
    "FormerDrives": {
        "composition_id": "cmp_019cadd1a2b3c4d5e6f704",
        "drives": [
            {
                "id": "dev_019cadd1a2b3c4d5e6f703",
                "name": "nvme0",
                "erased_at": None,
                "kept_until": "2026-03-03T17:00:00Z",
            }
        ],
    },
    "Renewal": {"lease_seconds": 28_800},
    "ProfileSpec": {"name": "dl-16", "description": "Sixteen GPUs with scratch", "devices": _DL_16},
    "ProfileUpdate": {"devices": _DL_16},
    "Profile": {
        "id": "prf_019cadd1a2b3c4d5e6f709",
        "name": "dl-16",
        "description": "Sixteen GPUs with scratch",
        "request": {"devices": _DL_16, "p2p": None, "mix_gpu_models": False},
        **MADE,
    },
}
