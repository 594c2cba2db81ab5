"""Acting on a check that has ended: its report, each GPU's record, and taking one out of service.

A check runs as its project's user, so a member could forge its readings. Only the server's own
checks are believed outright. A project's check takes out a few GPUs at most, until the server has
tested them itself.
"""

from collections.abc import Sequence

from rackweave import store
from rackweave.control.checks import rules, waiting
from rackweave.control.common.wording import some_of
from rackweave.control.compositions import completion
from rackweave.control.events import events
from rackweave.domain.benchmarks.results import Measurement
from rackweave.domain.benchmarks.workloads import Preset
from rackweave.domain.checks.checks import (
    CHECKS_PROJECT,
    CheckedGpu,
    CheckHistory,
    CheckReport,
    LastCheck,
    PastRates,
    PendingCheck,
    Verdict,
)
from rackweave.domain.checks.readings import GpuRates, GpuReading
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.store.records.benchmarks import BenchmarkRecord
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.records.jobs import JobRecord
from rackweave.store.transaction import Tx

_MOST_SUSPECTS = 2
_CONFIRMING_SECONDS = 600
_CHECKS_IN_HISTORY = 10


def record(tx: Tx, benchmark: BenchmarkRecord) -> None:
    job, context, measured = benchmark.job, benchmark.context, benchmark.measurement
    assert context is not None, "the check has started"
    assert measured is not None, "and has a result"
    # The caller has locked the composition, so this breaks the usual order. A deadlock is retried.
    store.compositions.lock_fabrics(tx, job.composition_id)
    composition = store.compositions.load_for_update(tx, job.composition_id)
    node = next(n for n in context.composition.nodes if n.host_id == job.host_ids[0])
    at_start = [device.id for device in node.devices if device.kind is DeviceKind.GPU]
    held = {device.id: device for device in composition.devices if device.id in at_start}
    is_real = not context.simulated_fabric
    compare = is_real and benchmark.parameters.get("preset") != Preset.SMALL

    readings = measured.gpu_readings[: len(at_start)]
    readings += [GpuReading()] * (len(at_start) - len(readings))
    if is_real:
        matches = [[d for d in held.values() if r.uuid in (d.identities or ())] for r in readings]
    else:
        matches = [[held[key]] if key in held else [] for key in at_start]
    gpus = [
        _subject(tx, f"GPU {index}", reading, devices, node.host_id, at_start)
        for index, (reading, devices) in enumerate(zip(readings, matches, strict=True))
    ]
    rules.judge(gpus, measured.peer_readings, compare)

    notes, checked = _notes(gpus, measured, is_real, compare), []
    for gpu, devices in zip(gpus, matches, strict=True):
        only = devices[0] if len(devices) == 1 else None
        checked.append(outcome := _outcome(gpu, only))
        if only:
            _remember(tx, benchmark, only, outcome, is_real, compare)
        if is_real and outcome.verdict is Verdict.FAULTY:
            for device in devices:
                device.fault = outcome.findings[0]
            if only:
                notes.append(_take_out(tx, job, only))
    verdicts = [gpu.verdict for gpu in gpus] + [Verdict.INCONCLUSIVE] * bool(measured.peer_error)
    report = CheckReport(verdict=rules.worst(verdicts), gpus=checked, notes=notes)
    benchmark.context = context.model_copy(update={"check": report})
    store.benchmarks.save(tx, benchmark)
    completion.reassess(tx, composition)
    store.compositions.save(tx, composition)


def _subject(
    tx: Tx,
    fallback_name: str,
    reading: GpuReading,
    devices: Sequence[DeviceRecord],
    host_id: str | None,
    in_the_node: Sequence[str],
) -> rules.Subject:
    gpu = rules.Subject(" or ".join(d.name for d in devices) or fallback_name, reading)
    if devices:
        gpu.model, gpu.switch = devices[0].model, devices[0].switch
        gpu.elsewhere = store.checks.latest_rates(tx, devices[0].model, besides=in_the_node)
    if len(devices) == 1 and (history := devices[0].check_history):
        gpu.history = history.rates
        gpu.history_on_this_host = [past for past in history.rates if past.host_id == host_id]
    return gpu


