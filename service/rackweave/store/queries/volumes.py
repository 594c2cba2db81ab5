"""Loading and saving volumes, with their attachments and mounts."""

from collections.abc import Sequence

import sqlalchemy as sa

from rackweave.domain.common.ids import is_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import Scope
from rackweave.domain.states import CompositionState
from rackweave.domain.volumes.storage_orders import Portal
from rackweave.store.queries import paging
from rackweave.store.queries.common import Mapper, among, where
from rackweave.store.records.volumes import AttachmentRecord, MountRecord, VolumeRecord
from rackweave.store.tables import (
    agents,
    arrays,
    attachments,
    compositions,
    hosts,
    mounts,
    nodes,
    projects,
    volumes,
)
from rackweave.store.tables.columns import JsonOf
from rackweave.store.transaction import Query, Tx

_NEVER_POLLED = hosts.c.id.is_not(None) & hosts.c.portals.is_(None)
_VOLUME = Mapper(
    VolumeRecord,
    volumes,
    project=projects.c.name,
    host_id=nodes.c.host_id,
    host_holdup=nodes.c.holdup,
    host_never_polled=_NEVER_POLLED,
    agent_expires_at=agents.c.expires_at,
)
_VOLUMES = _VOLUME.select().select_from(
    volumes.join(projects)
    .outerjoin(arrays)
    .outerjoin(nodes, nodes.c.composition_id == arrays.c.composition_id)
    .outerjoin(hosts, hosts.c.id == nodes.c.host_id)
    .outerjoin(agents, agents.c.host_id == nodes.c.host_id)
)
_LIVE_VOLUMES = _VOLUMES.where(volumes.c.ended_at.is_(None))
_BY_ID = _VOLUMES.where(volumes.c.id == sa.bindparam("id"))
_ON_ARRAY = _VOLUMES.where(volumes.c.array_id == sa.bindparam("id")).order_by(volumes.c.id)

_storage_hosts = hosts.alias()
_HAS_ENDED = compositions.c.ended_at.is_not(None)
_ATTACHMENT = Mapper(
    AttachmentRecord,
    attachments,
    composition=compositions.c.name,
    composition_is_ending=_HAS_ENDED | (compositions.c.state == CompositionState.RELEASING),
    skips_agents=_HAS_ENDED | compositions.c.ignore_agent,
    project=projects.c.name,
    volume=volumes.c.name,
    volume_state=volumes.c.state,
    **{name: volumes.c[name] for name in ("project_id", "uuid", "format", "simulated", "array_id")},
    portals=sa.type_coerce(_storage_hosts.c.portals, JsonOf(list[Portal])),
)
_MOUNT = Mapper(
    MountRecord,
    mounts,
    host=nodes.c.host_name,
    host_never_polled=_NEVER_POLLED,
    agent_knows_projects=agents.c.project_data_roots.is_not(None),
)
# One row for each mount, and one for each attachment that has none.
_ATTACHMENTS = sa.select(*_ATTACHMENT.columns, *_MOUNT.columns).select_from(
    attachments.join(volumes)
    .join(projects)
    .join(compositions, compositions.c.id == attachments.c.composition_id)
    .outerjoin(arrays, arrays.c.id == volumes.c.array_id)
    .outerjoin(_storage_hosts, _storage_hosts.c.id == arrays.c.host_id)
    .outerjoin(mounts, mounts.c.attachment_id == attachments.c.id)
    .outerjoin(nodes, nodes.c.id == mounts.c.node_id)
    .outerjoin(hosts, hosts.c.id == mounts.c.host_id)
    .outerjoin(agents, agents.c.host_id == mounts.c.host_id)
)
_IS_LIVE = attachments.c.ended_at.is_(None)
_ATTACHMENTS_BY_ID = _ATTACHMENTS.where(among(attachments.c.id, "ids"))
_OF_VOLUMES = _ATTACHMENTS.where(among(attachments.c.volume_id, "ids"), _IS_LIVE)
_TO_COMPOSITIONS = _ATTACHMENTS.where(among(attachments.c.composition_id, "ids"))
_ON_HOSTS = _ATTACHMENTS.where(among(mounts.c.host_id, "ids"))


def get(tx: Tx, volume_id: str) -> VolumeRecord:
    return _with_attachments(tx, [_VOLUME.one(tx, _BY_ID, id=volume_id)])[0]


