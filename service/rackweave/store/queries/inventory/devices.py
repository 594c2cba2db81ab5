"""Loading and saving devices, together with the claims on them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.inventory.inventory import Capacity, DeviceKind
from rackweave.domain.states import BROKEN, Contents, DeviceState
from rackweave.store.queries import paging
from rackweave.store.queries.common import Mapper, among, update_rows, where
from rackweave.store.queries.inventory.states import (
    IS_FREE,
    IS_IN_A_BUSY_HOST,
    IS_PRESENT,
    constant,
    is_on_switch,
    is_shown_as,
)
from rackweave.store.queries.reconciler import due_work
from rackweave.store.queries.scheduling import free_counts
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.tables import (
    claims,
    compositions,
    deleted_drives,
    devices,
    fabrics,
    holdings,
    hosts,
    nodes,
    projects,
)
from rackweave.store.transaction import Query, Tx

_CLAIM_FLAGS = ("wanted", "committed", "was_blank", "is_defective")
_CLAIM_FIELDS = ("node_id", "identities", "fault", *_CLAIM_FLAGS)
_CLAIM_COLUMNS = {
    name: claims.c[name].is_(sa.true()) if name in _CLAIM_FLAGS else claims.c[name]
    for name in _CLAIM_FIELDS
}
_JOINED = {
    **_CLAIM_COLUMNS,
    "fabric": fabrics.c.name,
    "host": hosts.c.name,
    "claimed_for_host_id": nodes.c.host_id,
    "composition": compositions.c.name,
    "composition_id": compositions.c.id,
    "project_id": compositions.c.project_id,
    "kept_for": projects.c.name,
}
_TABLES = (
    devices.join(fabrics, fabrics.c.id == devices.c.fabric_id)
    .outerjoin(hosts, hosts.c.id == devices.c.attached_host_id)
    .outerjoin(claims, claims.c.device_id == devices.c.id)
    .outerjoin(nodes, nodes.c.id == claims.c.node_id)
    .outerjoin(compositions, compositions.c.id == nodes.c.composition_id)
    .outerjoin(projects, projects.c.id == devices.c.kept_project_id)
)
DEVICE = Mapper(DeviceRecord, devices, **_JOINED, is_in_a_busy_host=IS_IN_A_BUSY_HOST)
DEVICES = DEVICE.select().select_from(_TABLES)
# Only a free device can be in a busy host, and that test reads three more tables.
CLAIMED_DEVICE = Mapper(DeviceRecord, devices, **_JOINED)
CLAIMED_DEVICES = CLAIMED_DEVICE.select().select_from(_TABLES)
_BY_IDS = DEVICES.where(among(devices.c.id, "ids"))
_OF_NODES = DEVICES.where(among(claims.c.node_id, "ids"))
_OF_FABRIC = DEVICES.where(devices.c.fabric_id == sa.bindparam("fabric_id"))
_IS_KNOWN = devices.c.contents.is_distinct_from(Contents.UNKNOWN)
_COMES_BACK = devices.c.in_service & (_IS_KNOWN | devices.c.erase_began_at.is_not(None))
_SCHEDULABLE = _OF_FABRIC.where(
    devices.c.health.not_in(sorted(BROKEN)), _COMES_BACK | (devices.c.state == DeviceState.KEPT)
)

_CHOSEN = among(devices.c.id, "ids")
_INSERT_CLAIMS = claims.insert().from_select(
    ["device_id", "node_id", *_CLAIM_FLAGS],
    sa.select(
        devices.c.id,
        sa.bindparam("node_id", type_=sa.Text),
        *(sa.bindparam(name, type_=sa.Boolean) for name in _CLAIM_FLAGS),
    ).where(_CHOSEN),
)
_UPDATE_CLAIMS = claims.update().where(among(claims.c.device_id, "keys_"))
_DELETE_CLAIMS = claims.delete().where(among(claims.c.device_id, "ids"))
_BEGIN_HOLDINGS = holdings.insert().from_select(
    ["device_id", "kind", "model", "project_id", "composition_id", "owner", "began"],
    sa.select(
        *devices.c["id", "kind", "model"],
        sa.bindparam("project_id", type_=sa.Text),
        sa.bindparam("composition_id", type_=sa.Text),
        sa.select(compositions.c.owner)
        .where(compositions.c.id == sa.bindparam("composition_id", type_=sa.Text))
        .scalar_subquery(),
        sa.bindparam("began", type_=sa.Double),
    ).where(_CHOSEN),
)
_END_HOLDINGS = holdings.update().where(
    among(holdings.c.device_id, "ids"), holdings.c.ended.is_(None)
)
_IS_BACK = sa.and_(
    deleted_drives.c.fabric_id == sa.bindparam("fabric_id"), among(deleted_drives.c.ref, "refs")
)
_DELETED_DRIVES = sa.select(*deleted_drives.c["ref", "erasable"]).where(_IS_BACK)


def _oldest_first(tx: Tx, query: Query, **parameters: Any) -> list[DeviceRecord]:
    # Sort in Python: an ORDER BY could make the database scan the whole primary key index.
    return sorted(DEVICE.all(tx, query, **parameters), key=attrgetter("id"))


def get(tx: Tx, device_id: str) -> DeviceRecord:
    return DEVICE.one(tx, _BY_IDS, ids=[device_id])


def by_ids(tx: Tx, ids: Collection[str]) -> list[DeviceRecord]:
    return _oldest_first(tx, _BY_IDS, ids=list(ids)) if ids else []


def of_nodes(tx: Tx, node_ids: Collection[str]) -> list[DeviceRecord]:
    return _oldest_first(tx, _OF_NODES, ids=list(node_ids)) if node_ids else []


def of_fabric(tx: Tx, fabric_id: str) -> list[DeviceRecord]:
    return _oldest_first(tx, _OF_FABRIC, fabric_id=fabric_id)


def attached_to(tx: Tx, host_id: str) -> list[DeviceRecord]:
    """The devices that are attached to a host, or built into it."""
    return _oldest_first(tx, DEVICES.where(devices.c.attached_host_id == host_id))


def free_in(tx: Tx, fabric_id: str) -> list[DeviceRecord]:
    return _oldest_first(tx, _OF_FABRIC.where(IS_FREE), fabric_id=fabric_id)


def named(tx: Tx, reference: str, fabric_id: str | None = None) -> list[DeviceRecord]:
    return DEVICE.named(tx, where(DEVICES, (devices.c.fabric_id, fabric_id)), reference)


def schedulable(tx: Tx, fabric_id: str) -> list[DeviceRecord]:
    """The devices that are free, or will become free without an admin's help."""
    return _oldest_first(tx, _SCHEDULABLE, fabric_id=fabric_id)


