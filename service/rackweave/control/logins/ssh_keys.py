"""Use cases for a person's SSH keys, which only they and admins may see or change."""

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.printable import printable
from rackweave.domain.common.values import LONGEST_LINE
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, Principal, Role
from rackweave.domain.logins import ssh_keys
from rackweave.domain.logins.ssh_keys import MOST_KEYS, SshKey, SshKeyPage, SshKeySpec
from rackweave.store.outbox import LOGINS
from rackweave.store.records.identity import AccountRecord
from rackweave.store.records.logins import SshKeyRecord
from rackweave.store.transaction import Tx


def page(tx: Tx, who: Principal, user: str) -> SshKeyPage:
    keys = store.logins.keys_of(tx, _person(tx, who, user).id)
    return SshKeyPage(items=list(map(_view, keys)), next_cursor=None)


def add(tx: Tx, who: Principal, user: str, spec: SshKeySpec) -> SshKey:
    """Add a key. If the person has it already, that one is returned."""
    account = store.accounts.lock(tx, _person(tx, who, user).id)
    try:
        public_key, comment = ssh_keys.parse(spec.public_key)
    except ValueError as error:
        raise Refusal.of_field("public_key", str(error)) from None
    keys = store.logins.keys_of(tx, account.id)
    if same := next((key for key in keys if key.public_key == public_key), None):
        return _view(same)
    if len(keys) >= MOST_KEYS:
        raise Refusal(Code.IN_USE, f"{account.name} already has {MOST_KEYS} keys; remove one")
    default_name = printable(" ".join(comment.split()))[:LONGEST_LINE] or public_key.split()[0]
    key = SshKeyRecord(
        id=new_id("key"),
        account_id=account.id,
        name=spec.name or default_name,
        public_key=public_key,
        created_at=tx.now,
    )
    store.logins.save_key(tx, key)
    _record(tx, who, "added", account, key)
    return _view(key)


def get(tx: Tx, who: Principal, user: str, reference: str) -> SshKey:
    return _view(_find(tx, _person(tx, who, user), reference))


def remove(tx: Tx, who: Principal, user: str, reference: str) -> None:
    account = store.accounts.lock(tx, _person(tx, who, user).id)
    key = _find(tx, account, reference)
    store.logins.delete_key(tx, key)
    _record(tx, who, "removed", account, key)


def _find(tx: Tx, account: AccountRecord, reference: str) -> SshKeyRecord:
    keys = store.logins.keys_of(tx, account.id)
    found = [key for key in keys if reference in (key.id, key.name)]
    if not found:
        raise Refusal(Code.NOT_FOUND, f"{account.name} has no SSH key '{reference}'")
    if len(found) > 1:
        ids = [key.id for key in found]
        message = f"'{reference}' names several keys: {', '.join(ids)}. Give an id"
        raise Refusal(Code.AMBIGUOUS_NAME, message, matches=ids)
    return found[0]


def _person(tx: Tx, who: Principal, reference: str) -> AccountRecord:
    if not who.is_person:  # A person who is in no project yet can still add their keys.
        who.require(*READERS)
    account = lookup.user(tx, who, reference)
    if who.role is not Role.ADMIN and who.account_id != account.id:
        raise Refusal(Code.FORBIDDEN, "only a person and admins may see or change their SSH keys")
    return account


def _record(tx: Tx, who: Principal, verb: str, account: AccountRecord, key: SshKeyRecord) -> None:
    fingerprint = ssh_keys.fingerprint(key.public_key)
    message = f"{verb} the SSH key {fingerprint}"
    events.record(tx, who, f"user.ssh_key_{verb}", account, message, fingerprint=fingerprint)
    tx.announce(LOGINS)


def _view(key: SshKeyRecord) -> SshKey:
    return SshKey.model_validate(vars(key) | {"fingerprint": ssh_keys.fingerprint(key.public_key)})
