"""Finding the one thing that a name or an id refers to, among those that the caller may see.

`field` says where in the request the reference stood, so that an error can point there. A name
that finds nothing gets the nearest one, which is likewise among those that the caller may see.
"""

from collections.abc import Sequence
from typing import TypeVar

from rackweave import store
from rackweave.control.common.wording import some_of
from rackweave.documents import spelling
from rackweave.domain.common.ids import HasId, is_id
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import (
    DEFAULT_PROJECT,
    STORAGE_PROJECT,
    Principal,
    Role,
    Scope,
)
from rackweave.domain.identity.tokens import TokenKind
from rackweave.domain.identity.users import ME
from rackweave.domain.states import CompositionState
from rackweave.store.records.benchmarks import BenchmarkRecord
from rackweave.store.records.compositions import CompositionSummary, ProfileRecord
from rackweave.store.records.identity import AccountRecord, ProjectRecord, TokenRecord
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.records.notifications import RouteRecord
from rackweave.store.records.sweeps import SweepRecord
from rackweave.store.records.user_jobs import UserJobRecord
from rackweave.store.records.volumes import VolumeRecord
from rackweave.store.transaction import Tx

Found = TypeVar("Found", bound=HasId)


def fabric(tx: Tx, reference: str, field: str | None = None) -> FabricRecord:
    return _named(tx, store.fabrics.named(tx, reference), "fabric", reference, None, field)


def fabric_id(tx: Tx, reference: str | None) -> str | None:
    """Look up the id of a request's optional `fabric`. None if the request names no fabric."""
    return None if reference is None else fabric(tx, reference, "fabric").id


def host(tx: Tx, reference: str, fabric_id: str | None, field: str | None = None) -> HostRecord:
    rows = store.hosts.named(tx, reference, fabric_id)
    return _named(tx, rows, "host", reference, fabric_id, field, within="fabric")


def device(tx: Tx, reference: str, fabric_id: str | None, field: str | None = None) -> DeviceRecord:
    rows = store.devices.named(tx, reference, fabric_id)
    return _named(tx, rows, "device", reference, fabric_id, field, within="fabric")


def profile(tx: Tx, reference: str, field: str | None = None) -> ProfileRecord:
    return _named(tx, store.profiles.named(tx, reference), "profile", reference, None, field)


def notification_route(tx: Tx, reference: str) -> RouteRecord:
    return _named(
        tx, store.notification_routes.named(tx, reference), "route", reference, None, None
    )


def token(tx: Tx, who: Principal, reference: str) -> TokenRecord:
    """Find one of the caller's own tokens or, for an admin, any token."""
    found = store.tokens.named(tx, reference)
    own = [each for each in found if each.account_id == who.account_id]
    if who.role is Role.ADMIN:
        # A person can give their token any name, which must not hide a service token from admins.
        own = own or [each for each in found if each.kind is TokenKind.SERVICE] or found
    account_id = None if who.role is Role.ADMIN else who.account_id
    return _named(tx, own, "token", reference, account_id, None, within="user")


def user(tx: Tx, who: Principal, reference: str, field: str | None = None) -> AccountRecord:
    """Find a person: the caller, or someone in one of the projects that the caller sees."""
    found = any_user(tx, who, reference, field)
    is_colleague = any(who.sees(each.project_id) for each in found.memberships)
    is_visible = is_colleague or who.scope is None or found.id == who.account_id
    return _named(tx, [found] if is_visible else [], "user", reference, who.scope, field)


def any_user(tx: Tx, who: Principal, reference: str, field: str | None = None) -> AccountRecord:
    """Find a person, even one whom the caller may not see otherwise."""
    if reference.lower() == ME and not who.is_person:
        message = f"token '{who.name}' is not a person's, so '{ME}' names nobody"
        raise _refusal(Code.NOT_FOUND, message, field)
    found = store.accounts.person(tx, who.account_id if reference.lower() == ME else reference)
    return _named(tx, [found] if found else [], "user", reference, who.scope, field)


def owner(tx: Tx, who: Principal, reference: str | None) -> str | None:
    """The name of the person that a list is limited to. They may have left the caller's project."""
    return None if reference is None else any_user(tx, who, reference, "owner").name


def project(tx: Tx, who: Principal, reference: str, field: str = "project") -> ProjectRecord:
    rows = [row for row in store.projects.named(tx, reference) if who.sees(row.id)]
    return _named(tx, rows, "project", reference, who.scope, field)


def project_for_people(
    tx: Tx, who: Principal, reference: str, field: str = "project"
) -> ProjectRecord:
    """Find a project to put people in, which the server's own one for storage is not."""
    found = project(tx, who, reference, field)
    return _only([] if found.name == STORAGE_PROJECT else [found], "project", reference, field)


def project_for_new_work(tx: Tx, who: Principal, reference: str | None) -> ProjectRecord:
    """The project that a request names or else the caller's only one. Admins have a default."""
    if reference is None and len(who.memberships) == 1:
        reference = who.memberships[0].project_id
    elif reference is None and who.scope is not None:
        names = [each.project for each in who.memberships]
        message = f"required, since you are in several: {some_of(names)}"
        raise Refusal.of_field("project", message, projects=names)
    return project(tx, who, reference or DEFAULT_PROJECT)


