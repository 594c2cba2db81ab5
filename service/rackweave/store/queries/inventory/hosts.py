"""Loading and saving hosts, and what their agents have reported."""

from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.domain.states import HostState
from rackweave.store.queries.common import Mapper, among, by_reference, where
from rackweave.store.queries.inventory.states import (
    HAS_UNCLEANED_DRIVE,
    HOST_STATE,
    HOSTS_AND_NODES,
    is_on_switch,
)
from rackweave.store.queries.scheduling import free_counts
from rackweave.store.records.inventory import HostRecord
from rackweave.store.tables import agents, compositions, fabrics, hosts, nodes
from rackweave.store.tables.columns import EnumText
from rackweave.store.transaction import Tx

HOST = Mapper(
    HostRecord,
    hosts,
    fabric=fabrics.c.name,
    state=sa.type_coerce(HOST_STATE, EnumText(HostState)),
    has_uncleaned_drive=nodes.c.id.is_(None) & HAS_UNCLEANED_DRIVE,
    composition=compositions.c.name,
    composition_id=compositions.c.id,
    project_id=compositions.c.project_id,
    serves_volumes=compositions.c.serves_volumes,
    managed_by=compositions.c.managed_by,
    **{f"agent_{column.name}": column for column in agents.c if not column.primary_key},
)
_HOSTS = HOST.select().select_from(
    HOSTS_AND_NODES.join(fabrics, fabrics.c.id == hosts.c.fabric_id)
    .outerjoin(compositions, compositions.c.id == nodes.c.composition_id)
    .outerjoin(agents, agents.c.host_id == hosts.c.id)
)
_BY_IDS = _HOSTS.where(among(hosts.c.id, "ids"))
HOSTS_OF_FABRIC = _HOSTS.where(hosts.c.fabric_id == sa.bindparam("fabric_id")).order_by(hosts.c.id)
_IS_OURS = ~hosts.c.is_foreign & (
    nodes.c.id.is_not(None) | hosts.c.trial_id.is_not(None) | ~hosts.c.has_devices
)
_SCHEDULABLE = HOSTS_OF_FABRIC.where(hosts.c.present, hosts.c.in_service, _IS_OURS)
_UPDATE_AGENT = agents.update().where(agents.c.host_id == sa.bindparam("key"))

delete = HOST.delete


def get(tx: Tx, host_id: str) -> HostRecord:
    return HOST.one(tx, by_reference(_HOSTS, hosts, True), reference=host_id)


def by_ids(tx: Tx, ids: Collection[str]) -> list[HostRecord]:
    return HOST.all(tx, _BY_IDS, ids=list(ids))


def named(tx: Tx, reference: str, fabric_id: str | None = None) -> list[HostRecord]:
    return HOST.named(tx, where(_HOSTS, (hosts.c.fabric_id, fabric_id)), reference)


def of_fabric(tx: Tx, fabric_id: str) -> list[HostRecord]:
    return HOST.all(tx, HOSTS_OF_FABRIC, fabric_id=fabric_id)


def page(
    tx: Tx,
    request: PageRequest,
    fabric_id: str | None,
    state: HostState | None,
    switch: str | None = None,
) -> tuple[list[HostRecord], str | None]:
    query = where(_HOSTS, (hosts.c.fabric_id, fabric_id), (HOST_STATE, state))
    if switch is not None:
        query = query.where(is_on_switch(hosts.c.switch, switch))
    return HOST.page(tx, query, request)


def count_by_state(tx: Tx, fabric_id: str | None = None) -> dict[HostState, int]:
    states = sa.select(HOST_STATE.label("state")).select_from(HOSTS_AND_NODES)
    each = where(states, (hosts.c.fabric_id, fabric_id)).subquery()
    rows = tx.all(sa.select(each.c.state, sa.func.count()).group_by(each.c.state))
    return {HostState(state): number for state, number in rows}


def with_agents_online(tx: Tx) -> list[HostRecord]:
    return HOST.all(tx, _HOSTS.where(agents.c.expires_at > tx.now).order_by(hosts.c.id))


def schedulable(tx: Tx, fabric_id: str) -> list[HostRecord]:
    """The hosts that are free, or will be once their compositions have ended."""
    return HOST.all(tx, _SCHEDULABLE, fabric_id=fabric_id)


def save(tx: Tx, *records: HostRecord) -> None:
    """Save hosts whose fabrics are locked."""
    free_counts.refresh(tx, write(tx, records))


def write(tx: Tx, records: Sequence[HostRecord]) -> set[str]:
    """Like `save`, but returns the fabrics whose free counts the caller must then refresh."""
    to_recount = {
        host.fabric_id
        for host in records
        if not host.composition_id
        and host.has_changed("present", "is_foreign", "has_devices", "in_service", "trial_id")
    }
    HOST.save(tx, *records)
    return to_recount


def save_agent(tx: Tx, host_id: str, **columns: Any) -> None:
    """Insert or update the row for a host's agent. Omitted columns are unchanged."""
    if not tx.run(_UPDATE_AGENT, key=host_id, **columns):
        tx.run(agents.insert(), host_id=host_id, **columns)


def forget_agent(tx: Tx, host_id: str) -> None:
    tx.run(agents.delete().where(agents.c.host_id == host_id))
