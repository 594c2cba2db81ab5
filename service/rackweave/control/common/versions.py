"""Versions of resources, so that a change applies only to the resource as its author last saw it.

A version is the resource's id and a digest of what a user can edit or lose. So it does not change
when the reconciler only reports progress or health. The API gives it as an `ETag`, and the console
puts it in its forms.
"""

import hashlib
from collections.abc import Collection
from typing import Any, NamedTuple

from pydantic_core import to_json

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.compositions import profiles
from rackweave.control.compositions.views import composition_view
from rackweave.control.identity import projects, users
from rackweave.control.inventory import devices, fabrics, hosts
from rackweave.control.notifications import routes
from rackweave.control.volumes import volumes
from rackweave.control.volumes.attachments import lock_volume
from rackweave.domain.common.values import Input
from rackweave.domain.compositions.compositions import Composition, CompositionUpdate
from rackweave.domain.compositions.profiles import Profile, ProfileUpdate
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import WRITERS, Principal
from rackweave.domain.identity.projects import Project, ProjectUpdate, Quota
from rackweave.domain.identity.users import User, UserUpdate
from rackweave.domain.inventory.inventory import (
    Device,
    DeviceUpdate,
    Fabric,
    FabricUpdate,
    Host,
    HostUpdate,
)
from rackweave.domain.notifications.routes import NotificationRoute
from rackweave.domain.states import CompositionState
from rackweave.domain.volumes.volumes import Volume, VolumeUpdate
from rackweave.store.transaction import Tx

Versioned = (
    Composition | Project | Device | Host | Fabric | Profile | Volume | User | NotificationRoute
)

_EACH_QUOTA = {"__all__": set(Quota.model_fields)}
_EACH_ID = {"__all__": {"id"}}


def _fields(update: type[Input], *others: str, **nested: Any) -> dict[str, Any]:
    """Build a pydantic `include` of every field of `update`, plus `others` and `nested`."""
    return dict.fromkeys([*update.model_fields, *others], True) | nested


FIELDS: dict[type[Versioned], dict[str, Any]] = {
    Composition: _fields(
        CompositionUpdate,
        "request",
        "owner",
        "lease_seconds",
        "expires_at",
        nodes={"__all__": {"host": True, "devices": _EACH_ID}},
        volumes=_EACH_ID,
    ),
    Project: _fields(ProjectUpdate, quotas=_EACH_QUOTA, person_quotas=_EACH_QUOTA),
    User: _fields(UserUpdate, "disabled_at"),
    NotificationRoute: {"updated_at": True},
    Device: _fields(DeviceUpdate, "contents", "hold_reason", "kept_for", "kept_until"),
    Host: _fields(HostUpdate),
    Fabric: _fields(FabricUpdate, "restored_from"),
    Profile: _fields(ProfileUpdate, "request"),
    Volume: _fields(VolumeUpdate, "last_fill", attachments=_EACH_ID),
}
_KINDS_BY_ID_PREFIX = {
    "acc": "user",
    "cmp": "composition",
    "prj": "project",
    "dev": "device",
    "hst": "host",
    "fab": "fabric",
    "prf": "profile",
    "vol": "volume",
    "rte": "route",
}


class Resource(NamedTuple):
    """A resource as a request refers to it. The project or fabric settles an ambiguous name."""

    kind: str
    reference: str
    project: str | None = None
    fabric: str | None = None


def of(view: Versioned) -> str:
    # A composition loses its devices one by one as it ends, which is no further change.
    if isinstance(view, Composition) and (
        view.state is CompositionState.RELEASING or view.ended_at
    ):
        return f"{view.id}.ended"
    return f"{view.id}.{digest(view.model_dump(include=FIELDS[type(view)]))}"


def digest(value: object) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()[:16]


def require_current(tx: Tx, who: Principal, version: str) -> None:
    """Refuse unless a console form's `version` is current. The version names its own resource."""
    key = version.partition(".")[0]
    kind = _KINDS_BY_ID_PREFIX.get(key.partition("_")[0], "")
    require_among(tx, who, Resource(kind, key), [version])


def require_among(tx: Tx, who: Principal, resource: Resource, versions: Collection[str]) -> None:
    """Lock the resource, and refuse unless it has one of these versions."""
    who.require(*WRITERS)
    if of(current := _lock(tx, who, *resource)) not in versions:
        detail = f"{current.name} has changed since you last saw it, so nothing was done"
        raise Refusal(
            Code.STALE_VERSION, f"{detail}; look at it again, and then repeat your change"
        )


def _lock(
    tx: Tx, who: Principal, kind: str, reference: str, project: str | None, fabric: str | None
) -> Versioned:
    """Take the locks under which this kind of resource is changed, and then read it."""
    match kind:
        case "composition":
            tx.lock_admission()
            key = lookup.composition(tx, who, reference, project=project).id
            return composition_view(tx, store.compositions.load_for_update(tx, key))
        case "project":
            tx.lock_admission()
            return projects.get(tx, who, reference)
        case "user":
            tx.lock_admission()
            return users.get(tx, who, reference)
        case "profile":
            store.profiles.lock(tx, lookup.profile(tx, reference).id)
            return profiles.get(tx, who, reference)
        case "route":
            return routes.get(tx, who, routes.lock(tx, who, reference).id)
        case "volume":
            return volumes.get(tx, who, lock_volume(tx, who, reference, project).id)
        case "fabric":
            store.fabrics.lock(tx, lookup.fabric(tx, reference).id)
            return fabrics.get(tx, who, reference)
        case "device":
            store.fabrics.lock(tx, devices.get(tx, who, reference, fabric).fabric_id)
            return devices.get(tx, who, reference, fabric)
        case "host":
            store.fabrics.lock(tx, hosts.get(tx, who, reference, fabric).fabric_id)
            return hosts.get(tx, who, reference, fabric)
    raise Refusal.of_field("version", "is not a version that this server gave out")
