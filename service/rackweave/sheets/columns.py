"""The columns that a model has in an export."""

from collections.abc import Iterator
from typing import get_args, get_origin

from pydantic import BaseModel

Path = tuple[str, ...]
"""The names that lead to a field, such as `("link", "width")`."""

_LABELS = "labels"
# Programs read CSV by position, so a field that a model gains goes at the end of the row.
_LAST = (
    *("result_gpu_use", "result_gpu_watts", "result_link_mbytes_per_s", "result_predicted_rate"),
    *("result_model_size", "result_on_cpus", "job_id"),
    *("present", "agentless", "has_uncleaned_drive", "trial_id", "managed_by"),
    "agent_project_data_roots",
)


def of(model: type[BaseModel]) -> list[Path]:
    """Returns a path for each field except `labels`, whose columns depend on the data."""
    return sorted(_fields(model), key=lambda path: heading(path) in _LAST)


def _fields(model: type[BaseModel]) -> Iterator[Path]:
    for name, field in model.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        inner = [k for k in kinds if not get_origin(k) and isinstance(k, type)]
        if models := [kind for kind in inner if issubclass(kind, BaseModel)]:
            yield from ((name, *path) for path in _fields(models[0]))
        elif name != _LABELS:
            yield (name,)


def of_label(key: str) -> Path:
    return _LABELS, key


def heading(path: Path) -> str:
    return ("." if path[0] == _LABELS else "_").join(path)


def label_heading(key: str) -> str:
    return heading(of_label(key))