def named(tx: Tx, reference: str, scope: Scope) -> list[VolumeRecord]:
    """Find live volumes by name, or any volume by id, even a deleted one."""
    query = _VOLUMES if is_id(reference) else _LIVE_VOLUMES
    query = where(query, (volumes.c.project_id, scope))
    return _with_attachments(tx, _VOLUME.named(tx, query, reference))


def page(
    tx: Tx, request: PageRequest, scope: Scope, fabric: str | None, owner: str | None
) -> tuple[list[VolumeRecord], str | None]:
    query = where(_LIVE_VOLUMES, (volumes.c.project_id, scope), (volumes.c.fabric, fabric))
    query = where(query, (volumes.c.owner, owner))
    found, cursor = _VOLUME.page(tx, query, request)
    return _with_attachments(tx, found), cursor


def on_array(tx: Tx, array_id: str) -> list[VolumeRecord]:
    return _with_attachments(tx, _VOLUME.all(tx, _ON_ARRAY, id=array_id))


def bytes_of(tx: Tx, project_id: str) -> int:
    """The total size of the project's volumes, except failed and deleted ones."""
    held = (volumes.c.project_id == project_id, volumes.c.array_id.is_not(None))
    return int(tx.one(sa.select(sa.func.sum(volumes.c.size_bytes)).where(*held))[0] or 0)


def _with_attachments(tx: Tx, records: list[VolumeRecord]) -> list[VolumeRecord]:
    by_id = {volume.id: volume for volume in records}
    for found in _attachments(tx, _OF_VOLUMES, list(by_id)):
        by_id[found.volume_id].attachments.append(found)
    return records


def attachment(tx: Tx, attachment_id: str) -> AttachmentRecord:
    return _attachments(tx, _ATTACHMENTS_BY_ID, [attachment_id])[0]


def attachments_to(tx: Tx, *composition_ids: str) -> list[AttachmentRecord]:
    """All the attachments to these compositions, including those that have ended."""
    return _attachments(tx, _TO_COMPOSITIONS, composition_ids)


def attachment_page(
    tx: Tx, request: PageRequest, volume: VolumeRecord
) -> tuple[list[AttachmentRecord], str | None]:
    query = sa.select(attachments.c.id).where(attachments.c.volume_id == volume.id, _IS_LIVE)
    rows, cursor = paging.page(tx, query, attachments.c.id, request)
    by_id = {found.id: found for found in volume.attachments}
    return [by_id[row.id] for row in rows], cursor


def find_attachment(tx: Tx, volume: VolumeRecord, reference: str) -> AttachmentRecord | None:
    """Find a volume's attachment by its id or, if it is live, by its composition's name or id."""
    for found in reversed(volume.attachments):
        if reference in (found.id, found.composition_id, found.composition):
            return found
    ended = _attachments(tx, _ATTACHMENTS_BY_ID, [reference])
    return next((found for found in ended if found.volume_id == volume.id), None)


def mounts_on_host(tx: Tx, host_id: str) -> list[MountRecord]:
    """The mounts on a host. Each one's `attachment` lacks its mounts on other hosts."""
    return [mount for found in _attachments(tx, _ON_HOSTS, [host_id]) for mount in found.mounts]


def _attachments(tx: Tx, query: Query, ids: Sequence[str]) -> list[AttachmentRecord]:
    found: dict[str, AttachmentRecord] = {}
    split = len(_ATTACHMENT.columns)
    rows = tx.all(query, ids=list(ids)) if ids else ()
    for row in sorted(rows, key=lambda row: (row[0], row[split])):
        owner = found.get(row[0]) or found.setdefault(row[0], _ATTACHMENT.record(row[:split]))
        if row[split] is not None:
            mount = _MOUNT.record(row[split:])
            mount.attachment, owner.mounts = owner, [*owner.mounts, mount]
    for owner in found.values():
        owner.mark_stored()
    return list(found.values())


def save(tx: Tx, *records: VolumeRecord) -> None:
    _VOLUME.save(tx, *records)
    save_attachments(tx, *(each for volume in records for each in volume.attachments))


def save_attachments(tx: Tx, *records: AttachmentRecord) -> None:
    before = {mount for each in records if each.stored for mount in each.stored["mounts"]}
    after = [mount for each in records for mount in each.mounts]
    _MOUNT.delete(tx, *before.difference(after))
    _ATTACHMENT.save(tx, *records)
    _MOUNT.save(tx, *after)
