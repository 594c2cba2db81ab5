"""Examples of maintenance windows and of a fabric's timeline."""

from typing import Any

from rackweave.api.examples.composing import MADE

_PERIOD = {"starts_at": "2027-03-09T08:00:00Z", "ends_at": "2027-03-09T11:00:00Z"}
_SPEC = {"fabric": "pod", "host": "host-1", **_PERIOD, "note": "New firmware"}
_WINDOW: dict[str, Any] = {
    "id": "mnt_019cadd1a2b3c4d5e6f720",
    **_SPEC,
    "switch": None,
    "affected": [],
    **MADE,
}
_COURSE = {
    "kind": "reservation",
    "starts_at": "2027-03-10T08:00:00Z",
    "ends_at": "2027-03-10T11:00:00Z",
    "id": "cmp_019cadd1a2b3c4d5e6f704",
    "name": "course",
    "project": "vision",
    "owner": "ada@example.org",
    "devices": ["gpu0", "gpu1"],
    "at_risk": False,
}

EXAMPLES: dict[str, dict[str, Any]] = {
    "MaintenanceWindowSpec": _SPEC,
    "MaintenanceWindow": _WINDOW,
    "Timeline": {
        "fabric": "pod",
        "since": "2027-03-08T00:00:00Z",
        "until": "2027-03-15T00:00:00Z",
        "hosts": [
            {
                "host": "host-1",
                "host_id": "hst_019cadd1a2b3c4d5e6f702",
                "switch": "tor",
                "entries": [
                    {"kind": "maintenance", **_PERIOD, "id": _WINDOW["id"], "name": "New firmware"},
                    _COURSE,
                ],
            }
        ],
        "windows": [_WINDOW],
    },
}
