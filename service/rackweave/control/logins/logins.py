"""Use cases that read a composition's logins, share it with people, and mount its scratch drive."""

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.identity import access
from rackweave.control.logins import orders
from rackweave.control.logins.views import logins_view, may_share
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, WRITERS, Principal
from rackweave.domain.identity.users import ME
from rackweave.domain.logins.logins import MOST_SHARES, CompositionLogins
from rackweave.domain.states import CompositionState
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.transaction import Tx


def get(tx: Tx, who: Principal, reference: str, project: str | None = None) -> CompositionLogins:
    who.require(*READERS)
    found = lookup.composition(tx, who, reference, project=project)
    return logins_view(tx, who, *store.compositions.with_nodes(tx, found))


def share(
    tx: Tx, who: Principal, reference: str, user: str, project: str | None = None
) -> CompositionLogins:
    """Let a person of the composition's project log in to it. Safe to repeat."""
    composition = _lock(tx, who, reference, project)
    _require_may_share(who, composition)
    _require_live(composition)
    person = lookup.user(tx, who, user, "user")
    if access.why_barred(tx, person, composition.project_id):
        why = "is disabled" if person.disabled_at else f"is not in project {composition.project}"
        raise Refusal.of_field("user", f"{person.name} {why}", Code.WRONG_STATE)
    shared_with = composition.shared_with or ()
    if person.name not in shared_with:
        if len(shared_with) >= MOST_SHARES:
            message = f"{composition.name} is already shared with {MOST_SHARES} people"
            raise Refusal(Code.IN_USE, message)
        composition.shared_with = sorted([*shared_with, person.name])
        message = f"{person.name} may log in"
        events.record(tx, who, "composition.shared", composition, message, user=person.name)
        store.compositions.save(tx, composition)
    return logins_view(tx, who, composition)


def unshare(
    tx: Tx, who: Principal, reference: str, user: str, project: str | None = None
) -> CompositionLogins:
    """End a person's logins to a composition. They may also do this themselves."""
    composition = _lock(tx, who, reference, project)
    if user.lower() not in (ME, who.as_owner):
        _require_may_share(who, composition)
    name = lookup.any_user(tx, who, user, "user").name  # They may have left the project.
    if name not in (shared_with := composition.shared_with or ()):
        raise Refusal(Code.NOT_FOUND, f"{composition.name} is not shared with {name}")
    composition.shared_with = [each for each in shared_with if each != name]
    events.record(tx, who, "composition.unshared", composition, f"no longer with {name}", user=name)
    store.compositions.save(tx, composition)
    return logins_view(tx, who, composition)


def set_scratch(
    tx: Tx, who: Principal, reference: str, is_wanted: bool, project: str | None = None
) -> CompositionLogins:
    composition = _lock(tx, who, reference, project)
    _require_may_share(who, composition)
    _require_live(composition)
    if is_wanted != composition.scratch:
        if is_wanted and orders.is_open(composition):
            _require_a_drive(composition)
        composition.scratch = is_wanted
        message = f"asked to {'mount' if is_wanted else 'unmount'} its scratch drive"
        events.record(tx, who, "composition.updated", composition, message, scratch=is_wanted)
        store.compositions.save(tx, composition)
    return logins_view(tx, who, composition)


def _lock(tx: Tx, who: Principal, reference: str, project: str | None) -> CompositionRecord:
    who.require(*WRITERS)
    found = lookup.composition(tx, who, reference, project=project)
    return store.compositions.load_for_update(tx, found.id)


def _require_may_share(who: Principal, composition: CompositionRecord) -> None:
    if not may_share(who, composition):
        holder = composition.owner or "the token that made it"
        message = f"only {holder} or a lead of its project may change {composition.name}'s logins"
        raise Refusal(Code.FORBIDDEN, message)


def _require_live(composition: CompositionRecord) -> None:
    if composition.serves_volumes:
        raise Refusal(Code.IN_USE, f"{composition.name} serves volumes, and takes no logins")
    if composition.state is CompositionState.RELEASING or composition.ended_at:
        raise Refusal(Code.WRONG_STATE, f"composition {composition.name} is {composition.state}")


def _require_a_drive(composition: CompositionRecord) -> None:
    for node in composition.nodes:
        if why := node.host.lack_of_logins:
            raise Refusal(Code.WRONG_STATE, why)
        if node.capabilities.simulated:
            raise Refusal(Code.WRONG_STATE, "a simulated fabric's drives cannot be mounted")
        if composition.state.settled and not orders.scratch_drives(composition, node):
            raise Refusal(
                Code.WRONG_STATE,
                f"{node.host_name} has no pooled drive; add one with "
                f"`rackweave resize {composition.name} --nvme 1`",
            )
