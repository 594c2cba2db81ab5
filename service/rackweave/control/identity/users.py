"""Use cases for people: adding them, reading them, and changing or ending their access."""

from collections.abc import Sequence

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.identity import revocation, tokens
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, Membership, Principal, Role
from rackweave.domain.identity.users import (
    User,
    UserPage,
    UserProjectSpec,
    UserSpec,
    UserUpdate,
    UserWork,
    is_email,
)
from rackweave.domain.identity.work import TokenWork
from rackweave.store.outbox import LOGINS
from rackweave.store.records.identity import AccountRecord
from rackweave.store.transaction import Tx


def create(tx: Tx, who: Principal, spec: UserSpec) -> User:
    who.require(Role.ADMIN)
    if store.accounts.person(tx, spec.name):
        raise Refusal.of_field("name", f"user '{spec.name}' exists", Code.NAME_TAKEN)
    account = AccountRecord(
        id=new_id("acc"),
        name=spec.name,
        role=Role.ADMIN if spec.admin else Role.MEMBER,
        is_person=True,
        email=spec.email or (spec.name if is_email(spec.name) else None),
        created_at=tx.now,
    )
    _set_projects(tx, who, account, spec.projects)
    events.record(tx, who, "user.created", account, describe_access(account))
    _record_member_events(tx, who, account)
    store.accounts.save(tx, account)
    return view(who, account)


def get(tx: Tx, who: Principal, reference: str) -> User:
    return view(who, _find(tx, who, reference))


def page(tx: Tx, who: Principal, request: PageRequest, project: str | None = None) -> UserPage:
    who.require(*READERS)
    found, cursor = store.accounts.page_of_people(tx, request, lookup.scope(tx, who, project))
    return UserPage(items=[view(who, account) for account in found], next_cursor=cursor)


def work(tx: Tx, who: Principal, reference: str) -> UserWork:
    return work_view(tx, who, _find(tx, who, reference), cancelled=[])


def _find(tx: Tx, who: Principal, reference: str) -> AccountRecord:
    if not who.is_person:  # A person who is in no project yet can still read their own account.
        who.require(*READERS)
    return lookup.user(tx, who, reference)


def update(tx: Tx, who: Principal, reference: str, asked: UserUpdate) -> User:
    account = _lock_for_admin(tx, who, reference)
    if "email" in asked.model_fields_set:
        account.email = asked.email
    if asked.admin is not None and asked.admin != (account.role is Role.ADMIN):
        account.role = Role.ADMIN if asked.admin else Role.MEMBER
        account.admin_from_provider = False
    if asked.projects is not None:
        _set_projects(tx, who, account, asked.projects)
    if "directory_account" in asked.model_fields_set:
        _set_directory_account(tx, account, asked.directory_account)
    if account.has_changed("email", "role", "memberships", "directory_account"):
        events.record(tx, who, "user.updated", account, describe_access(account))
        save_access(tx, who, account)
    return view(who, account)


def preview_disabling(tx: Tx, who: Principal, reference: str) -> UserWork:
    """Say what disabling a person would cancel, and what it would leave."""
    who.require(Role.ADMIN)
    account = lookup.user(tx, who, reference)
    return work_view(tx, who, account, store.owned_work.queued(tx, account.id))


def disable(tx: Tx, who: Principal, reference: str) -> UserWork:
    """End a person's sessions and tokens, and cancel what they have queued. Safe to repeat."""
    account = _lock_for_admin(tx, who, reference)
    if account.id == who.account_id:
        raise Refusal(Code.WRONG_STATE, "you cannot disable yourself; ask another admin")
    if account.disabled_at is None:
        account.disabled_at, account.suspended_at = tx.now, None
        events.record(tx, who, "user.disabled", account, "disabled")
    store.sign_in_codes.delete_of_account(tx, account.id)
    for token in store.tokens.of_account(tx, account.id):
        if token.revoked_at is None:
            tokens.mark_revoked(tx, who, token, f"revoked, since {account.name} was disabled")
    return work_view(tx, who, account, save_access(tx, who, account))


