"""The file in which `rackweave login` keeps a server's address and its token."""

import json
from pathlib import Path
from typing import NamedTuple

from rackweave.common import durable, environment


class SavedLogin(NamedTuple):
    url: str
    token: str


def path() -> Path:
    return environment.data_dir() / "login.json"


def load() -> SavedLogin | None:
    """The saved login. A file that cannot be read counts as none, and a new login replaces it."""
    try:
        saved = json.loads(path().read_bytes())
        return SavedLogin(str(saved["url"]), environment.clean_token(str(saved["token"])))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def save(login: SavedLogin) -> None:
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with durable.replacing(path()) as file:  # Only its owner can read it.
        file.write(json.dumps(login._asdict()).encode())
