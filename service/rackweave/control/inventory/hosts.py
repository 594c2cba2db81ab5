"""Use cases that read and edit hosts."""

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.drives import built_in, erasing
from rackweave.control.events import events
from rackweave.control.inventory import editing
from rackweave.control.inventory.views import host_view
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import READERS, Principal, Role
from rackweave.domain.inventory.inventory import Host, HostPage, HostUpdate
from rackweave.domain.states import HostState
from rackweave.store.records.inventory import FabricRecord, HostRecord
from rackweave.store.transaction import Tx


def page(
    tx: Tx,
    who: Principal,
    request: PageRequest,
    fabric: str | None,
    state: HostState | None,
    switch: str | None = None,
) -> HostPage:
    who.require(*READERS)
    found, cursor = store.hosts.page(tx, request, lookup.fabric_id(tx, fabric), state, switch)
    return HostPage(items=[host_view(tx, host, who) for host in found], next_cursor=cursor)


def get(tx: Tx, who: Principal, reference: str, fabric: str | None) -> Host:
    who.require(*READERS)
    return host_view(tx, lookup.host(tx, reference, lookup.fabric_id(tx, fabric)), who)


def own(tx: Tx, who: Principal) -> Host:
    """An agent's own host. An agent is in no project, so it is not told who has the host."""
    who.require(Role.AGENT)
    view = host_view(tx, store.hosts.get(tx, str(who.host_id)), who)
    return view.model_copy(update={"composition": None, "composition_id": None})


def update(tx: Tx, who: Principal, reference: str, fabric: str | None, asked: HostUpdate) -> Host:
    _, host = _lock(tx, who, reference, fabric)
    editing.set_in_service(host, asked)
    if asked.hot_plug is not None:
        host.hot_plug = asked.hot_plug
    if asked.agentless is not None:
        host.agentless = asked.agentless
        store.due_work.make_due(tx, fabric_id=host.fabric_id)  # A release may be waiting for this.
    if asked.role is not None:
        host.stated_role = asked.role
    if asked.max_devices is not None:
        host.device_limit = asked.max_devices or None
    if asked.links is not None:
        stated = {
            **(host.stated_links or {}),
            **asked.links.model_dump(mode="json", exclude_unset=True),
        }
        host.stated_links = {k: v for k, v in stated.items() if v is not None} or None
    editing.record_edit(tx, who, "host.updated", host)
    store.hosts.save(tx, host)
    return host_view(tx, store.hosts.get(tx, host.id), who)


def forget_agent(tx: Tx, who: Principal, reference: str, fabric_reference: str | None) -> Host:
    fabric, host = _lock(tx, who, reference, fabric_reference)
    store.hosts.forget_agent(tx, host.id)
    if not fabric.capabilities.simulated:
        drives = store.drives.built_into(tx, host.id)
        built_in.stop_giving_out(tx, who, drives, "its host no longer has an agent to erase it")
        for drive in built_in.being_erased(drives):
            erasing.give_up(tx, drive, "its host no longer has an agent")
        store.devices.save(tx, *drives)
    events.record(tx, who, "host.agent_forgotten", host, "no longer has an agent")
    store.due_work.make_due(tx, fabric_id=fabric.id)
    return host_view(tx, store.hosts.get(tx, host.id), who)


def _lock(
    tx: Tx, who: Principal, reference: str, fabric: str | None
) -> tuple[FabricRecord, HostRecord]:
    who.require(Role.ADMIN)
    found = lookup.host(tx, reference, lookup.fabric_id(tx, fabric))
    return store.fabrics.lock(tx, found.fabric_id), store.hosts.get(tx, found.id)
