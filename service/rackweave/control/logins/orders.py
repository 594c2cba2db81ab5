"""Use cases for a host's agent: saying how its logins stand, and learning whom to admit.

Orders are worked out from the tables each time. So whatever ends a person's right to work in a
project also ends their logins, with no code of its own for that.
"""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from rackweave import store
from rackweave.control.identity import access
from rackweave.control.jobs import dispatch
from rackweave.domain.identity.access import Principal
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.logins.login_orders import (
    LoginGrant,
    LoginOrders,
    LoginPerson,
    LoginReport,
    ReleaseWarning,
    ScratchDrive,
)
from rackweave.domain.states import CompositionState, Contents
from rackweave.store.outbox import LOGINS
from rackweave.store.records.compositions import CompositionSummary, NodeRecord
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.transaction import Tx


def is_news(tx: Tx, who: Principal, report: LoginReport) -> bool:
    """Whether the report differs from the stored one. Most do not, and then need no write."""
    stored = store.hosts.get(tx, dispatch.own_host(who)).agent_logins
    return stored != (None if report.is_unused else report)


def record(tx: Tx, who: Principal, report: LoginReport) -> None:
    host_id = dispatch.own_host(who)
    # With this lock, the reconciler either sees the report or is woken by it.
    store.fabrics.lock(tx, store.hosts.get(tx, host_id).fabric_id)
    store.logins.save_report(tx, host_id, None if report.is_unused else report)
    if node := store.compositions.node_on(tx, host_id):
        tx.announce(node.composition_id)
        if node.due_at and not node.fabric_is_paused:
            store.due_work.make_due(tx, node_id=node.id)


def topics(report: LoginReport) -> list[str]:
    """What is announced, besides the host itself, when this agent's orders may have changed."""
    return [LOGINS, *filter(None, [report.composition_id])]


def for_agent(tx: Tx, who: Principal) -> LoginOrders:
    access.require_unrevoked(tx, who)
    host = store.hosts.get(tx, dispatch.own_host(who))
    # A release would not wait for a host of whose logins we have no record.
    if host.agent_logins is None or _is_restored(tx, host.fabric_id):
        return _orders(is_on_hold=True)
    if host.composition_id is None or not (node := store.compositions.node_on(tx, host.id)):
        return _orders()
    composition = store.compositions.get(tx, node.composition_id)
    return for_node(composition, node, people_of(tx, composition))


def _is_restored(tx: Tx, fabric_id: str) -> bool:
    """After a restore, a host may have a newer composition than our records know of."""
    return store.fabrics.get(tx, fabric_id).restored_from is not None


def is_open(composition: CompositionSummary) -> bool:
    """Whether people may be on its nodes: from when it is first ready until its release begins."""
    is_ending = composition.state is CompositionState.RELEASING or composition.ended_at
    return not (composition.committed_shape is None or is_ending or composition.serves_volumes)


def people_of(tx: Tx, composition: CompositionSummary) -> list[LoginPerson]:
    names = {*filter(None, [composition.owner]), *(composition.shared_with or ())}
    return store.logins.people(tx, names, composition.project_id) if names else []


def for_node(
    composition: CompositionSummary, node: NodeRecord, people: Sequence[LoginPerson]
) -> LoginOrders:
    grant = _grant(composition, node, people) if is_open(composition) else None
    return _orders(composition_id=composition.id, generation=composition.generation, grant=grant)


def _orders(**fields: Any) -> LoginOrders:
    return LoginOrders(id=hashlib.sha256(to_json(fields)).hexdigest()[:32], **fields)


def _grant(
    composition: CompositionSummary, node: NodeRecord, people: Sequence[LoginPerson]
) -> LoginGrant:
    warnings = _warnings(composition)
    until = None
    if composition.expires_at and not node.fabric_is_paused:  # No lease ends during a pause.
        # A warning that came late has put the release off.
        put_off = (warning.release_at for warning in warnings if warning.cause == "lease")
        until = max([composition.expires_at, *put_off])
    return LoginGrant(
        composition=composition.name,
        project=composition.project,
        project_id=composition.project_id,
        people=list(people),
        until=until,
        warnings=warnings,
        scratch=scratch_drives(composition, node) if composition.scratch else [],
    )


def _warnings(composition: CompositionSummary) -> list[ReleaseWarning]:
    """The last warnings that were given, or else the early one that a long lease gets."""
    warnings = [
        ReleaseWarning(
            id=f"{cause} {notice['release_at']}",
            cause=cause,
            release_at=datetime.fromisoformat(notice["release_at"]),
        )
        for cause, notice in sorted((composition.notices or {}).items())
    ]
    if not warnings and (end := composition.expires_at) and composition.reminded_of == end:
        return [ReleaseWarning(id=f"early {end.isoformat()}", cause="lease", release_at=end)]
    return warnings


def scratch_drives(composition: CompositionSummary, node: NodeRecord) -> list[ScratchDrive]:
    """The node's pooled drives that its host can tell from every other."""
    return [
        ScratchDrive(
            identity=drive.identities[0],
            # During a resize the host keeps what it has mounted, but starts on no other drive,
            # since a rollback may bring the old one back.
            may_mount=composition.state.settled and _is_the_projects_own(drive),
            may_format=drive.was_blank,
        )
        for drive in node.devices
        if drive.kind is DeviceKind.NVME and drive.wanted and not drive.built_in
        if drive.identities and len(drive.identities) == 1
    ]


def _is_the_projects_own(drive: DeviceRecord) -> bool:
    """Whether the drive was blank when it was claimed, or was kept with the project's data."""
    return drive.contents is Contents.USED and drive.is_in_place and not drive.trouble
