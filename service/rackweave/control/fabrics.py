"""Use cases for registering, rediscovering and removing fabrics."""

import time
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from rackweave.control import events, lookup, observation, views
from rackweave.control.signals import RECONCILER
from rackweave.domain.access import READERS, Principal, Role
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.ids import new_id
from rackweave.domain.inventory import Fabric, FabricPage, FabricSpec, FabricUpdate
from rackweave.domain.pages import PageRequest
from rackweave.drivers import DriverError, registry
from rackweave.store import compositions, inventory, tables
from rackweave.store.transaction import Row, Tx


@dataclass
class _Unregistered:
    """The driver's context for a fabric that has no row yet, and so no lease to lose."""

    fabric_name: str
    state: dict[str, Any] = field(default_factory=dict)

    def pause(self, seconds: float = 0) -> None:
        time.sleep(seconds)

    def recall(self) -> dict[str, Any]:
        return self.state

    def remember(self, state: dict[str, Any]) -> None:
        self.state = state


@dataclass(frozen=True)
class FirstLook:
    sighting: observation.Sighting
    driver_state: dict[str, Any]


def first_look(who: Principal, spec: FabricSpec) -> FirstLook:
    """The slow half of registering, which must run with no transaction open."""
    who.require(Role.ADMIN)
    driver_class, config = registry.configure(spec.driver, spec.config)
    context = _Unregistered(spec.name)
    try:
        with closing(driver_class(config, context)) as driver:
            return FirstLook(observation.look(driver), context.state)
    except DriverError as error:
        raise Refusal(Code.FABRIC_UNREACHABLE, f"discovering {spec.name}: {error}") from error


def register(tx: Tx, who: Principal, spec: FabricSpec, look: FirstLook) -> Fabric:
    who.require(Role.ADMIN)
    if inventory.fabrics_named(tx, spec.name):
        raise Refusal.of_field("name", f"fabric '{spec.name}' exists", Code.NAME_TAKEN)
    fabric_id = new_id("fab")
    tx.insert(
        tables.fabrics,
        id=fabric_id,
        **spec.model_dump(),
        capabilities={},
        revision=0,
        discovery_pending=False,
        observed_at=tx.now,
        created_at=tx.now,
    )
    tx.insert(tables.leases, fabric_id=fabric_id, fence=0, expires_at=0)
    tx.insert(tables.driver_states, fabric_id=fabric_id, state=look.driver_state)
    fabric = lookup.fabric(tx, fabric_id)
    events.record(tx, who, "fabric.registered", fabric, f"registered with driver {spec.driver}")
    observation.record(tx, fabric, look.sighting)
    return get(tx, who, fabric_id)


def get(tx: Tx, who: Principal, reference: str) -> Fabric:
    who.require(*READERS)
    return views.fabric(lookup.fabric(tx, reference), who)


def page(tx: Tx, who: Principal, request: PageRequest) -> FabricPage:
    who.require(*READERS)
    rows, cursor = inventory.fabric_page(tx, request)
    return FabricPage(items=[views.fabric(row, who) for row in rows], next_cursor=cursor)


def reconfigure(tx: Tx, who: Principal, reference: str, update: FabricUpdate) -> Fabric:
    fabric = _lock(tx, who, reference)
    config = {k: v for k, v in {**fabric.config, **update.config}.items() if v is not None}
    registry.configure(fabric.driver, config)
    tx.update(tables.fabrics, fabric.id, config=config)
    # Keys only: the history is open to viewers, and the values are not.
    events.record(tx, who, "fabric.reconfigured", fabric, f"changed {', '.join(update.config)}")
    return _look_again(tx, who, fabric)


def rediscover(tx: Tx, who: Principal, reference: str) -> Fabric:
    fabric = _lock(tx, who, reference)
    events.record(tx, who, "fabric.discovery_requested", fabric, "asked for a discovery")
    return _look_again(tx, who, fabric)


def remove(tx: Tx, who: Principal, reference: str) -> None:
    """Forget a fabric. Nothing on the fabric itself is touched."""
    fabric = _lock(tx, who, reference)
    users, more = compositions.page(tx, PageRequest(limit=10), None, fabric.id, None)
    if users:
        names = ", ".join(row.name for row in users) + (" and more" if more else "")
        raise Refusal(Code.IN_USE, f"fabric {fabric.name} is in use; first release {names}")
    events.record(tx, who, "fabric.removed", fabric, "removed")
    tx.delete_all(tables.fabrics, [fabric.id])


def _lock(tx: Tx, who: Principal, reference: str) -> Row:
    who.require(Role.ADMIN)
    return tx.lock(tables.fabrics, lookup.fabric(tx, reference).id)


def _look_again(tx: Tx, who: Principal, fabric: Row) -> Fabric:
    tx.update(tables.fabrics, fabric.id, revision=fabric.revision + 1, discovery_pending=True)
    compositions.hasten(tx, fabric_id=fabric.id)
    tx.announce(RECONCILER)
    return get(tx, who, fabric.id)
