"""The server's own checks: it composes a node, runs the workload there, and releases the node.

A GPU's `pending_check` is all the state there is, and each step is one transaction. So any server
can take the next step.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from rackweave import store
from rackweave.control.benchmarks import benchmarks
from rackweave.control.checks import waiting
from rackweave.control.compositions import compositions, intent
from rackweave.control.events import events
from rackweave.control.jobs import jobs
from rackweave.control.scheduling import admission
from rackweave.domain.benchmarks.benchmarks import BenchmarkSpec
from rackweave.domain.benchmarks.workloads import Workload
from rackweave.domain.checks.checks import CHECKS_PROJECT, LastCheck, PendingCheck, Verdict
from rackweave.domain.common.ids import new_id
from rackweave.domain.compositions.shapes import DeviceRequest, PlacementRequest, Shape
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import THE_SERVER
from rackweave.domain.states import CompositionState
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.transaction import Tx

_MOST_GPUS = 8
_MOST_GPUS_THAT_COULD_BE_USED = 4
# The lease, beyond the burn-in. It covers composing and releasing, and ends a check that is stuck.
_SPARE_SECONDS = 1200
_BEHIND_EVERY_REQUEST = -(2**31)
_AT_AN_INTERVAL = PendingCheck(gives_way=True)


def _pending(device: DeviceRecord) -> PendingCheck:
    return device.pending_check or _AT_AN_INTERVAL


def batches(tx: Tx, fabric_id: str) -> list[list[DeviceRecord]]:
    """The GPUs whose check could begin now, in groups that can share a node."""
    fabric, asked = store.fabrics.get(tx, fabric_id), store.checks.pending(tx, fabric_id)
    if fabric.paused or fabric.error:
        return []
    due = [d for d in asked if d.can_be_checked and not _pending(d).composition_id]
    # Checks that give way take GPUs that somebody could use, so a fabric has one at a time.
    is_one_running = any(_pending(d).gives_way and _pending(d).composition_id for d in asked)
    if is_one_running or store.queue.any_waiting(tx):
        due = [device for device in due if not _pending(device).gives_way]
    elif interval := fabric.check_interval_seconds:
        due += store.checks.not_checked_since(tx, fabric_id, tx.now - timedelta(seconds=interval))
    groups: dict[object, list[DeviceRecord]] = {}
    for device in due:
        check, place = _pending(device), (device.switch, device.attached_host_id, device.model)
        key = device.id if check.alone else (check.gives_way, check.burn_in_seconds, place)
        groups.setdefault(key, []).append(device)
    return list(groups.values())


def free_hosts(tx: Tx) -> dict[str, list[str]]:
    """The ids of the hosts that could run a check now, by their fabric's id."""
    found: dict[str, list[str]] = {}
    for host in store.hosts.with_agents_online(tx):
        if host.data_roots is not None and host.composition_id is None:
            found.setdefault(host.fabric_id, []).append(host.id)
    return found


def begin(tx: Tx, fabric_id: str, host_ids: Sequence[str]) -> bool:
    """Begin one check on the fabric, around all that is booked. False if none can begin."""
    tx.lock_admission()
    store.fabrics.lock(tx, fabric_id)
    for group in batches(tx, fabric_id):
        gives_way = _pending(group[0]).gives_way
        most = _MOST_GPUS_THAT_COULD_BE_USED if gives_way else _MOST_GPUS
        # A host may take fewer GPUs than that, and some of them may be booked.
        for devices in (group[:most], group[:2], *([device] for device in group[:most])):
            with suppress(Refusal):  # It is refused before anything is written.
                _compose(tx, devices, host_ids)
                return True
    return False


def _project(tx: Tx) -> ProjectRecord:
    if found := store.projects.named(tx, CHECKS_PROJECT):
        return found[0]
    project = ProjectRecord(id=new_id("prj"), name=CHECKS_PROJECT, created_at=tx.now)
    store.projects.save(tx, project)
    return project


