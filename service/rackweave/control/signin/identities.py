"""Signing in the person whom the provider has identified: finding, linking or adding them."""

import re
from datetime import timedelta

from pydantic import ValidationError

from rackweave import store
from rackweave.control.common.wording import some_of
from rackweave.control.events import events
from rackweave.control.identity import tokens, users
from rackweave.control.signin import codes, group_mappings, sign_ins
from rackweave.control.signin.sign_ins import Session
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import FIRST_ADMIN, THE_SERVER
from rackweave.domain.identity.users import UserSpec
from rackweave.domain.signin import CodeKind, Identity
from rackweave.settings import ServerSettings
from rackweave.store.outbox import LOGINS
from rackweave.store.transaction import Tx

_WAY_OUT = "ask an admin for an invitation, which can link your account at the provider"


def sign_in(
    tx: Tx, identity: Identity, invitation: str | None, settings: ServerSettings
) -> Session:
    """Open a console session. With an `invitation`, first link the identity to its person."""
    tx.lock_admission()
    known = store.accounts.with_identity(tx, identity.issuer, identity.subject)
    if invitation:
        account = codes.use_up(tx, invitation, CodeKind.INVITATION)
        if known and known.id != account.id:
            other = users.lock(tx, known.id)
            group_mappings.unlink(tx, other, f"their identity is now {account.name}'s")
    else:
        account = users.lock(tx, known.id if known else _match_or_add(tx, identity))
    if account.issuer and (account.issuer, account.subject) != (identity.issuer, identity.subject):
        sign_ins.end_all(tx, account)  # They were made by whoever has the old identity.
    account.issuer, account.subject = identity.issuer, identity.subject
    if account.has_changed("issuer", "subject"):
        events.record(tx, None, "user.linked", account, f"linked to {identity.issuer}")
    if identity.email and identity.email_is_verified:  # The old one may go to someone else.
        account.email = identity.email
    if account.must_sign_in(tx.now):
        tx.announce(LOGINS)  # Their SSH keys work again.
    account.groups = identity.groups
    account.groups_valid_until = tx.now + timedelta(seconds=settings.oidc_groups_seconds)
    group_mappings.apply(tx, THE_SERVER, [account])
    groups = f"groups: {some_of(identity.groups) if identity.groups else 'none'}"
    how = f"through the provider; {groups}"
    return sign_ins.in_browser(tx, account, settings.session_seconds, how, groups=identity.groups)


def _match_or_add(tx: Tx, identity: Identity) -> str:
    """The id of the person that an identity belongs to, at its first sign-in."""
    matches = store.accounts.with_address(tx, identity.email) if identity.email else []
    if not matches:
        if store.accounts.suspended(tx):  # They may have been added and disabled since the backup.
            raise sign_ins.after_restore("nobody new can sign in")
        return users.create(tx, THE_SERVER, _new_person(tx, identity)).id
    if not identity.email_is_verified:
        why = "and the provider does not say that it has verified it as yours"
    elif len(matches) > 1:
        why = "for several people"
    elif matches[0].issuer == identity.issuer:  # Providers give old addresses to new people.
        why = "for another account at the provider"
    else:
        return matches[0].id
    raise Refusal(Code.FORBIDDEN, f"the address {identity.email} is in use here, {why}; {_WAY_OUT}")


def _new_person(tx: Tx, identity: Identity) -> UserSpec:
    if identity.email and identity.email_is_verified:
        name = identity.email
    else:
        # Leads add people by address, so a name must not look like one that nobody has verified.
        username = (identity.username or "").partition("@")[0]
        name = re.sub(r"[^\w.'+-]+", "-", username, flags=re.ASCII).strip("-_")
    try:
        spec = UserSpec(name=name)
    except ValidationError:
        why = "the provider sent neither a verified address nor a usable user name"
        raise Refusal(Code.FORBIDDEN, f"{why}; {_WAY_OUT}") from None
    is_a_tokens = spec.name == FIRST_ADMIN or tokens.service_token_named(tx, spec.name)
    if is_a_tokens or store.accounts.person(tx, spec.name):
        raise Refusal(Code.FORBIDDEN, f"the name {spec.name} is in use here; {_WAY_OUT}")
    return spec
