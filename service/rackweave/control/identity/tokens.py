"""Use cases for issuing, reading and confirming tokens. Revoking is in `revocation.py`."""

import secrets
from datetime import UTC, datetime, timedelta

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.identity import access
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import FIRST_ADMIN, Membership, Principal, Role
from rackweave.domain.identity.tokens import (
    SIGN_INS,
    ConfirmedTokens,
    IssuedToken,
    Token,
    TokenKind,
    TokenPage,
    TokenSpec,
)
from rackweave.store.outbox import QUEUE
from rackweave.store.records.identity import AccountRecord, TokenRecord
from rackweave.store.transaction import Tx

_MOST_OF_A_PERSON = 100
_USUAL_OWN_LIFE = timedelta(days=90)
_LONGEST_OWN_LIFE = timedelta(days=366)
_LONGEST_LIFE = timedelta(days=36_500)


def new_secret() -> str:
    return f"rw_{secrets.token_urlsafe(32)}"


def issue(
    tx: Tx,
    account: AccountRecord,
    name: str,
    kind: TokenKind,
    secret: str,
    created_by: str,
    expires_at: datetime | None = None,
) -> TokenRecord:
    """Store a new token for an account that is new, or that the caller has locked."""
    token = TokenRecord(
        id=new_id("tok"),
        account_id=account.id,
        name=name,
        kind=kind,
        digest=access.digest(secret),
        created_by=created_by,
        created_at=tx.now,
        expires_at=expires_at and expires_at.astimezone(UTC),
    )
    token.account = account
    store.tokens.save(tx, token)
    return token


def create(tx: Tx, who: Principal, spec: TokenSpec) -> IssuedToken:
    """Issue a token for a person, or else make a service account and its one token."""
    if spec.user is None:
        account, kind = _new_service_account(tx, who, spec), TokenKind.SERVICE
    else:
        account, kind = _lock_person(tx, who, spec.user, spec.name), TokenKind.PERSONAL
    secret, expires_at = new_secret(), _expiry(tx, who, spec.expires_at)
    token = issue(tx, account, spec.name, kind, secret, who.name, expires_at)
    view = store.tokens.view(tx, token.id)
    scope = view.user or view.project or view.host
    events.record(tx, who, "token.created", token, view.role + (f" for {scope}" if scope else ""))
    return IssuedToken(**dict(view), secret=secret)


def _new_service_account(tx: Tx, who: Principal, spec: TokenSpec) -> AccountRecord:
    who.require(Role.ADMIN)
    assert spec.role is not None, "a token that is not for a user has a role"
    if spec.name == FIRST_ADMIN or service_token_named(tx, spec.name):
        raise Refusal.of_field("name", f"a token is already called '{spec.name}'", Code.NAME_TAKEN)
    account = AccountRecord(id=new_id("acc"), name=spec.name, role=spec.role)
    if spec.project is not None:
        project = lookup.project(tx, who, spec.project)
        account.set_memberships([Membership(project.id, project.name)])
    if spec.host is not None:
        account.host_id = lookup.host(tx, spec.host, lookup.fabric_id(tx, spec.fabric), "host").id
    store.accounts.save(tx, account)
    return account


def service_token_named(tx: Tx, name: str) -> bool:
    return any(token.kind is TokenKind.SERVICE for token in store.tokens.named(tx, name))


def _lock_person(tx: Tx, who: Principal, reference: str, token_name: str) -> AccountRecord:
    """Lock the person whom a new token is for, and check that they can have it."""
    _require_admin_or_person(who)
    account = store.accounts.lock(tx, lookup.user(tx, who, reference, "user").id)
    if account.id != who.account_id:
        who.require(Role.ADMIN)
    if account.disabled_at:
        raise Refusal.of_field("user", f"{account.name} is disabled", Code.WRONG_STATE)
    all_tokens = store.tokens.of_account(tx, account.id)
    names = [t.name for t in all_tokens if t.kind is TokenKind.PERSONAL and not t.revoked_at]
    if token_name in names:
        message = f"{account.name} already has a token '{token_name}'"
        raise Refusal.of_field("name", message, Code.NAME_TAKEN)
    if len(names) >= _MOST_OF_A_PERSON:
        raise Refusal(Code.IN_USE, f"{account.name} already has {len(names)} tokens; revoke one")
    return account


