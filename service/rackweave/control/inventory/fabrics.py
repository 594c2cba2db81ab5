"""Use cases for registering, rediscovering and removing fabrics."""

import time
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.compositions import completion
from rackweave.control.events import events
from rackweave.control.inventory import maintenance
from rackweave.control.inventory.views import fabric_view
from rackweave.control.reconciler import observation, observation_cache
from rackweave.control.reconciler.credentials import Credentials
from rackweave.control.reconciler.driver_calls import guarded
from rackweave.control.support import recordings
from rackweave.control.trials import progress
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, Principal, Role
from rackweave.domain.inventory.inventory import (
    Fabric,
    FabricPage,
    FabricSpec,
    FabricUpdate,
    SwitchPage,
)
from rackweave.domain.states import CompositionState, NodePhase
from rackweave.drivers import DriverError, SecretRef, registry
from rackweave.drivers.http import HttpConfig
from rackweave.drivers.recording import Recording
from rackweave.settings import ServerSettings
from rackweave.store.database import Database
from rackweave.store.outbox import Outbox
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.inventory import FabricRecord
from rackweave.store.records.reconciler import FabricState
from rackweave.store.transaction import Tx

_TIMES = ("observe_seconds", "burn_in_seconds", "check_interval_seconds")


@dataclass
class _Unregistered:
    """The driver's context for a fabric that has no row yet, and so no lease to lose."""

    fabric_name: str
    credentials: Credentials
    adopted: dict[str, str | None] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)
    recording: Recording = field(default_factory=Recording)

    def secret(self, reference: SecretRef) -> str:
        return self.credentials.resolve(reference)

    def pause(self, seconds: float = 0) -> None:
        time.sleep(seconds)

    def recall(self) -> dict[str, Any]:
        return self.state

    def remember(self, state: dict[str, Any]) -> None:
        self.state = state


@dataclass(frozen=True)
class Discovery:
    """What was learnt about a fabric before it is registered."""

    snapshot: observation.FabricSnapshot
    driver_state: dict[str, Any]
    address: str | None
    observe_seconds: int


def discover(
    who: Principal, spec: FabricSpec, settings: ServerSettings, database: Database
) -> Discovery:
    """Observe a fabric before it is registered. This is slow: call it with no transaction open."""
    who.require(Role.ADMIN)
    driver_class, config = registry.configure(spec.driver, spec.config)
    context = _Unregistered(spec.name, Credentials(settings))
    context.credentials.check(config)

    def observe() -> observation.FabricSnapshot:
        with context.recording.call("observe"), closing(driver_class(config, context)) as driver:
            return observation.observe(driver)

    def keep(reason: str) -> None:
        credentials = context.credentials
        recordings.keep(database, "registration", spec, reason, context.recording, credentials)

    try:
        snapshot = guarded(observe, context.credentials)
    except DriverError as error:
        keep(str(error))
        raise Refusal(Code.FABRIC_UNREACHABLE, f"discovering {spec.name}: {error}") from error
    keep("discovered")
    every = driver_class.observe_seconds if spec.observe_seconds is None else spec.observe_seconds
    return Discovery(snapshot, context.state, _address(config), every)


def _address(config: object) -> str | None:
    return config.address if isinstance(config, HttpConfig) else None


def _require_unregistered(tx: Tx, address: str | None, own_id: str | None = None) -> None:
    """Refuse an address that another fabric has, since both would give out the same devices."""
    if address and (other := store.fabrics.at_address(tx, address)) and other.id != own_id:
        raise Refusal.of_field("config.url", f"is already the fabric '{other.name}'", Code.IN_USE)


def register(tx: Tx, who: Principal, spec: FabricSpec, discovery: Discovery) -> Fabric:
    who.require(Role.ADMIN)
    if store.fabrics.named(tx, spec.name):
        raise Refusal.of_field("name", f"fabric '{spec.name}' exists", Code.NAME_TAKEN)
    _require_unregistered(tx, discovery.address)
    fabric = FabricRecord(
        id=new_id("fab"),
        name=spec.name,
        driver=spec.driver,
        config=spec.config,
        capabilities=discovery.snapshot.capabilities,
        address=discovery.address,
        observe_seconds=discovery.observe_seconds,
        burn_in_seconds=spec.burn_in_seconds or 0,
        check_interval_seconds=spec.check_interval_seconds or 0,
        observed_at=tx.now,
        created_at=tx.now,
    )
    fabric.schedule_observation(tx.now)
    store.fabrics.add(tx, fabric, discovery.driver_state)
    events.record(tx, who, "fabric.registered", fabric, f"registered with driver {spec.driver}")
    state = FabricState(fabric=fabric, is_whole=True)
    observation.record(tx, state, discovery.snapshot)
    store.fabric_states.save(tx, state)
    observation_cache.keep_first(fabric, discovery.snapshot.observed)
    return fabric_view(fabric, who)


