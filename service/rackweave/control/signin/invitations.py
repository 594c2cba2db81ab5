"""One-time links: an admin's invitation, and a person's own link for another device."""

from datetime import timedelta

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.signin import codes, sign_ins
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.signin import CodeKind, Invitation
from rackweave.store.transaction import Tx

LIVES = {CodeKind.INVITATION: timedelta(days=7), CodeKind.OWN_LINK: timedelta(minutes=10)}


def create(tx: Tx, who: Principal, reference: str, base_url: str) -> Invitation:
    """Make a link that signs a person in. It replaces their earlier link of the same kind."""
    if not who.is_person:
        who.require(Role.ADMIN)
    account = store.accounts.lock(tx, lookup.user(tx, who, reference).id)
    kind = CodeKind.OWN_LINK if account.id == who.account_id else CodeKind.INVITATION
    if kind is CodeKind.INVITATION:
        who.require(Role.ADMIN)
    elif account.issuer:
        detail = "you sign in through the identity provider; on another machine, `rackweave login`"
        raise Refusal(Code.WRONG_STATE, detail)
    sign_ins.require_may_start(tx, who)
    if account.disabled_at:
        raise Refusal(Code.WRONG_STATE, f"{account.name} is disabled")
    store.sign_in_codes.delete_of_account(tx, account.id, kind)
    inviter = who.account_id if kind is CodeKind.INVITATION else None
    secret = codes.add(tx, kind, LIVES[kind], account_id=account.id, invited_by_id=inviter)
    expires_at = tx.now + LIVES[kind]
    events.record(tx, who, "user.invited", account, f"a link works until {expires_at:%F %R} UTC")
    # A browser never sends the part after `#`, so the secret reaches no proxy's log.
    link = f"{base_url}/invitation#{secret}"
    return Invitation(user=account.name, expires_at=expires_at, secret_link=link)
