"""Use cases for a host's agent: reporting the host's devices, and fetching its next task."""

from datetime import datetime, timedelta

from rackweave import store
from rackweave.control.checks import waiting
from rackweave.control.compositions import completion, intent
from rackweave.control.drives import built_in
from rackweave.control.hosts import health, own_devices
from rackweave.control.hosts.health import FollowUp
from rackweave.control.identity import access
from rackweave.control.jobs import dispatch
from rackweave.control.trials import agents as trial_agents
from rackweave.control.usage import readings
from rackweave.domain.hosts.host_checks import HostOrders, HostReport, HostTask
from rackweave.domain.identity.access import Principal
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import NodePhase
from rackweave.store.records.compositions import CompositionSummary, NodeRecord
from rackweave.store.records.inventory import FabricRecord, HostRecord
from rackweave.store.transaction import Tx

_LONGEST_POLL = timedelta(seconds=20)


def record(tx: Tx, who: Principal, report: HostReport, agent_timeout: timedelta) -> None:
    host_id = dispatch.own_host(who)
    fabric = store.fabrics.lock(tx, store.hosts.get(tx, host_id).fabric_id)
    host = store.hosts.get(tx, host_id)  # Again, now that it cannot change.
    composition = store.compositions.lock(tx, host.composition_id) if host.composition_id else None
    # Loaded before the report is stored, so that the two can be compared.
    node = store.compositions.node_on(tx, host_id) if composition else None
    inventory = [device.model_dump(mode="json") for device in report.devices]
    facts = report.model_dump(include={"instance", "cleans", "p2p_problem"})
    if report.gpus is not None:
        facts["gpu_readings"] = readings.updated(tx.now, host.agent_gpu_readings, report.gpus)
    dispatch.heard_from(tx, host_id, report.version, agent_timeout, inventory=inventory, **facts)

    # On a simulated fabric, the agent's machine is not the host that the fabric describes.
    is_real = not fabric.capabilities.simulated
    follow_up = _record_built_in(tx, who, fabric, host, node, report) if is_real else None
    if host.trial_id and report.answer:
        trial_agents.take_answer(tx, host_id, report.answer)
    if composition and node:
        if is_real:
            _note_use(tx.now, node, report, agent_timeout)
        if not fabric.paused:
            _take_answer(tx.now, node, report)
            if is_real and node.phase is NodePhase.SETTLED:
                follow_up = health.review(tx, composition, node, report) or follow_up
        store.compositions.save_node(tx, node)
        if follow_up:
            _follow_up(tx, composition, follow_up)


def _record_built_in(
    tx: Tx,
    who: Principal,
    fabric: FabricRecord,
    host: HostRecord,
    node: NodeRecord | None,
    report: HostReport,
) -> FollowUp | None:
    devices = {device.id: device for device in store.devices.of_fabric(tx, host.fabric_id)}
    devices |= {device.id: device for device in (node.devices if node else ())}
    known, changed = list(devices.values()), []
    if node is None or node.phase is NodePhase.SETTLED:
        changed = own_devices.record(tx, who, host, known, report)
    for new in (device for device in changed if device.stored is None):
        waiting.require_burn_in(fabric, new)
    drives = [d for d in known if d.built_in and d.stores_data and d.attached_host_id == host.id]
    built_in.take_report(tx, who, host, drives, report)
    store.devices.save(tx, *dict.fromkeys([*changed, *drives]))
    return FollowUp.REASSESS if changed else None


def _note_use(now: datetime, node: NodeRecord, report: HostReport, timeout: timedelta) -> None:
    # The devices may have been used during a gap between reports.
    had_gap = node.quiet_at is None or now - node.quiet_at >= timeout + _LONGEST_POLL
    if report.in_use is not False:
        node.quiet_since = None
    elif had_gap or node.quiet_since is None:
        node.quiet_since = now
    node.quiet_at = now


def _take_answer(now: datetime, node: NodeRecord, report: HostReport) -> None:
    if report.answer and node.task and node.task.id == report.answer.task_id:
        node.answer = report.answer
    if report.answer or not node.host.agent_is_online(now):
        node.make_due(now)


def _follow_up(tx: Tx, summary: CompositionSummary, follow_up: FollowUp) -> None:
    (composition,) = store.compositions.with_nodes(tx, summary)
    if follow_up is FollowUp.VERIFY:
        intent.begin_verification(tx.now, composition)
    else:
        completion.reassess(tx, composition)
    store.compositions.save(tx, composition)


def orders(tx: Tx, who: Principal) -> HostOrders:
    access.require_unrevoked(tx, who)
    host_id = dispatch.own_host(who)
    node = store.compositions.node_on(tx, host_id)
    task = node.task if node and node.answer is None and node.due_at is not None else None
    if node is None:
        task = trial_agents.task_for(tx, host_id)
    return HostOrders(
        task=task or _erase_task(tx, host_id), watch=_to_watch(tx, node) if node else []
    )


def _erase_task(tx: Tx, host_id: str) -> HostTask | None:
    for drive in built_in.being_erased(store.drives.built_into(tx, host_id)):
        return None if store.fabrics.get(tx, drive.fabric_id).paused else built_in.erase_task(drive)
    return None


def _to_watch(tx: Tx, node: NodeRecord) -> list[str]:
    """The identities of the devices whose use shows that the composition is not idle."""
    if store.compositions.get(tx, node.composition_id).effective_idle_seconds is None:
        return []
    # The host itself keeps its own drives and NICs busy, so they show nothing.
    devices = [d for d in node.devices if d.kind is DeviceKind.GPU or not d.built_in]
    if not all(device.identities for device in devices):
        return []
    identities = {identity for device in devices for identity in device.identities or ()}
    logins = node.host.agent_logins  # A scratch drive is mounted whether or not anyone uses it.
    return sorted(each for each in identities if not (logins and each == logins.scratch_drive))
