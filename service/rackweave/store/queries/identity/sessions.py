"""Storing the console's sessions. Each is known by the digest of its secret."""

from datetime import datetime

import sqlalchemy as sa

from rackweave.store.queries.identity.tokens import TOKENS, load
from rackweave.store.records.identity import TokenRecord
from rackweave.store.tables import sessions, tokens
from rackweave.store.transaction import Tx

_TOKEN_OF = TOKENS.join(sessions, sessions.c.token_id == tokens.c.id).where(
    sessions.c.digest == sa.bindparam("session"),
    sessions.c.expires_at > sa.bindparam("now"),
)


def token_of(tx: Tx, digest: str) -> TokenRecord | None:
    """The token that opened a session. None if the session has ended."""
    return next(iter(load(tx, _TOKEN_OF, session=digest, now=tx.now)), None)


def add(tx: Tx, digest: str, token_id: str, expires_at: datetime) -> None:
    tx.run(sessions.insert(), digest=digest, token_id=token_id, expires_at=expires_at)


def trim(tx: Tx, token_id: str, most: int) -> None:
    """Delete every expired session, and all but the newest `most` of this token's."""
    own = sa.select(sessions.c.digest).where(sessions.c.token_id == token_id)
    surplus = sessions.c.digest.in_(own.order_by(sessions.c.expires_at.desc()).offset(most))
    tx.run(sessions.delete().where(surplus | (sessions.c.expires_at <= tx.now)))


def delete(tx: Tx, digest: str | None) -> None:
    tx.run(sessions.delete().where(sessions.c.digest == digest))


def delete_all(tx: Tx) -> None:
    tx.run(sessions.delete())