def _outcome(gpu: rules.Subject, device: DeviceRecord | None) -> CheckedGpu:
    return CheckedGpu(
        **gpu.reading.model_dump(include=set(GpuRates.model_fields)),
        device=gpu.name,
        device_id=device and device.id,
        verdict=gpu.verdict,
        findings=[text for _, text in gpu.findings],
        compared_with=gpu.compared_with,
    )


def _notes(
    gpus: Sequence[rules.Subject], measured: Measurement, is_real: bool, compare: bool
) -> list[str]:
    notes = [f"{gpu.name}: {gpu.reading.error}" for gpu in gpus if gpu.reading.error]
    if measured.peer_error:
        notes.append(f"the test of the peer links did not finish: {measured.peer_error}")
    if not is_real:
        return [*notes, "no rate was compared, and no simulated device is taken out of service"]
    if not compare:
        notes.append("no rate was compared, because the preset is small")
    elif sharing := rules.sharing_an_uplink(gpus):
        notes.append(f"{some_of(sharing)} share an uplink: they are slower when all copy at once")
    if len(gpus) > 1 and not (measured.peer_readings or measured.peer_error):
        notes.append("no peer link was tested, because these GPUs have no peer-to-peer")
    for what, name in (("ECC", "uncorrected_ecc_errors"), ("Xid", "xids")):
        if silent := [gpu.name for gpu in gpus if getattr(gpu.reading, name) is None]:
            notes.append(f"{what} errors could not be read for {some_of(silent)}")
    return notes


def _remember(
    tx: Tx,
    benchmark: BenchmarkRecord,
    device: DeviceRecord,
    outcome: CheckedGpu,
    is_real: bool,
    is_comparable: bool,
) -> None:
    job = benchmark.job
    device.last_check = LastCheck(
        **outcome.model_dump(),
        time=tx.now,
        benchmark_id=job.id,
        simulated=not is_real,
        by_server=job.project == CHECKS_PROJECT,
        burn_in_seconds=benchmark.parameters.get("burn_in_seconds", 0),
    )
    # Slow rates are left out, or a GPU that stays slow would soon pass against its own history.
    if is_comparable and outcome.verdict is Verdict.PASSED:
        earlier = device.check_history.rates if device.check_history else []
        rates = [*earlier, PastRates(**outcome.model_dump(), host_id=job.host_ids[0])]
        device.check_history = CheckHistory(rates=rates[-_CHECKS_IN_HISTORY:])
    message = "; ".join([outcome.verdict, *(f"it {text}" for text in outcome.findings[:3])])
    events.record(tx, None, "device.checked", device, message, verdict=outcome.verdict)


def _take_out(tx: Tx, job: JobRecord, device: DeviceRecord) -> str:
    """Take a faulty GPU out of service, if this check may. Returns a note on what was done."""
    assert device.fault is not None, "the caller has said what is wrong with it"
    if job.project == CHECKS_PROJECT:
        waiting.fail(tx, device, device.fault)
        return f"{device.name} is out of service"
    if not device.in_service:
        return f"{device.name} was out of service already"
    store.projects.lock(tx, job.project_id)
    if store.checks.count_suspects(tx, job.project_id) >= _MOST_SUSPECTS:
        device.pending_check = device.pending_check or PendingCheck(gives_way=True)
        return (
            f"{device.name} stays in service until the server has tested it, because this "
            f"project's checks have already taken {_MOST_SUSPECTS} GPUs out"
        )
    waiting.fail(tx, device, device.fault)
    device.suspected_by = job.project_id
    asked = device.pending_check.burn_in_seconds if device.pending_check else 0
    seconds = max(asked, _CONFIRMING_SECONDS)
    device.pending_check = PendingCheck(burn_in_seconds=seconds, returns_to_service=True)
    store.devices.save(tx, device)  # So that the next GPU's count includes this one.
    return f"{device.name} is out of service, and the server will test it again once it is free"
