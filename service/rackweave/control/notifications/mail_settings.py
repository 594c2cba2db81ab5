"""Use cases for the kinds of mail that a person has turned off."""

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.identity.users import ME
from rackweave.domain.notifications.routes import MailSettings, MailSettingsUpdate
from rackweave.store.records.identity import AccountRecord
from rackweave.store.transaction import Tx


def get(tx: Tx, who: Principal, user: str) -> MailSettings:
    return _view(tx, _find(tx, who, user))


def update(tx: Tx, who: Principal, user: str, asked: MailSettingsUpdate) -> MailSettings:
    account = store.accounts.lock(tx, _find(tx, who, user).id)
    muted = {*(account.muted_mail or ()), *asked.mute} - {*asked.unmute}
    account.muted_mail = sorted(muted) or None
    if account.has_changed("muted_mail"):
        store.accounts.save(tx, account)
        message = f"muted mail: {', '.join(sorted(muted)) or 'none'}"
        events.record(tx, who, "user.mail_changed", account, message)
    return _view(tx, account)


def _find(tx: Tx, who: Principal, user: str) -> AccountRecord:
    """Find the caller's own account or, for an admin, anyone's."""
    if not (who.is_person and user.lower() in (ME, who.name, who.account_id)):
        who.require(Role.ADMIN)
    return lookup.user(tx, who, user)


def _view(tx: Tx, account: AccountRecord) -> MailSettings:
    return MailSettings(
        user=account.name,
        email=account.email,
        muted=list(account.muted_mail or ()),
        site_sends_mail=store.notification_routes.any_for_mail(tx),
    )