def scope(tx: Tx, who: Principal, reference: str | None) -> Scope:
    """The projects that a list is limited to: the one asked for, else all that the caller sees."""
    return who.scope if reference is None else frozenset([project(tx, who, reference).id])


def composition(
    tx: Tx,
    who: Principal,
    reference: str,
    field: str | None = None,
    project: str | None = None,
    *,
    or_released: bool = False,
) -> CompositionSummary:
    within = scope(tx, who, project)
    rows = store.compositions.live_named(tx, reference, within)
    if len(rows) == 1 and (within is None or len(within) > 1):
        rows += _own_namesake(tx, who, reference, rows[0])
    if not rows and (last := store.compositions.latest_ended(tx, reference, within)):
        # A failed composition is found by name until the name is reused, so one can ask why.
        if last.state == CompositionState.FAILED or or_released:
            return last
        how = f"at {last.ended_at:%F %T} UTC" + (f" ({last.reason})" if last.reason else "")
        message = f"composition '{reference}' was released {how}; it can be read as {last.id}"
        raise _refusal(Code.NOT_FOUND, message, field)
    return _named(tx, rows, "composition", reference, within, field, within="project")


def _own_namesake(
    tx: Tx, who: Principal, name: str, live: CompositionSummary
) -> list[CompositionSummary]:
    """The caller's own ended composition of this name, if the live one is in another project.

    An admin or a lead who repeats a release must not reach someone else's composition with it.
    """
    if is_id(name) or (
        live.owner == who.name if who.is_person else live.project == DEFAULT_PROJECT
    ):
        return []
    own_projects = who.scope if who.is_person else scope(tx, who, DEFAULT_PROJECT)
    own = store.compositions.latest_ended(tx, name, own_projects, who.as_owner)
    return [own] if own and own.project_id != live.project_id else []


def volume(
    tx: Tx, who: Principal, reference: str, field: str | None = None, project: str | None = None
) -> VolumeRecord:
    within = scope(tx, who, project)
    rows = store.volumes.named(tx, reference, within)
    return _named(tx, rows, "volume", reference, within, field, within="project")


def benchmark(tx: Tx, who: Principal, reference: str, field: str | None = None) -> BenchmarkRecord:
    found = store.benchmarks.find(tx, reference)
    visible = [found] if found and who.sees(found.job.project_id) else []
    return _only(visible, "benchmark", reference, field)


def sweep(tx: Tx, who: Principal, reference: str, field: str | None = None) -> SweepRecord:
    """Find a sweep by its id, or the latest one with this name. A person's own come first.

    A sweep is named after its suite by default, so colleagues often use the same name.
    """
    own = who.is_person and store.sweeps.latest_named(tx, reference, who.scope, who.name)
    rows = own or store.sweeps.latest_named(tx, reference, who.scope)
    return _named(tx, rows, "sweep", reference, who.scope, field, within="project")


def user_job(
    tx: Tx, who: Principal, reference: str, field: str | None = None, project: str | None = None
) -> UserJobRecord:
    """Find a job by its id, or the latest one with this name. A person's own come first."""
    within = scope(tx, who, project)
    own = who.is_person and store.user_jobs.latest_named(tx, reference, within, who.name)
    rows = own or store.user_jobs.latest_named(tx, reference, within)
    return _named(tx, rows, "job", reference, within, field, within="project")


def _named(
    tx: Tx,
    rows: Sequence[Found],
    noun: str,
    reference: str,
    holders: Scope | str,
    field: str | None,
    within: str = "",
) -> Found:
    """Like `_only`, but suggests a name from the fabrics, projects or accounts `holders`."""
    if rows or is_id(reference):
        return _only(rows, noun, reference, field, within)
    hint = spelling.suggestion(reference, sorted(store.names.near(tx, noun, reference, holders)))
    raise _refusal(Code.NOT_FOUND, f"there is no {noun} '{reference}'{hint}", field)


def _only(
    rows: Sequence[Found], noun: str, reference: str, field: str | None, within: str = ""
) -> Found:
    if not rows:
        raise _refusal(Code.NOT_FOUND, f"there is no {noun} '{reference}'", field)
    if len(rows) > 1:
        place = f"of {within}" if within == "user" else f"in {within}"
        matches = [f"{row.id} {place} {getattr(row, within)}" for row in rows]
        way_out = "an id or the fabric" if within == "fabric" else "an id"
        message = f"'{reference}' names several {noun}s: {', '.join(matches)}. Give {way_out}"
        raise _refusal(Code.AMBIGUOUS_NAME, message, field, matches=[row.id for row in rows])
    return rows[0]


def _refusal(code: Code, message: str, field: str | None, **facts: object) -> Refusal:
    if field is None:
        return Refusal(code, message, **facts)
    return Refusal.of_field(field, message, code, **facts)