def enable(tx: Tx, who: Principal, reference: str) -> User:
    """Let a disabled or suspended person sign in again. Their tokens stay as they are."""
    account = _lock_for_admin(tx, who, reference)
    if account.disabled_at or account.suspended_at:
        account.disabled_at = account.suspended_at = None
        events.record(tx, who, "user.enabled", account, "enabled")
        save_access(tx, who, account)
    return view(who, account)


def _lock_for_admin(tx: Tx, who: Principal, reference: str) -> AccountRecord:
    who.require(Role.ADMIN)
    return lock(tx, lookup.user(tx, who, reference).id)


def lock(tx: Tx, account_id: str) -> AccountRecord:
    """Lock a person in order to change their access, which may cancel requests in the queue."""
    tx.lock_admission()
    return store.accounts.lock(tx, account_id)


def save_access(tx: Tx, who: Principal, account: AccountRecord) -> list[TokenWork]:
    """Save a person whom the caller has locked, and cancel the work that they may no longer start.

    Every change to a person's role, projects or `disabled_at` is saved through here.
    """
    _record_member_events(tx, who, account)
    store.accounts.save(tx, account)
    tx.announce(LOGINS)
    return revocation.cancel_barred_work(tx, account.id, who)


def _record_member_events(tx: Tx, who: Principal, account: AccountRecord) -> None:
    """Let each project see that the person joins it, leaves it or gets another role in it."""

    def record(action: str, place: Membership, news: str) -> None:
        project = events.InProject(place.project_id, place.project, place.project_id)
        events.record(tx, who, action, project, f"{account.name} {news}", user=account.name)

    before = {old.project_id: old for old in (account.stored or {}).get("memberships", ())}
    for new in account.memberships:
        if (old := before.pop(new.project_id, None)) is None or old.role is not new.role:
            record("project.member_set", new, f"is now a {new.role}")
    for old in before.values():
        record("project.member_removed", old, "was removed")


def _set_directory_account(tx: Tx, account: AccountRecord, name: str | None) -> None:
    holder = name and store.logins.user_of_directory_account(tx, name)
    if holder and holder != account.name:
        raise Refusal.of_field("directory_account", f"{name} is {holder}'s", Code.NAME_TAKEN)
    account.directory_account = name


def _set_projects(
    tx: Tx, who: Principal, account: AccountRecord, asked: Sequence[UserProjectSpec]
) -> None:
    memberships: dict[str, Membership] = {}
    for index, spec in enumerate(asked):
        field = f"projects[{index}].project"
        project = lookup.project_for_people(tx, who, spec.project, field)
        if project.id in memberships:
            raise Refusal.of_field(field, f"{project.name} is named twice")
        old, new = (
            account.membership_of(project.id),
            Membership(project.id, project.name, spec.role),
        )
        memberships[project.id] = old if old and old.role is spec.role else new
    account.set_memberships(memberships.values())


def describe_access(account: AccountRecord) -> str:
    roles = ["admin"] if account.role is Role.ADMIN else []
    roles += [f"{each.role} of {each.project}" for each in account.memberships]
    access = ", ".join(roles) or "in no project"
    return access + (f"; logs in as {name}" if (name := account.directory_account) else "")


def view(who: Principal, account: AccountRecord) -> User:
    is_private = who.role is not Role.ADMIN and who.account_id != account.id
    derived = {
        "email": None if is_private else account.email,
        "admin": account.role is Role.ADMIN,
        "provider": account.issuer,
        "sign_in_by": None if is_private else account.sign_in_by,
        "projects": [each for each in account.memberships if who.sees(each.project_id)],
    }
    return User.model_validate(vars(account) | derived)


def work_view(
    tx: Tx, who: Principal, account: AccountRecord, cancelled: list[TokenWork]
) -> UserWork:
    holds = store.owned_work.held(tx, account.id, who.scope)
    return UserWork(user=view(who, account), cancelled=cancelled, holds=holds)
