"""Use cases for group mappings, which turn a person's groups at the provider into roles here."""

from collections.abc import Sequence

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.identity import users
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import THE_SERVER, Membership, Principal, ProjectRole, Role
from rackweave.domain.signin import GroupMapping, GroupMappingPage, GroupMappingSpec, MappedRole
from rackweave.store.records.identity import AccountRecord
from rackweave.store.records.signin import GroupMappingRecord
from rackweave.store.transaction import Tx

MOST = 1000


def put(tx: Tx, who: Principal, spec: GroupMappingSpec) -> GroupMapping:
    """Map a group, or change the role that it gives in a project. Safe to repeat."""
    who.require(Role.ADMIN)
    project = lookup.project_for_people(tx, who, spec.project) if spec.project else None
    project_id, project_name = (project.id, project.name) if project else (None, None)
    tx.lock_admission()
    mapping = store.group_mappings.of_group(tx, spec.group, project_id)
    if mapping is None:
        if len(store.group_mappings.everything(tx)) >= MOST:
            raise Refusal(Code.IN_USE, f"there are already {MOST:,} group mappings; remove one")
        mapping = GroupMappingRecord(
            id=new_id("grp"),
            name=spec.group,
            role=spec.role,
            project_id=project_id,
            project=project_name,
            created_at=tx.now,
        )
    mapping.role = spec.role
    if mapping.has_changed("role"):
        store.group_mappings.save(tx, mapping)
        events.record(tx, who, "group.mapped", mapping, f"gives the role {_describe(mapping)}")
        # Someone who was last seen in the group long ago is not added until they sign in.
        affected = [
            account
            for account in _lock_people_in(tx, mapping.name)
            if account.has_current_groups(tx.now) or account.membership_of(project_id or "")
        ]
        apply(tx, who, affected)
    return _view(mapping)


def page(tx: Tx, who: Principal, request: PageRequest) -> GroupMappingPage:
    who.require(Role.ADMIN)
    found, cursor = store.group_mappings.page(tx, request)
    return GroupMappingPage(items=[_view(mapping) for mapping in found], next_cursor=cursor)


def with_people(tx: Tx, who: Principal, mapping_id: str) -> tuple[GroupMapping, list[str]]:
    """A mapping, and the names of those who were in its group when they last signed in."""
    mapping = _find(tx, who, mapping_id)
    return _view(mapping), sorted(each.name for each in store.accounts.in_group(tx, mapping.name))


def remove(tx: Tx, who: Principal, mapping_id: str) -> None:
    """Remove a mapping, and at once take away what only it gave."""
    who.require(Role.ADMIN)
    tx.lock_admission()
    mapping = _find(tx, who, mapping_id)
    store.group_mappings.delete(tx, mapping)
    message = f"no longer gives the role {_describe(mapping)}"
    events.record(tx, who, "group.unmapped", mapping, message)
    apply(tx, who, _lock_people_in(tx, mapping.name))


def apply(tx: Tx, who: Principal, accounts: Sequence[AccountRecord]) -> None:
    """Give locked people what their groups map to, take away the rest, and save them."""
    mappings = store.group_mappings.everything(tx)
    for account in accounts:
        groups = set(account.groups or ())
        _set_roles(account, [mapping for mapping in mappings if mapping.name in groups])
        if account.has_changed("role", "memberships"):
            events.record(tx, who, "user.updated", account, users.describe_access(account))
            users.save_access(tx, who, account)
        else:
            store.accounts.save(tx, account)


def unlink(tx: Tx, account: AccountRecord, why: str) -> None:
    """Part a locked person from their identity at the provider, and from what its groups gave."""
    account.issuer = account.subject = account.groups = None
    events.record(tx, None, "user.unlinked", account, why)
    apply(tx, THE_SERVER, [account])


def _set_roles(account: AccountRecord, mappings: list[GroupMappingRecord]) -> None:
    """Replace what the provider gave a person. What was given by hand stays as it is."""
    if account.admin_from_provider or account.role is not Role.ADMIN:
        account.admin_from_provider = any(each.role is MappedRole.ADMIN for each in mappings)
        account.role = Role.ADMIN if account.admin_from_provider else Role.MEMBER
    given = {
        each.project_id: Membership(each.project_id, each.project, ProjectRole(each.role), True)
        for each in sorted(mappings, key=lambda each: each.role is MappedRole.LEAD)  # A lead wins.
        if each.project_id and each.project
    }
    by_hand = {each.project_id: each for each in account.memberships if not each.from_provider}
    account.set_memberships((given | by_hand).values())


def _lock_people_in(tx: Tx, group: str) -> list[AccountRecord]:
    return [users.lock(tx, account.id) for account in store.accounts.in_group(tx, group)]


def _find(tx: Tx, who: Principal, mapping_id: str) -> GroupMappingRecord:
    who.require(Role.ADMIN)
    if mapping := store.group_mappings.find(tx, mapping_id):
        return mapping
    raise Refusal(Code.NOT_FOUND, f"there is no group mapping '{mapping_id}'")


def _describe(mapping: GroupMappingRecord) -> str:
    return f"{mapping.role} of {mapping.project}" if mapping.project else mapping.role


def _view(mapping: GroupMappingRecord) -> GroupMapping:
    return GroupMapping.model_validate(vars(mapping) | {"group": mapping.name})
