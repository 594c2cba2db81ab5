"""The control plane as one thing to open, run and close."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path

from rackweave.control import access
from rackweave.control.janitor import Janitor
from rackweave.control.reconciler import Reconciler
from rackweave.control.relay import Relay
from rackweave.control.signals import Signals
from rackweave.control.storage.storekeeper import Storekeeper
from rackweave.control.sweeper import Sweeper
from rackweave.control.usher import Usher
from rackweave.domain.errors import Code, Refusal
from rackweave.settings import ServerSettings
from rackweave.store import migrate
from rackweave.store.database import Database, ping

log = logging.getLogger(__name__)

_SHORTEST_SAFE_TOKEN = 20


class Service:
    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self.signals = Signals()
        self.database = Database(settings.database, self.signals.publish, settings.lease_seconds)
        self.agent_patience = timedelta(seconds=settings.agent_timeout_seconds)

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.callback(self.database.close)
            try:
                self.settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                why = f"cannot be used as a folder: {error.strerror}"
                raise Refusal.of_field(
                    "RACKWEAVE_DATA_DIR", f"{self.settings.data_dir} {why}"
                ) from None
            stack.enter_context(self.database.served())
            migrate.upgrade(self.database)
            log.info("the database is %s", self.database)
            self._set_up_admin()
            for part in (
                *(() if self.database.is_sqlite else [Relay(self.database, self.signals)]),
                Reconciler(self.database, self.signals, self.settings),
                Janitor(self.database, self.signals, self.settings),
                Storekeeper(self.database, self.signals),
                Usher(self.database, self.signals),
                Sweeper(self.database, self.signals),
            ):
                part.start()
                stack.callback(part.stop)
            yield

    def check_ready(self) -> None:
        if self.signals.closed:
            raise Refusal(Code.UNAVAILABLE, "the server is stopping")
        self.database.glance(ping)

    def _set_up_admin(self) -> None:
        if self.settings.admin_token is not None:
            secret = self.settings.admin_token.get_secret_value()
            if len(secret) < _SHORTEST_SAFE_TOKEN:
                log.warning("RACKWEAVE_ADMIN_TOKEN is short enough to guess; make it longer")
            if not self.database.write(access.bootstrap, secret, exclusive=True):
                log.warning("RACKWEAVE_ADMIN_TOKEN was revoked; set it to a new value")
            return
        path = self.settings.admin_token_file
        while not self.database.write(access.bootstrap, _kept_secret(path), exclusive=False):
            path.unlink()  # It was revoked, which is how it is replaced.
        log.info("the admin token is in %s", path)


def _kept_secret(path: Path) -> str:
    if path.exists() and (secret := path.read_text().strip()):
        return secret
    secret = access.new_secret()
    path.unlink(missing_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(secret + "\n")
    return secret
