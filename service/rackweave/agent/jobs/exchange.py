"""The JSON files through which the agent and a job talk, in a folder that the job can change."""

import json
import os
from pathlib import Path

from rackweave.remote import Json


def write(folder: Path, name: str, text: str) -> None:
    draft = folder / f"{name}.draft"
    with draft.open("x") as file:  # "x" never follows a link that the job's user made.
        file.write(text)
        os.fchmod(file.fileno(), 0o644)
    draft.replace(draft.with_suffix(".json"))


def read(folder: Path, name: str) -> Json | None:
    # The folder belongs to the job's user, who must not redirect root to another file.
    def opener(path: str, flags: int) -> int:
        return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)

    try:
        with open(folder / f"{name}.json", "rb", opener=opener) as file:
            document = json.loads(file.read(2**20) or "")
    except (OSError, ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None
