"""Examples of users' jobs and their files."""

from typing import Any

from rackweave.api.examples.composing import IN_BIG, MADE, TIME

_DIGEST = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
_FILE = {"path": "checkpoint.pt", "digest": _DIGEST, "bytes": 327_657_928}
_SCRIPT = {"name": "train", "code": _DIGEST, "script": "train.py", "arguments": ["--lr", "3e-4"]}

EXAMPLES: dict[str, dict[str, Any]] = {
    "JobSpec": {**_SCRIPT, "devices": [{"kind": "gpu", "count": 4}]},
    "Job": {
        "id": "job_019cadd1a2b3c4d5e6f711",
        **_SCRIPT,
        "project": "vision",
        "state": "running",
        "reason": None,
        "cause": None,
        "exit_status": None,
        "requirements": "requirements.txt",
        "variables": ["HF_TOKEN"],
        "restarts": 3,
        "restarts_used": 0,
        **IN_BIG,
        "attempts": [
            {
                "number": 1,
                "state": "running",
                "reason": None,
                "cause": None,
                "exit_status": None,
                "hosts": ["host-1"],
                "started_at": TIME,
                "ended_at": None,
            }
        ],
        "progress": None,
        "measurement": {"seconds": 310.2, "rate": 5120.0, "unit": "tokens/s", "gpu_use": 0.93},
        "simulated_fabric": False,
        "output_files": 1,
        "output_bytes": _FILE["bytes"],
        "outputs_deleted_at": None,
        **MADE,
        "ended_at": None,
    },
    "StoredFile": {"digest": _DIGEST, "bytes": 48_213},
    "OutputFile": _FILE,
    "Outputs": {"files": [_FILE]},
    "OutputChanges": {"written": [_FILE], "removed": ["checkpoint.old"]},
    "Variables": {"env": {"WANDB_MODE": "offline"}, "secrets": {}},
}
