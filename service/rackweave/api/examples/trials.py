"""Examples of a fabric's trial, and of a support bundle."""

from typing import Any

from rackweave.api.examples.composing import MADE

_SPEC = {"host": "host-1", "devices": ["gpu0", "gpu1", "nvme0"], "erase": ["nvme0"]}
_DOCTOR = [{"level": "ok", "subject": "logins", "message": "are set up"}]

EXAMPLES: dict[str, dict[str, Any]] = {
    "TrialSpec": _SPEC,
    "Trial": {
        "id": "trl_019cadd1a2b3c4d5e6f730",
        "fabric": "pod",
        "fabric_id": "fab_019cadd1a2b3c4d5e6f701",
        **_SPEC,
        "allow_power_cycle": False,
        "ignore_agent": False,
        "state": "running",
        "reason": None,
        "simulated": True,
        "capabilities": {"hot_plug": "passed", "p2p": "pending", "erase": "pending"},
        "checks": [
            {
                "name": "hot_plug",
                "title": "Devices join and leave a running host",
                "capability": "hot_plug",
                "outcome": "passed",
                "attempts": 1,
                "seconds": 10.2,
            }
        ],
        "steps": [{"action": "attach", "count": 1, "median_seconds": 5.1, "longest_seconds": 5.1}],
        "warnings": [],
        **MADE,
        "ended_at": None,
    },
    "SupportBundleSpec": {"doctor": _DOCTOR, "doctor_host": "host-1"},
    "SupportBundle": {
        "created_at": MADE["created_at"],
        "versions": {"python": "3.11.2", "database": "SQLite"},
        "settings": {"lease_seconds": 10, "admin_token": "set"},
        "doctor": _DOCTOR,
        "fabrics": [{"name": "fabric0001", "driver": "liqid"}],
        "trials": [],
        "events": [],
        "recordings": [],
    },
}
