"""The first admin's token, which comes from RACKWEAVE_ADMIN_TOKEN or the file `admin-token`."""

import logging
import os
from pathlib import Path

from rackweave import store
from rackweave.control.events import events
from rackweave.control.identity import access, tokens
from rackweave.domain.common.ids import new_id
from rackweave.domain.events import SYSTEM
from rackweave.domain.identity.access import DEFAULT_PROJECT, FIRST_ADMIN, Role
from rackweave.domain.identity.tokens import TokenKind
from rackweave.settings import ServerSettings
from rackweave.store.database import Database
from rackweave.store.records.identity import AccountRecord, ProjectRecord
from rackweave.store.transaction import Tx

log = logging.getLogger(__name__)

_SHORTEST_SAFE_TOKEN = 20


def set_up(database: Database, settings: ServerSettings) -> None:
    if settings.admin_token is None:
        path = settings.admin_token_file
        while not database.write(_bootstrap, _secret_in(path), replaces_others=False):
            path.unlink()  # It was revoked, or a restore suspended it, so we make another.
        log.info("the admin token is in %s", path)
        return
    secret = settings.admin_token.get_secret_value()
    if len(secret) < _SHORTEST_SAFE_TOKEN:
        log.warning("RACKWEAVE_ADMIN_TOKEN is short enough to guess; make it longer")
    database.write(_end_suspension, secret, _revocation_file(settings, secret).exists())
    if not database.write(_bootstrap, secret, replaces_others=True):
        log.warning("RACKWEAVE_ADMIN_TOKEN was revoked; set it to a new value")
        note_if_revoked(database, settings)


def note_if_revoked(database: Database, settings: ServerSettings) -> None:
    """Record that RACKWEAVE_ADMIN_TOKEN is revoked in a file, which a restore does not undo."""
    if settings.admin_token is None:
        return
    secret = settings.admin_token.get_secret_value()
    token = database.read(store.tokens.with_digest, access.digest(secret))
    if token and token.revoked_at:
        _revocation_file(settings, secret).touch(mode=0o600)


def _bootstrap(tx: Tx, secret: str, replaces_others: bool) -> bool:
    """Set up the default project and the admin's token. False if that is revoked or suspended.

    A new RACKWEAVE_ADMIN_TOKEN replaces the earlier ones. A token that a server made for itself
    does not, since each server on this database may have its own.
    """
    if not store.projects.named(tx, DEFAULT_PROJECT):
        project = ProjectRecord(id=new_id("prj"), name=DEFAULT_PROJECT, created_at=tx.now)
        store.projects.save(tx, project)
    if known := store.tokens.with_digest(tx, access.digest(secret)):
        return known.revoked_at is None and known.suspended_at is None
    for earlier in store.tokens.live(tx):
        if replaces_others and earlier.from_settings:
            tokens.mark_revoked(tx, None, earlier, "replaced by RACKWEAVE_ADMIN_TOKEN")
    account = AccountRecord(id=new_id("acc"), name=FIRST_ADMIN, role=Role.ADMIN)
    if tokens.service_token_named(tx, FIRST_ADMIN):
        account.name += f"-{account.id[-6:]}"
    store.accounts.save(tx, account)
    token = tokens.issue(tx, account, account.name, TokenKind.SERVICE, secret, SYSTEM)
    token.from_settings = True
    store.tokens.save(tx, token)
    events.record(tx, None, "token.created", token, "set the admin token")
    return True


def _end_suspension(tx: Tx, secret: str, was_revoked: bool) -> None:
    """End a restore's suspension of RACKWEAVE_ADMIN_TOKEN: confirm it, or revoke it again."""
    token = store.tokens.with_digest(tx, access.digest(secret))
    if token is None or token.suspended_at is None:
        return
    if was_revoked:
        tokens.mark_revoked(tx, None, token, "it was revoked after the backup was made")
    else:
        tokens.mark_confirmed(tx, None, token, "confirmed by RACKWEAVE_ADMIN_TOKEN")


def _revocation_file(settings: ServerSettings, secret: str) -> Path:
    return settings.data_dir / f"revoked-{access.digest(secret)[:16]}"


def _secret_in(path: Path) -> str:
    """Read the secret from its file, or write a new one there that only we can read."""
    if path.exists() and (secret := path.read_text().strip()):
        return secret
    secret = tokens.new_secret()
    path.unlink(missing_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(secret + "\n")
    return secret
