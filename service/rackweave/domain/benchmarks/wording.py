"""What must be said beside a rate for it to be read rightly. The CLI and reports share this."""

from collections.abc import Mapping
from typing import Any


def caveats(settings: Mapping[str, Any], on_cpus: bool | None) -> list[str]:
    """Say how a run differs from what its workload's name suggests: the full model, on GPUs."""
    found = []
    if settings.get("preset") == "small":
        found.append("small preset")
    elif size := settings.get("model_size"):
        found.append(f"{size} model")
    return found + ["on CPUs"] * bool(on_cpus)
