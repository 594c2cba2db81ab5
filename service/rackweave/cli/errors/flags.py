"""Rewriting the field names in the server's messages as the flags that the user typed."""

import re

_AXES = ("nodes", "gpus", "precision", "strategy", "backend", "p2p", "storage")
_FLAGS = {
    "job.data.": "data.",
    "job.drive_as_scratch": "drive_as_scratch",
    "job.cold_reads": "--cold-reads",
    "matrix.workload": "WORKLOAD",
    "matrix.batch_size": "--batch-size",
    **{f"matrix.{axis}": f"--{axis}" for axis in _AXES},
    "mix_gpu_models": "--mix-gpu-models",
    "same_chassis": "--same-chassis",
    "same_socket": "--same-socket",
    "allow_power_cycle": "--allow-power-cycle",
    "force=true": "--force",
    "lease_seconds": "--lease",
    "expires_at:": "--expires:",
    "replace: required": "--replace: required",
    "host: the enrolment token": "--host: the enrolment token",
    "size_gib": "--size",
    "fill_from": "--from",
    "node_count": "--nodes",
    "estimate.single_gpu_rate": "--single-gpu-rate",
    "single_gpu_rate": "--single-gpu-rate",
    "set gpu_model": "set --measured-on",
    "data.volume": "--volume",
    "data.images": "--images",
    "data.shards": "--shards",
    "data.directory": "--directory",
    "drive_as_scratch": "--drive-as-scratch",
    'batch_size "max"': "--batch-size max",
    "data.source": "--source",
    "data.target": "--target",
    "data.text": "--text",
    "Send your own as an object: the server reads no files": "Give a file with --topology",
}


def fields_to_flags(message: str) -> str:
    for field, flag in _FLAGS.items():
        # Skip a match inside a longer path: that is a position in the user's file, not a flag.
        message = re.sub(rf"(?<![\w.-]){re.escape(field)}", flag, message)
    return message
