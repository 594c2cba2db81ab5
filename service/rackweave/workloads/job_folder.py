"""The folder of JSON files through which a workload and the agent communicate."""

import json
import os
from pathlib import Path
from typing import Any


class WorkloadError(Exception):
    """A run cannot go on. The message is for the user, and says what to do."""


class DoesNotFit(WorkloadError):
    """The batch is too large for the memory. This is reported under its own cause."""


class JobFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def has(self, name: str) -> bool:
        return (self.path / f"{name}.json").exists()

    def read(self, name: str) -> dict[str, Any]:
        document: dict[str, Any] = json.loads((self.path / f"{name}.json").read_text())
        return document

    def write(self, name: str, document: dict[str, Any]) -> None:
        """Write a file atomically, because the agent may be reading it."""
        draft = self.path / f"{name}.{os.getpid()}"
        draft.write_text(json.dumps(document, allow_nan=False))
        draft.replace(self.path / f"{name}.json")

    def progress(self, phase: str, step: int = 0, total: int = 0, **more: Any) -> None:
        blank = {"loss": None, "rate": None, "unit": ""}
        self.write("progress", {"phase": phase, "step": step, "total_steps": total} | blank | more)

    def fail(self, error: Exception) -> None:
        """Record the error. The first is kept: later ones are usually ranks losing their peer."""
        ours = isinstance(error, WorkloadError)
        message = str(error) if ours else f"{type(error).__name__}: {error}"
        if not self.has("error"):
            print(f"error: {message}", flush=True)
            causes = {
                "does_not_fit": isinstance(error, DoesNotFit),
                "permission_denied": _was_denied(error),
            }
            self.write("error", {"error": message, **causes})


def in_brief(error: Exception) -> str:
    """The error's type and first lines. A compiler's message can fill pages."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return f"{type(error).__name__}: {' '.join(lines[:2])[:300]}"


def _was_denied(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, is a PermissionError."""
    while error is not None and not isinstance(error, PermissionError):
        error = error.__cause__ or error.__context__
    return error is not None