def page(
    tx: Tx,
    request: PageRequest,
    *,
    fabric_id: str | None,
    switch: str | None,
    composition_id: str | None,
    models: Sequence[str] | None,
    state: DeviceState | None,
    labels: Mapping[str, str],
    columns: Mapping[str, object],
) -> tuple[list[DeviceRecord], str | None]:
    # The ids are found first, because the full join might read every claim before the page.
    query = sa.select(devices.c.id)
    if composition_id is not None:
        held = devices.join(claims).join(nodes, nodes.c.id == claims.c.node_id)
        query = query.select_from(held).where(nodes.c.composition_id == composition_id)
    if switch is not None:
        its_hosts = sa.select(hosts.c.id).where(is_on_switch(hosts.c.switch, switch))
        is_inside = devices.c.built_in & devices.c.attached_host_id.in_(its_hosts)
        is_pooled = ~devices.c.built_in & is_on_switch(devices.c.switch, switch)
        query = query.where(is_pooled | is_inside)
    if state is not None:
        stored = [state, DeviceState.FREE] if state is DeviceState.UNAVAILABLE else [state]
        query = query.where(devices.c.state.in_(map(constant, stored)), is_shown_as(state))
    if models is not None:
        query = query.where(_is_one_of(models))
    query = where(
        query,
        (devices.c.fabric_id, fabric_id),
        *((devices.c.labels[key].as_string(), value) for key, value in labels.items()),
        *((devices.c[name], value) for name, value in columns.items()),
    )
    found, cursor = paging.page(tx, query, devices.c.id, request)
    records = by_ids(tx, [row.id for row in found])
    return records[::-1] if request.order is Order.NEWEST else records, cursor


def capacity(tx: Tx, fabric_id: str | None, kind: DeviceKind | None) -> list[Capacity]:
    """How many devices there are of each kind and model, and how many of them are free."""
    group = (devices.c.kind, devices.c.model)
    total = sa.func.count().label("total")
    free = sa.func.count().filter(is_shown_as(DeviceState.FREE)).label("free")
    query = sa.select(*group, total, free).where(IS_PRESENT).group_by(*group)
    rows = tx.all(where(query, (devices.c.fabric_id, fabric_id), (devices.c.kind, kind)))
    in_order = sorted(rows, key=lambda row: (list(DeviceKind).index(row.kind), row.model))
    return [Capacity.model_validate(row) for row in in_order]


def models(tx: Tx, kind: DeviceKind | None, fabric_id: str | None = None) -> list[str]:
    query = sa.select(devices.c.model).distinct()
    return sorted(
        tx.scalars(where(query, (devices.c.kind, kind), (devices.c.fabric_id, fabric_id)))
    )