def _compose(tx: Tx, devices: Sequence[DeviceRecord], host_ids: Sequence[str]) -> None:
    project, burn_in = _project(tx), _pending(devices[0]).burn_in_seconds
    lines = [DeviceRequest(device=device.id) for device in devices]
    # Peer-to-peer is off, since a host that cannot do it would refuse the whole node.
    shape = Shape(devices=lines, p2p=False, mix_gpu_models=False)
    request = PlacementRequest(shape=shape, among=list(host_ids), is_a_check=True)
    seconds = burn_in + _SPARE_SECONDS
    terms = admission.Terms(project, None, _BEHIND_EVERY_REQUEST, seconds)
    choice = admission.choose(tx, terms, request, lock=True, may_queue=True)

    composition = intent.new(tx.now, THE_SERVER, "", project, choice.shape, lease_seconds=seconds)
    composition.name, composition.owner_id = f"check-{composition.id[-8:]}", None
    intent.start(tx.now, composition, choice)
    for device in composition.devices:
        begun = {"composition_id": composition.id}
        device.pending_check = _pending(device).model_copy(update=begun)
    intent.record_request(tx, None, "composition.requested", composition)
    store.compositions.save(tx, composition)
    spec = BenchmarkSpec(
        composition=composition.id, workload=Workload.CHECK, burn_in_seconds=burn_in or None
    )
    benchmarks.create(tx, THE_SERVER, spec)


def is_over(tx: Tx, composition_id: str) -> bool:
    state = store.compositions.state_of(tx, composition_id)
    is_usable = state in (CompositionState.COMPOSING, CompositionState.READY)
    return not (is_usable and store.jobs.count_unfinished(tx, composition_id))


def conclude(tx: Tx, composition_id: str) -> None:
    """Settle the GPUs of a check that is over, with or without a result, and release its node."""
    devices = _lock_devices(tx, composition_id)
    if not devices:
        return
    composition = store.compositions.get(tx, composition_id)
    run = next(store.benchmarks.each(tx, store.benchmarks.Filter(composition_id=composition_id)))
    for device in devices:
        pending, last = _pending(device), device.last_check
        if last is None or last.benchmark_id != run.id:
            if len(devices) > 1:  # One bad GPU can keep a whole node from becoming ready.
                again = {"composition_id": None, "alone": True}
                device.pending_check = pending.model_copy(update=again)
                continue
            why = composition.reason or run.job.reason or "the result did not name it"
            device.last_check = last = LastCheck(
                verdict=Verdict.INCONCLUSIVE,
                findings=[f"could not be tested: {why}"],
                time=tx.now,
                benchmark_id=run.id,
                by_server=True,
            )
            events.record(tx, None, "device.checked", device, f"it {last.findings[0]}")
        elif last.burn_in_seconds < pending.burn_in_seconds:  # It was asked for meanwhile.
            device.pending_check = pending.model_copy(update={"composition_id": None})
            continue
        _settle(tx, device, pending, last)
    store.devices.save(tx, *devices)
    _release(tx, composition_id, "the check is over")


def _settle(tx: Tx, device: DeviceRecord, pending: PendingCheck, last: LastCheck) -> None:
    device.pending_check, device.server_checked_at = None, tx.now
    if last.verdict is not Verdict.INCONCLUSIVE:
        device.suspected_by = None
    if not pending.returns_to_service:
        return
    if last.verdict in (Verdict.PASSED, Verdict.SLOW):
        device.in_service, device.note = True, None
        events.record(tx, None, "device.updated", device, "in service after its burn-in")
    elif last.verdict is Verdict.INCONCLUSIVE or last.simulated:
        waiting.fail(tx, device, last.findings[0])


def interrupt(tx: Tx, composition_id: str, why: str) -> None:
    """Stop a check and release its node. Its GPUs wait for their turn again."""
    devices = _lock_devices(tx, composition_id)
    for device in devices:
        device.pending_check = _pending(device).model_copy(update={"composition_id": None})
    store.devices.save(tx, *devices)
    _release(tx, composition_id, why)


def _lock_devices(tx: Tx, composition_id: str) -> list[DeviceRecord]:
    def read() -> list[DeviceRecord]:
        return [d for d in store.checks.pending(tx) if _pending(d).composition_id == composition_id]

    store.fabrics.lock_all(tx, {device.fabric_id for device in read()})
    return read()


def _release(tx: Tx, composition_id: str, why: str) -> None:
    jobs.stop_all(tx, None, store.compositions.load_for_update(tx, composition_id), why)
    compositions.begin_release(tx, THE_SERVER, compositions.Target(composition_id), False)
