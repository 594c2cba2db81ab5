"""Rewriting the field names in the server's messages as the flags that the user typed."""

import re
from collections.abc import Mapping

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
    "the mode `time_to_loss`": "--mode time_to_loss",
    "the preset `full`": "--preset full",
    "the format raw": "--raw",
    "the access read_write": "--write",
    "unless like names": "unless --like names",
    "is also in mute": "is also in --mute",
    "with one chassis only preferred": "with --same-chassis preferred",
    "with one CPU socket only preferred": "with --same-socket preferred",
    "Send your own as an object: the server reads no files": "Give a file with --topology",
}
# The flags that may set a field, besides the one that is named after it.
_OTHER_FLAGS = {
    "count": "gpus nvme nics fpgas memory-devices quota person-quota",
    "model": "gpu-model quota person-quota",
    "gpu_model": "measured-on",
    "total_gib": "memory",
    "min_memory_gib": "min-gpu-memory",
    "min_capacity_gib": "min-nvme-capacity",
    "starts_at": "start",
    "ends_at": "until",
    "starts_on": "from",
    "check_interval_seconds": "check-every",
    "format": "raw",
    "muted": "mute",
    "work": "only",
}

CommandFlags = Mapping[str, bool]
"""The flags of the command that is running, and whether the user gave each."""


def with_flags_of(command: CommandFlags, message: str, fields: list[str]) -> str:
    """Rewrite the `fields` that a refusal blames, and others that it names, as flags."""
    for field in fields:
        if flag := _flag_for(field, command):
            message = re.sub(rf"(^|; ){re.escape(field)}: ", rf"\1{flag}: ", message)
    # Elsewhere, only a word with an underscore or after "combined with" is taken for a field.
    return re.sub(
        r"(?:(?<![\w.'/=-])[a-z]+(?:_[a-z]+)+|(?<=combined with )[a-z]+)(?![\w'/=-])",
        lambda found: _flag_for(found[0], command) or found[0],
        fields_to_flags(message),
    )


def _flag_for(field: str, command: CommandFlags) -> str | None:
    """The flag that sets a field such as `devices[0].count`, or else the part that holds it."""
    for part in reversed(re.sub(r"\[\d+\]", "", field).split(".")):
        bare = re.sub(r"_(seconds|gib)$", "", part)
        words = [part, bare, bare.removesuffix("s"), *_OTHER_FLAGS.get(part, "").split()]
        flags = [
            f for word in dict.fromkeys(words) if (f := f"--{word}".replace("_", "-")) in command
        ]
        if given := [flag for flag in flags if command[flag]]:
            return " or ".join(given)
        if len(flags) == 1 and part == field:
            return flags[0]
    return None


def fields_to_flags(message: str) -> str:
    message = re.sub(r"it would fit as (\w+(?: or \w+)*)", _as_protections, message)
    message = re.sub(r"^data: (\w+ takes )([\w, ]+)", _as_data_flags, message)
    for field, flag in _FLAGS.items():
        # Skip a match inside a longer path: that is a position in the user's file, not a flag.
        message = re.sub(rf"(?<![\w.-]){re.escape(field)}", flag, message)
    return message


def _as_protections(found: re.Match[str]) -> str:
    return "it would fit with --protection " + found[1].replace(" or ", " or --protection ")


def _as_data_flags(found: re.Match[str]) -> str:
    return found[1] + re.sub(r"\b(?!and\b|or\b)(?=\w)", "--", found[2])
