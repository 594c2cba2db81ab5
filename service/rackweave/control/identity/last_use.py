"""Keeping track of when each token was last used, without making every request a write."""

from datetime import UTC, datetime, timedelta

from rackweave import store
from rackweave.store.database import Database

_PRECISION = timedelta(minutes=1)


class LastUse:
    """Collects uses in memory. Housekeeping saves them, and so does listing the tokens."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._noted: dict[str, datetime] = {}
        self._saved: dict[str, datetime] = {}

    def note(self, token_id: str) -> None:
        self._noted.setdefault(token_id, datetime.now(UTC))

    def save(self) -> None:
        noted = self._noted.copy()
        if unsaved := {key: at for key, at in noted.items() if self._saved.get(key) != at}:
            self._database.write(store.tokens.note_use, unsaved)
        self._saved = noted
        # Drop uses that are over a minute old, so that each token's next use is noted and saved.
        for key, at in noted.items():
            if datetime.now(UTC) - at > _PRECISION:
                self._noted.pop(key, None)
