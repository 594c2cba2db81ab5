"""Use cases for the console's sessions. Each hangs on a token, which the browser never keeps."""

import secrets
from datetime import timedelta

from rackweave import store
from rackweave.control.identity import access, tokens
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, Principal
from rackweave.domain.identity.tokens import TokenKind
from rackweave.store.transaction import Tx

MOST_FOR_A_TOKEN = 100


def begin(tx: Tx, token_secret: str, seconds: float) -> str:
    """Open a session with a token that someone has pasted, and return the session's secret."""
    who = access.authenticate(tx, token_secret)
    if not who.is_person:  # Someone who is in no project yet is shown how to join one.
        who.require(*READERS)
    return add(tx, who.credential.token_id, seconds)


def add(tx: Tx, token_id: str, seconds: float) -> str:
    secret = secrets.token_urlsafe(32)
    store.sessions.trim(tx, token_id, MOST_FOR_A_TOKEN - 1)
    store.sessions.add(tx, access.digest(secret), token_id, tx.now + timedelta(seconds=seconds))
    return secret


def authenticate(tx: Tx, secret: str) -> Principal:
    digest = access.digest(secret)
    if token := store.sessions.token_of(tx, digest):
        return access.require_valid(tx, token).principal(session_digest=digest)
    raise Refusal(Code.UNAUTHENTICATED, "the session has ended")


def end(tx: Tx, who: Principal) -> None:
    store.sessions.delete(tx, who.credential.session_digest)
    for token in store.tokens.by_ids(tx, [who.credential.token_id]):
        if token.kind is TokenKind.CONSOLE:
            tokens.delete_sign_in(tx, token)
