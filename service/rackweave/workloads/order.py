"""The folder through which a run hears from the agent, and answers it."""

import json
import os
from pathlib import Path
from typing import Any


class WorkloadError(Exception):
    """A run cannot go on. The message is for the user, and says what to do."""


class DoesNotFit(WorkloadError):
    """The batch is too large for the memory. That is a finding, and is reported as one."""


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def has(self, name: str) -> bool:
        return (self.path / f"{name}.json").exists()

    def read(self, name: str) -> dict[str, Any]:
        document: dict[str, Any] = json.loads((self.path / f"{name}.json").read_text())
        return document

    def write(self, name: str, document: dict[str, Any]) -> None:
        """In one step, because the agent reads while we write."""
        draft = self.path / f"{name}.{os.getpid()}"
        draft.write_text(json.dumps(document, allow_nan=False))
        draft.replace(self.path / f"{name}.json")

    def progress(self, phase: str, step: int = 0, total: int = 0, **more: Any) -> None:
        blank = {"loss": None, "rate": None, "unit": ""}
        self.write("progress", {"phase": phase, "step": step, "total_steps": total} | blank | more)

    def fail(self, error: Exception) -> None:
        """The first failure stands: those after it are usually other ranks losing their peer."""
        ours = isinstance(error, WorkloadError)
        message = str(error) if ours else f"{type(error).__name__}: {error}"
        if not self.has("error"):
            print(f"error: {message}", flush=True)
            self.write("error", {"error": message, "does_not_fit": isinstance(error, DoesNotFit)})