def _expiry(tx: Tx, who: Principal, asked: datetime | None) -> datetime | None:
    """People's own tokens always expire, so that none works for ever after they have left."""
    longest = _LONGEST_LIFE if who.role is Role.ADMIN else _LONGEST_OWN_LIFE
    if asked is not None and not tx.now < asked <= tx.now + longest:
        message = f"must be in the future, and at most {longest.days:,} days from now"
        raise Refusal.of_field("expires_at", message)
    if who.role is Role.ADMIN:
        return asked
    # A program must not be able to get past its token's expiry by making another.
    presented = own(tx, who)
    limit = presented.expires_at if presented.kind is TokenKind.PERSONAL else None
    if asked and limit and asked > limit:
        message = f"must not be after {limit:%F %T} UTC, when the token that you are using expires"
        raise Refusal.of_field("expires_at", message)
    return asked or min(filter(None, (limit, tx.now + _USUAL_OWN_LIFE)))


def _require_admin_or_person(who: Principal) -> None:
    if not who.is_person:
        who.require(Role.ADMIN)


def find(tx: Tx, who: Principal, reference: str) -> TokenRecord:
    """Find a token that the caller may manage: a person their own, and an admin any."""
    _require_admin_or_person(who)
    return lookup.token(tx, who, reference)


def page(tx: Tx, who: Principal, request: PageRequest, user: str | None = None) -> TokenPage:
    _require_admin_or_person(who)
    account_id = user and lookup.user(tx, who, user, "user").id
    if account_id not in (None, who.account_id):
        who.require(Role.ADMIN)
    return store.tokens.page(tx, request, account_id if who.role is Role.ADMIN else who.account_id)


def get(tx: Tx, who: Principal, reference: str) -> Token:
    return store.tokens.view(tx, find(tx, who, reference).id)


def own(tx: Tx, who: Principal) -> Token:
    return store.tokens.view(tx, who.credential.token_id)


def suspended(tx: Tx, who: Principal) -> list[Token]:
    who.require(Role.ADMIN)
    return store.tokens.suspended(tx)


def confirm(tx: Tx, who: Principal, reference: str) -> Token:
    """Let a token that a restore suspended work again. Safe to repeat."""
    who.require(Role.ADMIN)
    token = lookup.token(tx, who, reference)
    if token.revoked_at is not None:
        raise Refusal(Code.WRONG_STATE, f"the token '{token.name}' is revoked; issue a new one")
    if token.suspended_at is not None:
        mark_confirmed(tx, who, token, "confirmed")
    return store.tokens.view(tx, token.id)


def confirm_all(tx: Tx, who: Principal) -> ConfirmedTokens:
    """Confirm every token, and every person, that a restore suspended."""
    who.require(Role.ADMIN)
    tx.lock_admission()
    for person in store.accounts.suspended(tx):
        confirm_person(tx, who, store.accounts.lock(tx, person.id), "confirmed")
    return ConfirmedTokens(confirmed=[confirm(tx, who, token.id) for token in suspended(tx, who)])


def confirm_person(tx: Tx, who: Principal | None, account: AccountRecord, message: str) -> None:
    """Let a locked person whom a restore suspended sign in again."""
    account.suspended_at = None
    store.accounts.save(tx, account)
    events.record(tx, who, "user.confirmed", account, message)


def mark_confirmed(tx: Tx, who: Principal | None, token: TokenRecord, message: str) -> None:
    token.suspended_at = None
    store.tokens.save(tx, token)
    events.record(tx, who, "token.confirmed", token, message)
    tx.announce(QUEUE)  # Its queued requests may start now.


def mark_revoked(tx: Tx, who: Principal | None, token: TokenRecord, message: str) -> None:
    token.revoked_at, token.suspended_at = tx.now, None
    store.tokens.save(tx, token)
    events.record(tx, who, "token.revoked", token, message)


def delete_sign_in(tx: Tx, token: TokenRecord) -> None:
    """Delete a `login` or `console` token with its sessions, and end its waiting requests."""
    store.tokens.delete(tx, token)
    tx.announce(token.id)


def suspend_or_revoke_all(tx: Tx, revoke: bool) -> list[str]:
    """After a restore, suspend or revoke every token. Returns the names of the suspended ones.

    The backup cannot tell which tokens were revoked, or which sessions ended, after it was made.
    """
    store.sessions.delete_all(tx)
    store.sign_in_codes.delete_all(tx)
    store.enrolments.delete_all(tx)
    store.tokens.delete(tx, *(token for token in store.tokens.live(tx) if token.kind in SIGN_INS))
    live = store.tokens.live(tx)
    for token in live:
        if revoke:
            mark_revoked(tx, None, token, "revoked by a restore")
        else:
            token.suspended_at = tx.now
            events.record(tx, None, "token.suspended", token, "suspended by a restore")
    store.tokens.save(tx, *live)
    return [] if revoke else [token.name for token in live]
