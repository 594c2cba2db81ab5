"""An example of an attempt to back the site up."""

from typing import Any

from rackweave.api.examples.composing import TIME

EXAMPLES: dict[str, dict[str, Any]] = {
    "BackupAttempt": {
        "id": "bkp_019cadd1a2b3c4d5e6f712",
        "machine": "control-1",
        "file": "/var/lib/rackweave-backups/rackweave-20270114T030000Z.gz",
        "size_bytes": 1_204_881,
        "error": None,
        "by_timer": True,
        "overdue_at": TIME,
        "ended_at": TIME,
    },
}
