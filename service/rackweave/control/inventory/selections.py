"""Use cases that make one change to many devices or hosts: to all of them, or to none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from rackweave import store
from rackweave.control.common import versions
from rackweave.control.drives import freeing
from rackweave.control.inventory import devices, fabrics, hosts
from rackweave.documents import spelling
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal, refusing_invalid
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.inventory import chassis
from rackweave.domain.inventory.inventory import Device, DeviceUpdate, Host, HostUpdate, Switch
from rackweave.domain.states import DeviceState
from rackweave.store.transaction import Tx

MOST_AT_ONCE = 1000


class Action(StrEnum):
    DISABLE = "disable"
    ENABLE = "enable"
    LABEL = "label"
    ERASE = "erase"
    DECLARE_BLANK = "declare-blank"


_FREEING = {Action.ERASE: freeing.erase, Action.DECLARE_BLANK: freeing.declare_blank}
_IN_USE = (DeviceState.CLAIMED, DeviceState.ATTACHED, DeviceState.FOREIGN)


@dataclass(frozen=True)
class Selection:
    """Some devices or hosts by id, or else the devices of a chassis, and what to do with them."""

    action: Action
    ids: Sequence[str]
    are_hosts: bool = False
    chassis: str | None = None
    fabric: str | None = None


@dataclass(frozen=True)
class Selected:
    """What a selection would change, and what it leaves out, each with the reason."""

    things: Sequence[Device | Host]
    left_out: list[tuple[Device, str]] = field(default_factory=list)
    chassis: Switch | None = None

    @property
    def digest(self) -> str:
        return versions.digest([versions.of(thing) for thing in self.things])


def resolve(tx: Tx, who: Principal, selection: Selection) -> Selected:
    who.require(Role.ADMIN)
    ids, action = dict.fromkeys(selection.ids), selection.action
    if selection.are_hosts:
        if action not in (Action.DISABLE, Action.ENABLE):
            raise Refusal.of_field("action", "hosts can only be disabled or enabled")
        return Selected([hosts.get(tx, who, key, None) for key in ids])
    switch = None
    if selection.chassis:
        switch, found = _in_chassis(tx, who, selection.chassis, selection.fabric)
        found = [device for device in found if _applies_to(action, device)]
    else:
        found = [devices.get(tx, who, key) for key in ids]
    reasons = [(device, _why_left_out(action, device, switch)) for device in found]
    left_out = [(device, why) for device, why in reasons if why]
    return Selected([device for device, why in reasons if not why], left_out, switch)


def change(
    tx: Tx,
    who: Principal,
    selection: Selection,
    digest: str,
    note: str | None,
    labels: Mapping[str, str | None],
) -> Selected:
    """Make the change, unless the things differ from those in `digest`, which the caller saw."""
    store.fabrics.lock_all(tx, {each.fabric_id for each in resolve(tx, who, selection).things})
    selected, action = resolve(tx, who, selection), selection.action
    if selected.digest != digest:
        detail = "some of these have changed since you were shown them; nothing was done"
        raise Refusal(Code.WRONG_STATE, detail)
    if selected.chassis and action is Action.DISABLE:
        note = chassis.marked(selected.chassis.name, note)
    if action is Action.LABEL and not labels:
        raise Refusal.of_field("labels", "give at least one, such as rack=B4")
    if action in _FREEING:
        for drive in selected.things:
            _FREEING[action](tx, who, drive.id, None)
        return selected
    service = {"in_service": action is Action.ENABLE, "note": note}
    values: dict[str, Any] = {"labels": labels} if action is Action.LABEL else service
    with refusing_invalid():
        update = HostUpdate(**values) if selection.are_hosts else DeviceUpdate(**values)
    for thing in selected.things:
        if isinstance(update, HostUpdate):
            hosts.update(tx, who, thing.id, None, update)
        else:
            devices.update(tx, who, thing.id, None, update)
    return selected


def _applies_to(action: Action, device: Device) -> bool:
    """Whether an action on a whole chassis applies to this device in it."""
    if action in _FREEING:
        return device.state is DeviceState.HELD
    return action is not Action.ENABLE or not device.in_service


def _why_left_out(action: Action, device: Device, switch: Switch | None) -> str | None:
    if action in _FREEING:
        if device.contents is None:
            return "it stores no data"
        if device.built_in:
            return "it is built into a host, and is handed over on its own page"
        if device.state in _IN_USE:
            return "it is in use"
    elif switch and action is not Action.LABEL:
        why = chassis.why_it_stays_out(switch.name, device.in_service, device.note)
        return why and f"it stays out of service: {why}"
    return None


def _in_chassis(
    tx: Tx, who: Principal, reference: str, fabric: str | None
) -> tuple[Switch, list[Device]]:
    page = fabrics.switch_page(tx, who, PageRequest(MOST_AT_ONCE), fabric)
    switches = page.items
    while page.next_cursor:
        page = fabrics.switch_page(tx, who, PageRequest(MOST_AT_ONCE, page.next_cursor), fabric)
        switches += page.items
    named = [each for each in switches if reference in (each.name, each.id)]
    if not named:
        hint = spelling.suggestion(reference, (each.name for each in switches))
        raise Refusal.of_field(
            "chassis", f"there is no chassis '{reference}'{hint}", Code.NOT_FOUND
        )
    switch, *others = named
    if others:
        message = f"several have a chassis '{reference}'; name one, such as {switch.fabric}"
        raise Refusal.of_field("fabric", message, Code.AMBIGUOUS_NAME)
    parents = {each.name: each.parent for each in switches if each.fabric_id == switch.fabric_id}
    found: list[Device] = []
    for name in chassis.with_those_below(switch.name, parents):
        only = devices.DeviceFilter(switch.fabric_id, switch=name, built_in=False)
        found += devices.page(tx, who, PageRequest(MOST_AT_ONCE + 1), only).items
        if len(found) > MOST_AT_ONCE:
            message = f"it has over {MOST_AT_ONCE:,} devices; choose a chassis below it"
            raise Refusal.of_field("chassis", message)
    return switch, found
