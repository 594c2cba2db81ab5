"""Use cases that read and edit devices."""

from dataclasses import dataclass

from rackweave import store
from rackweave.control.checks import waiting
from rackweave.control.common import lookup
from rackweave.control.inventory import editing, models
from rackweave.control.inventory.views import device_view
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import READERS, Principal, Role
from rackweave.domain.inventory.inventory import (
    MOST_LABELS,
    CapacityPage,
    Device,
    DeviceKind,
    DevicePage,
    DeviceUpdate,
    parse_label,
)
from rackweave.domain.states import DeviceState, Health
from rackweave.store.queries import paging
from rackweave.store.transaction import Tx


@dataclass(frozen=True)
class DeviceFilter:
    fabric: str | None = None
    kind: DeviceKind | None = None
    state: DeviceState | None = None
    health: Health | None = None
    model: str | None = None
    switch: str | None = None
    composition: str | None = None
    label: str | None = None
    host: str | None = None
    built_in: bool | None = None
    in_service: bool | None = None


def page(tx: Tx, who: Principal, request: PageRequest, only: DeviceFilter) -> DevicePage:
    who.require(*READERS)
    holder = only.composition and lookup.composition(tx, who, only.composition, "composition").id
    fabric_id = lookup.fabric_id(tx, only.fabric)
    found, cursor = store.devices.page(
        tx,
        request,
        fabric_id=fabric_id,
        switch=only.switch,
        composition_id=holder,
        models=models.matching(tx, only.model, only.kind) if only.model else None,
        state=only.state,
        labels=parse_label(only.label, "label"),
        columns={
            "kind": only.kind,
            "health": only.health,
            "attached_host_id": only.host and lookup.host(tx, only.host, fabric_id, "host").id,
            "built_in": only.built_in,
            "in_service": only.in_service,
        },
    )
    return DevicePage(items=[device_view(device, who) for device in found], next_cursor=cursor)


def get(tx: Tx, who: Principal, reference: str, fabric: str | None = None) -> Device:
    who.require(*READERS)
    return device_view(lookup.device(tx, reference, lookup.fabric_id(tx, fabric)), who)


def attached_to(tx: Tx, who: Principal, host_id: str) -> list[Device]:
    who.require(*READERS)
    return [device_view(device, who) for device in store.devices.attached_to(tx, host_id)]


def update(
    tx: Tx, who: Principal, reference: str, fabric: str | None, asked: DeviceUpdate
) -> Device:
    who.require(Role.ADMIN)
    found = lookup.device(tx, reference, lookup.fabric_id(tx, fabric))
    its_fabric = store.fabrics.lock(tx, found.fabric_id)
    device = store.devices.get(tx, found.id)
    editing.set_in_service(device, asked)
    waiting.follow_admin(its_fabric, device, asked.in_service)
    labels = {**device.labels, **(asked.labels or {})}
    device.labels = {key: value for key, value in labels.items() if value is not None}
    if len(device.labels) > MOST_LABELS:
        raise Refusal.of_field("labels", f"{device.name} would have more than {MOST_LABELS} labels")
    if "socket" in asked.model_fields_set:
        device.stated_socket = asked.socket
    editing.record_edit(tx, who, "device.updated", device)
    store.devices.save(tx, device)
    return device_view(store.devices.get(tx, device.id), who)


def capacity_page(
    tx: Tx, who: Principal, request: PageRequest, fabric: str | None, kind: DeviceKind | None
) -> CapacityPage:
    who.require(*READERS)
    counts = store.devices.capacity(tx, lookup.fabric_id(tx, fabric), kind)
    items, cursor = paging.part(counts, request)
    return CapacityPage(items=list(items), next_cursor=cursor)
