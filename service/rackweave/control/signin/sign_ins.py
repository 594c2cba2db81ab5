"""Starting and ending sign-ins. Each is a token of the kind `console` or `login`."""

from datetime import timedelta
from typing import Any, NamedTuple

from rackweave import store
from rackweave.control.events import events
from rackweave.control.identity import access, sessions, tokens
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.identity.tokens import SIGN_IN_LIFE, SIGN_INS, IssuedToken, TokenKind
from rackweave.store.records.identity import AccountRecord, TokenRecord
from rackweave.store.transaction import Tx

MOST_OF_A_KIND = 20
_LONGEST_COOKIE_SECONDS = 400 * 86_400  # Browsers keep none for longer.


class Session(NamedTuple):
    secret: str
    seconds: float


def in_browser(
    tx: Tx, account: AccountRecord, seconds: float | None, how: str, **data: Any
) -> Session:
    """Open a session for a locked person. Without `seconds`, it lasts as long as it is used."""
    life = timedelta(seconds=seconds) if seconds else None
    token = _issue(tx, account, "browser", TokenKind.CONSOLE, tokens.new_secret(), life)
    events.record(tx, token.principal(), "user.signed_in", account, f"in a browser, {how}", **data)
    seconds = seconds or _LONGEST_COOKIE_SECONDS
    return Session(sessions.add(tx, token.id, seconds), seconds)


def on_machine(tx: Tx, account: AccountRecord, machine: str) -> IssuedToken:
    """Issue the CLI's token for a locked person. Someone with a provider has to return to it."""
    secret, life = tokens.new_secret(), SIGN_IN_LIFE if account.issuer else None
    token = _issue(tx, account, machine, TokenKind.LOGIN, secret, life)
    events.record(tx, token.principal(), "user.signed_in", account, f"on the machine {machine}")
    return IssuedToken(**dict(store.tokens.view(tx, token.id)), secret=secret)


def _issue(
    tx: Tx, account: AccountRecord, name: str, kind: TokenKind, secret: str, life: timedelta | None
) -> TokenRecord:
    if account.disabled_at:
        raise disabled(account)
    if account.suspended_at:
        raise after_restore(f"{account.name} cannot sign in")
    earlier = [token for token in store.tokens.of_account(tx, account.id) if token.kind is kind]
    earlier.sort(key=lambda token: token.last_used_at or token.created_at, reverse=True)
    for token in earlier[MOST_OF_A_KIND - 1 :]:
        tokens.delete_sign_in(tx, token)
    expires_at = tx.now + (life or SIGN_IN_LIFE)
    token = tokens.issue(tx, account, name, kind, secret, account.name, expires_at)
    token.renews = life is None
    store.tokens.save(tx, token)
    return token


def end_login(tx: Tx, secret: str) -> None:
    """End the `login` token with this secret, even one that is refused for now. Safe to repeat."""
    token = store.tokens.with_digest(tx, access.digest(secret))
    if token and token.kind is TokenKind.LOGIN:
        message = f"on the machine {token.name}"
        events.record(tx, token.principal(), "user.signed_out", token.account, message)
        tokens.delete_sign_in(tx, token)


def end_all(tx: Tx, account: AccountRecord) -> None:
    """Sign a locked person out of every browser and terminal."""
    for token in store.tokens.of_account(tx, account.id):
        if token.kind in SIGN_INS:
            tokens.delete_sign_in(tx, token)


def require_may_start(tx: Tx, who: Principal) -> None:
    """Keep a token with a fixed end from getting past that end by signing in another device.

    A browser's own sign-in may, since it came from the provider or from a link.
    """
    for token in store.tokens.by_ids(tx, [who.credential.token_id]):
        has_fixed_end = token.expires_at is not None and not token.renews
        if has_fixed_end and token.kind is not TokenKind.CONSOLE and who.role is not Role.ADMIN:
            detail = (
                f"you are using the token '{token.name}', which expires, and so cannot sign in "
                "another device; sign in through the identity provider or with an invitation"
            )
            raise Refusal(Code.FORBIDDEN, detail)


def disabled(account: AccountRecord) -> Refusal:
    return Refusal(Code.FORBIDDEN, f"{account.name} is disabled; ask an admin")


def after_restore(what_is_refused: str) -> Refusal:
    detail = (
        f"the site was restored from a backup, so {what_is_refused} until an admin has checked "
        "who still has access, and has run `rackweave token confirm --all`"
    )
    return Refusal(Code.FORBIDDEN, detail)
