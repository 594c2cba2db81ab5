"""Use cases with which a project's leads, and admins, add and remove its members."""

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.identity import users
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import WRITERS, Membership, Principal, ProjectRole, Role
from rackweave.domain.identity.users import MOST_PROJECTS, MemberSpec, User, UserWork
from rackweave.store.records.identity import AccountRecord, ProjectRecord
from rackweave.store.transaction import Tx


def put(tx: Tx, who: Principal, project_reference: str, user: str, spec: MemberSpec) -> User:
    """Add a person to a project, or change their role in it. Safe to repeat."""
    project, account = _lock(tx, who, project_reference, user)
    old = account.membership_of(project.id)
    if old is None or old.role is not spec.role:
        _require_admin_for_leads(who, spec.role, old.role if old else None)
        others = [each for each in account.memberships if each is not old]
        if len(others) >= MOST_PROJECTS:
            raise Refusal(Code.IN_USE, f"{account.name} is already in {MOST_PROJECTS} projects")
        account.set_memberships([*others, Membership(project.id, project.name, spec.role)])
        users.save_access(tx, who, account)
    return users.view(who, account)


def preview_removal(tx: Tx, who: Principal, project_reference: str, user: str) -> UserWork:
    """Say what taking a person out of a project would cancel there, and what it would leave."""
    project = led_project(tx, who, project_reference)
    account = lookup.any_user(tx, who, user)
    _require_removable(who, project, account)
    # An admin may work in any project, and so loses nothing.
    queued = [] if account.role is Role.ADMIN else store.owned_work.queued(tx, account.id)
    return UserWork(
        user=users.view(who, account),
        cancelled=[work for work in queued if work.project == project.name],
        holds=store.owned_work.held(tx, account.id, frozenset([project.id])),
    )


def remove(tx: Tx, who: Principal, project_reference: str, user: str) -> UserWork:
    """Take a person out of a project, and cancel what they have queued in it."""
    project, account = _lock(tx, who, project_reference, user)
    old = _require_removable(who, project, account)
    account.set_memberships(each for each in account.memberships if each is not old)
    cancelled = users.save_access(tx, who, account)
    holds = store.owned_work.held(tx, account.id, frozenset([project.id]))
    return UserWork(user=users.view(who, account), cancelled=cancelled, holds=holds)


def _require_removable(
    who: Principal, project: ProjectRecord, account: AccountRecord
) -> Membership:
    if (old := account.membership_of(project.id)) is None:
        raise Refusal(Code.NOT_FOUND, f"{account.name} is not in project {project.name}")
    _require_admin_for_leads(who, old.role)
    if old.from_provider:
        raise Refusal(
            Code.WRONG_STATE,
            f"a group at the identity provider puts {account.name} in {project.name}, and would do "
            "so again at their next sign-in; take them out of that group, or disable them",
        )
    return old


def led_project(tx: Tx, who: Principal, reference: str) -> ProjectRecord:
    """Find a project whose members the caller may manage."""
    who.require(*WRITERS)
    project = lookup.project_for_people(tx, who, reference)
    if not who.leads(project.id):
        raise Refusal(Code.FORBIDDEN, f"only a lead of {project.name} or an admin may do this")
    return project


def _lock(
    tx: Tx, who: Principal, project_reference: str, user: str
) -> tuple[ProjectRecord, AccountRecord]:
    project = led_project(tx, who, project_reference)
    return project, users.lock(tx, lookup.any_user(tx, who, user).id)


def _require_admin_for_leads(who: Principal, *roles: ProjectRole | None) -> None:
    if ProjectRole.LEAD in roles and who.role is not Role.ADMIN:
        raise Refusal(Code.FORBIDDEN, "only an admin may change who leads a project")
