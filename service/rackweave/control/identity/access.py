"""Finding out who a request is from, by the secret that it presents."""

import hashlib
from collections.abc import Collection
from contextlib import suppress

from rackweave import store
from rackweave.domain.errors import Code, Refusal, Suspended
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.identity.tokens import SIGN_INS
from rackweave.store.records.identity import AccountRecord, TokenRecord
from rackweave.store.transaction import Tx


def digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would only slow every request.
    return hashlib.sha256(secret.encode()).hexdigest()


def authenticate(tx: Tx, secret: str) -> Principal:
    return require_valid(tx, store.tokens.with_digest(tx, digest(secret))).principal()


def require_valid(tx: Tx, token: TokenRecord | None) -> TokenRecord:
    """Return the token if it works now, and otherwise refuse with the reason."""
    if token and token.expires_at and token.expires_at <= tx.now:
        way_out = "run `rackweave login`" if token.kind in SIGN_INS else "make a new one"
        detail = f"the token expired at {token.expires_at:%F %T} UTC; {way_out}"
        raise Refusal(Code.UNAUTHENTICATED, detail)
    if token is None or token.revoked_at or token.account.disabled_at:
        raise Refusal(Code.UNAUTHENTICATED, "the token is unknown or was revoked")
    if token.suspended_at is not None:
        reference = token.id if token.user else token.name  # People's tokens share names.
        detail = (
            "the token is suspended, because the site was restored from a backup; "
            f"an admin confirms it with `rackweave token confirm {reference}`"
        )
        # An agent of any release exits when it is refused, but waits when it is told to retry.
        code = Code.UNAVAILABLE if token.account.role is Role.AGENT else Code.UNAUTHENTICATED
        raise Suspended(code, detail)
    if token.account.must_sign_in(tx.now):
        detail = (
            f"the identity provider must confirm the groups of {token.account.name} again; "
            "sign in to the console, or run `rackweave login`, and this token will work again"
        )
        raise Suspended(Code.UNAUTHENTICATED, detail)
    return token


def require_unrevoked(tx: Tx, who: Principal) -> None:
    """Check the caller's access again, for a request that has waited since the first check."""
    if refusal := lost_access(tx, [who]).get(who):
        raise refusal


def lost_access(tx: Tx, callers: Collection[Principal]) -> dict[Principal, Refusal]:
    """Find the callers who may no longer see all that they could when their requests began."""
    current: dict[str, Principal] = {}
    for token in store.tokens.by_ids(tx, {who.credential.token_id for who in callers}):
        with suppress(Refusal):
            current[token.id] = require_valid(tx, token).principal()
    refusals = {}
    for who in callers:
        if (holder := current.get(who.credential.token_id)) is None:
            refusals[who] = Refusal(Code.UNAUTHENTICATED, "the token was revoked, or has expired")
        elif not holder.sees_all_that(who):
            refusals[who] = Refusal(Code.UNAVAILABLE, "your projects have changed; try again")
    return refusals


def _why_inactive(tx: Tx, account: AccountRecord) -> str | None:
    """Why an account may no longer act at all. None if it may."""
    if account.is_person:
        return f"{account.name} was disabled" if account.disabled_at else None
    is_revoked = all(token.revoked_at for token in store.tokens.of_account(tx, account.id))
    return f"the token '{account.name}' was revoked" if is_revoked else None


def is_still_admin(tx: Tx, account_id: str) -> bool:
    """An admin has seen each secret that they made, so such a secret ends when this is false."""
    account = store.accounts.get(tx, account_id)
    return account.role is Role.ADMIN and not _why_inactive(tx, account)


def why_barred(tx: Tx, account: AccountRecord, project: str) -> str | None:
    """Why an account may no longer start work in a project, given by name or id. None if it may."""
    if (why := _why_inactive(tx, account)) or not account.is_person:
        return why
    is_member = any(project in (each.project, each.project_id) for each in account.memberships)
    return None if is_member or account.role is Role.ADMIN else f"{account.name} left the project"


def on_behalf_of(tx: Tx, account: AccountRecord) -> Principal:
    """The principal that the server uses to go on with an account's work, such as a sweep."""
    if account.is_person:
        return account.principal()
    return store.tokens.of_account(tx, account.id)[0].principal()