def get(tx: Tx, who: Principal, reference: str) -> Fabric:
    who.require(*READERS)
    return fabric_view(lookup.fabric(tx, reference), who)


def page(tx: Tx, who: Principal, request: PageRequest) -> FabricPage:
    who.require(*READERS)
    found, cursor = store.fabrics.page(tx, request)
    return FabricPage(items=[fabric_view(fabric, who) for fabric in found], next_cursor=cursor)


def switch_page(tx: Tx, who: Principal, request: PageRequest, fabric: str | None) -> SwitchPage:
    who.require(*READERS)
    return store.fabrics.switch_page(tx, request, lookup.fabric_id(tx, fabric))


def reconfigure(
    tx: Tx,
    who: Principal,
    reference: str,
    update: FabricUpdate,
    settings: ServerSettings,
    force: bool = False,
) -> Fabric:
    fabric = _lock(tx, who, reference)
    if update.config or update.model_dump(include=set(_TIMES), exclude_none=True):
        _change_settings(tx, who, fabric, update, settings)
    elif update.paused is None:
        raise Refusal.of_field("config", "required, unless another setting or paused is given")
    if update.paused and not fabric.paused:
        maintenance.pause(tx, who, fabric)
    elif update.paused is False and fabric.paused:
        maintenance.resume(tx, who, fabric, force)
    request_discovery(tx, fabric)
    return fabric_view(fabric, who)


def _change_settings(
    tx: Tx, who: Principal, fabric: FabricRecord, update: FabricUpdate, settings: ServerSettings
) -> None:
    fabric.config = {k: v for k, v in {**fabric.config, **update.config}.items() if v is not None}
    _, parsed = registry.configure(fabric.driver, fabric.config)
    Credentials(settings).check(parsed)
    fabric.address = _address(parsed)
    _require_unregistered(tx, fabric.address, fabric.id)
    names = list(update.config)
    for name in _TIMES:
        if (seconds := getattr(update, name)) is not None:
            setattr(fabric, name, seconds)
            names.append(name)
    # Only the names, because viewers can read the history but may not see the values.
    events.record(tx, who, "fabric.reconfigured", fabric, f"changed {', '.join(names)}")


def rediscover(tx: Tx, who: Principal, reference: str) -> Fabric:
    fabric = _lock(tx, who, reference)
    events.record(tx, who, "fabric.discovery_requested", fabric, "asked for a discovery")
    request_discovery(tx, fabric)
    return fabric_view(fabric, who)


def request_discovery(tx: Tx, fabric: FabricRecord) -> None:
    """Save a locked fabric, and have the reconciler compare all of it with a new observation."""
    fabric.revision += 1
    fabric.discovery_pending, fabric.observation_digest = True, None
    store.fabrics.save(tx, fabric)
    store.due_work.make_due(tx, fabric_id=fabric.id)
    store.due_work.make_erasures_due(tx, fabric.id)


def remove(tx: Tx, who: Principal, reference: str, abandon: bool) -> None:
    """Forget a fabric. Nothing on the fabric itself is touched."""
    fabric = _lock(tx, who, reference)
    progress.require_no_trial(tx, fabric)
    if abandon and fabric.error:
        state = store.fabric_states.load_whole(tx, fabric)
        for composition in state.compositions:
            if composition.state is CompositionState.RELEASING:
                _abandon(tx, who, composition, fabric)
        store.fabric_states.save(tx, state)
    users, more = store.compositions.page(tx, PageRequest(limit=10), None, fabric.id, None)
    if users:
        names = ", ".join(composition.name for composition in users) + (" and more" if more else "")
        raise Refusal(Code.IN_USE, f"fabric {fabric.name} is in use; first release {names}")
    events.record(tx, who, "fabric.removed", fabric, "removed")
    store.fabrics.delete(tx, fabric)


def _lock(tx: Tx, who: Principal, reference: str) -> FabricRecord:
    who.require(Role.ADMIN)
    return store.fabrics.lock(tx, lookup.fabric(tx, reference).id)


def _abandon(
    outbox: Outbox, who: Principal, composition: CompositionRecord, fabric: FabricRecord
) -> None:
    """End a release that can never finish, because its fabric is gone for good."""
    for node in composition.nodes:
        # Ending it now would return that node's drives to a working pool without an erase.
        if node.fabric_id != fabric.id and node.phase is not NodePhase.SETTLED:
            where = f"{node.host_name} in fabric {node.fabric_name}"
            raise Refusal(Code.IN_USE, f"{composition.name} is still being released on {where}")
        for device in list(node.devices):
            node.free(device)
    why = f"abandoned with its fabric by {who.name}; nothing was detached or erased"
    completion.end(outbox, composition, why)