def has_model(tx: Tx, kind: DeviceKind | None, model: str) -> bool:
    query = where(sa.select(devices.c.id), (devices.c.kind, kind)).where(_is_one_of([model]))
    return tx.first(query.limit(1)) is not None


def _is_one_of(models: Sequence[str]) -> sa.ColumnElement[bool]:
    return sa.func.lower(devices.c.model).in_([sa.func.lower(model) for model in models])


def save(tx: Tx, *records: DeviceRecord) -> None:
    """Save devices, with their claims, states and free counts. Their fabrics must be locked."""
    free_counts.refresh(tx, write(tx, records))


def write(tx: Tx, records: Sequence[DeviceRecord]) -> set[str]:
    """Like `save`, but returns the fabrics whose free counts the caller must then refresh."""
    changed = [device for device in records if vars(device) != device.stored]
    _hold_deleted_drives(tx, [device for device in changed if device.stored is None])
    to_recount = set()
    for device in changed:
        was_free = device.state is DeviceState.FREE
        device.state = device.derive_state()
        # A built-in drive's contents also decide whether its host is free.
        if was_free != (device.state is DeviceState.FREE) or (
            device.built_in and device.stores_data
        ):
            to_recount.add(device.fabric_id)
        if device.erase_due_at and device.has_changed("erase_due_at"):
            tx.fabrics_with_work.add(device.fabric_id)
        if device.node_id and device.stored and device.erase_has_just_ended:
            due_work.make_due(tx, node_id=device.node_id)  # The node was waiting for the erase.
    _write_claims(tx, [device for device in changed if device.stored])
    DEVICE.save(tx, *changed)
    return to_recount


def delete(tx: Tx, records: Sequence[DeviceRecord]) -> None:
    """Delete unclaimed devices, whose fabrics are locked. The drives among them leave a note."""
    columns = deleted_drives.c.keys()
    notes = [{name: getattr(d, name) for name in columns} for d in records if d.stores_data]
    tx.run_many(deleted_drives.insert(), notes)
    DEVICE.delete(tx, *records)


def _hold_deleted_drives(tx: Tx, new: Sequence[DeviceRecord]) -> None:
    """Hold the new drives that were here before, whether a driver or an agent has found them."""
    for fabric_id in {device.fabric_id for device in new}:
        by_ref = {device.ref: device for device in new if device.fabric_id == fabric_id}
        # Unlike `all`, `all_of` works inside the reconciler's batch.
        (notes,) = tx.all_of(_DELETED_DRIVES, fabric_id=fabric_id, refs=list(by_ref))
        for ref, erasable in notes:
            if by_ref[ref].stores_data:
                by_ref[ref].hold_after_deletion(erasable)
        if notes:
            tx.run(deleted_drives.delete().where(_IS_BACK), fabric_id=fabric_id, refs=list(by_ref))


def _write_claims(tx: Tx, records: Sequence[DeviceRecord]) -> None:
    moved = [device for device in records if device.has_changed("node_id")]
    if dropped := [d.id for d in moved if d.stored and d.stored["node_id"]]:
        tx.run(_DELETE_CLAIMS, ids=dropped)
        tx.run(_END_HOLDINGS, ids=dropped, ended=tx.now.timestamp())
    made = [device for device in moved if device.node_id]
    tx.run_many(_INSERT_CLAIMS, _grouped(made, "node_id", *_CLAIM_FLAGS))
    _begin_holdings(tx, made)
    staying = [d for d in records if d.node_id and not d.has_changed("node_id")]
    update_rows(tx, _UPDATE_CLAIMS, {d.id: d.changes(_CLAIM_FIELDS) for d in staying})


def restart_holdings(tx: Tx, claimed: Sequence[DeviceRecord]) -> None:
    """From now on, count these devices as the usage of their composition's new owner."""
    if claimed:
        tx.run(_END_HOLDINGS, ids=[device.id for device in claimed], ended=tx.now.timestamp())
        _begin_holdings(tx, claimed)


def _begin_holdings(tx: Tx, claimed: Sequence[DeviceRecord]) -> None:
    holders = _grouped(claimed, "project_id", "composition_id")
    tx.run_many(_BEGIN_HOLDINGS, [{"began": tx.now.timestamp(), **holder} for holder in holders])


def _grouped(records: Sequence[DeviceRecord], *names: str) -> list[dict[str, Any]]:
    """Group devices by these fields. Return each group's field values and device `ids`."""
    ids, values_of = defaultdict(list), attrgetter(*names)
    for device in records:
        ids[values_of(device)].append(device.id)
    return [dict(zip(names, values, strict=True), ids=ids[values]) for values in ids]
