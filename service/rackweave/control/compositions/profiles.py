"""Use cases for profiles, and the shape that a request makes of one."""

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.compositions.profiles import Profile, ProfilePage, ProfileSpec, ProfileUpdate
from rackweave.domain.compositions.shapes import Shape, ShapeSpec, ShapeUpdate
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, Principal, Role
from rackweave.store.records.compositions import ProfileRecord
from rackweave.store.transaction import Tx


def create(tx: Tx, who: Principal, spec: ProfileSpec) -> Profile:
    who.require(Role.ADMIN)
    if store.profiles.named(tx, spec.name):
        raise Refusal.of_field("name", f"profile '{spec.name}' exists", Code.NAME_TAKEN)
    profile = ProfileRecord(
        id=new_id("prf"),
        name=spec.name,
        description=spec.description,
        shape=Shape.model_validate(spec),
        created_by=who.name,
        created_at=tx.now,
    )
    store.profiles.save(tx, profile)
    events.record(tx, who, "profile.created", profile, "created")
    return _view(profile)


def replace(tx: Tx, who: Principal, reference: str, update: ProfileUpdate) -> Profile:
    who.require(Role.ADMIN)
    profile = lookup.profile(tx, reference)
    profile.description, profile.shape = update.description, Shape.model_validate(update)
    store.profiles.save(tx, profile)
    events.record(tx, who, "profile.updated", profile, "replaced")
    return _view(profile)


def remove(tx: Tx, who: Principal, reference: str) -> None:
    who.require(Role.ADMIN)
    profile = lookup.profile(tx, reference)
    store.profiles.delete(tx, profile)
    events.record(tx, who, "profile.removed", profile, "removed")


def get(tx: Tx, who: Principal, reference: str) -> Profile:
    who.require(*READERS)
    return _view(lookup.profile(tx, reference))


def page(tx: Tx, who: Principal, request: PageRequest) -> ProfilePage:
    who.require(*READERS)
    found, cursor = store.profiles.page(tx, request)
    return ProfilePage(items=[_view(profile) for profile in found], next_cursor=cursor)


def overlaid(shape: Shape, asked: ShapeSpec | ShapeUpdate) -> Shape:
    """Return the shape with each field that the request sets replaced by the request's value."""
    given = asked.model_dump(include=set(Shape.model_fields), exclude_unset=True, exclude_none=True)
    return Shape.model_validate(vars(shape) | given)


def _view(profile: ProfileRecord) -> Profile:
    return Profile.model_validate(vars(profile) | {"request": profile.shape})
