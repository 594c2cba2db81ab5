"""Making one-time sign-in codes, and trading them for a sign-in.

An invitation and an approved `rackweave login` are both such a code.
"""

import secrets
from datetime import timedelta
from typing import Any

from rackweave import store
from rackweave.control.identity import access, tokens, users
from rackweave.control.signin import group_mappings, sign_ins
from rackweave.control.signin.sign_ins import Session
from rackweave.domain.common.ids import new_id
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.tokens import IssuedToken
from rackweave.domain.signin import CodeKind, LoginClaim
from rackweave.settings import ServerSettings
from rackweave.store.records.identity import AccountRecord
from rackweave.store.records.signin import SignInCodeRecord
from rackweave.store.transaction import Tx

_LINKS = (CodeKind.INVITATION, CodeKind.OWN_LINK)


def add(tx: Tx, kind: CodeKind, life: timedelta, **fields: Any) -> str:
    """Store a new code, and return its secret."""
    store.sign_in_codes.delete_expired(tx)
    secret = secrets.token_urlsafe(32)
    code = SignInCodeRecord(
        id=new_id("cod"),
        kind=kind,
        digest=access.digest(secret),
        created_at=tx.now,
        expires_at=tx.now + life,
        **fields,
    )
    store.sign_in_codes.save(tx, code)
    return secret


def is_waiting(tx: Tx, secret: str) -> bool:
    """Whether this is a login request that nobody has approved yet."""
    return _find(tx, secret).account_id is None


def trade_for_token(tx: Tx, claim: LoginClaim, settings: ServerSettings) -> IssuedToken:
    machine = _find(tx, claim.secret).machine or claim.machine
    return sign_ins.on_machine(tx, _admit(tx, claim.secret, settings, *CodeKind), machine)


def trade_for_session(tx: Tx, secret: str, settings: ServerSettings) -> Session:
    account = _admit(tx, secret, settings, *_LINKS)
    seconds = settings.session_seconds if account.issuer else None
    return sign_ins.in_browser(tx, account, seconds, "with a link")


def _admit(tx: Tx, secret: str, settings: ServerSettings, *kinds: CodeKind) -> AccountRecord:
    is_invitation = _find(tx, secret).kind is CodeKind.INVITATION
    account = use_up(tx, secret, *kinds)
    # An admin can let in someone whom no provider confirms any more, but without their groups.
    has_no_provider = settings.oidc_issuer is None or account.must_sign_in(tx.now)
    if is_invitation and account.issuer and has_no_provider:
        group_mappings.unlink(tx, account, "they accepted an invitation in place of the provider")
    return account


def use_up(tx: Tx, secret: str, *kinds: CodeKind) -> AccountRecord:
    """Delete a code of one of these kinds, and return its person, locked."""
    code = _find(tx, secret)
    if code.kind not in kinds or code.account_id is None:
        raise Refusal(Code.FORBIDDEN, "this link cannot be used in this way")
    account = users.lock(tx, code.account_id)
    if not store.sign_in_codes.delete(tx, code):
        raise _ended()
    if account.suspended_at and code.kind is CodeKind.INVITATION:
        tokens.confirm_person(tx, None, account, "an admin invited them after the restore")
    return account


def _find(tx: Tx, secret: str) -> SignInCodeRecord:
    code = store.sign_in_codes.with_digest(tx, access.digest(secret))
    if code is None or (code.invited_by_id and not access.is_still_admin(tx, code.invited_by_id)):
        raise _ended()
    return code


def _ended() -> Refusal:
    detail = "this link or code was already used, has expired or was withdrawn; get a new one"
    return Refusal(Code.NOT_FOUND, detail)
