"""What an attempt at a user's job does at each stage. See `control/jobs/kinds.py`."""

from datetime import timedelta

from rackweave import store
from rackweave.control.common.wording import some_of
from rackweave.control.jobs.starting import Obstacle, has_unchecked_peers
from rackweave.domain.hosts.agents import Assignment, Report, WorkRequest
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import AttachmentState, JobState
from rackweave.domain.user_jobs.agents import AssignedUserJob, VolumeGrant
from rackweave.store.records.compositions import CompositionRecord, CompositionSummary, NodeRecord
from rackweave.store.records.jobs import JobRecord, RunnerRecord
from rackweave.store.transaction import Tx

# After it is told to stop, an attempt may hold its nodes this long to end, and then to save.
_TO_END, _TO_SAVE = timedelta(minutes=5), timedelta(minutes=30)


def waits_for(tx: Tx, job: JobRecord, composition: CompositionRecord) -> str | None:
    return volume_holdup(composition)


def volume_holdup(composition: CompositionRecord) -> str | None:
    for each in composition.attachments:
        if each.state in (AttachmentState.ATTACHING, AttachmentState.FILLING):
            return f"volume {each.volume} is {each.state}"
    return None


def refusing_hosts(composition: CompositionRecord, image: str | None) -> str | None:
    """A message, if the agent on any of the hosts does not allow jobs, or cannot run the image."""
    if names := [node.host_name for node in composition.nodes if not node.host.agent_allows_jobs]:
        return not_allowed_on(some_of(names))
    names = [node.host_name for node in composition.nodes if not node.host.agent_runs_images]
    return no_images_on(some_of(names)) if image and names else None


def refusing_agent(tx: Tx, job: JobRecord, request: WorkRequest, host: str) -> str | None:
    """A message, if this agent must not get the attempt. An older one would ignore an image."""
    if not request.allows_jobs:
        return not_allowed_on(host)
    return no_images_on(host) if not request.runs_images and _image_of(tx, job) else None


def _image_of(tx: Tx, job: JobRecord) -> str | None:
    assert job.user_job_id is not None
    return store.user_jobs.get(tx, job.user_job_id).program.image


def no_images_on(where: str) -> str:
    return f"images cannot run on {where}; an admin installs Apptainer and a current agent there"


def not_allowed_on(where: str) -> str:
    return f"jobs are not allowed on {where}; an admin runs `rackweave agent --allow-jobs` there"


def prepare(tx: Tx, job: JobRecord, composition: CompositionRecord) -> Obstacle | None:
    if why := refusing_hosts(composition, _image_of(tx, job)):
        return Obstacle(JobState.FAILED, why)
    attempt, nodes = store.attempts.of_job(tx, job), composition.nodes
    attempt.device_ids = [device.id for device in composition.devices]
    attempt.simulated = any(node.capabilities.simulated for node in nodes)
    is_unchecked = not attempt.simulated and any(map(has_unchecked_peers, nodes))
    attempt.p2p_off = is_unchecked or composition.shape.p2p is False
    store.attempts.save(tx, attempt)
    if attempt.number > 1:
        heading = f"== attempt {attempt.number}, on {some_of(job.hosts)}"
        store.jobs.append_log(tx, job, [heading])
    return None


def assignment(tx: Tx, job: JobRecord, runner: RunnerRecord, most_output_bytes: int) -> Assignment:
    attempt = store.attempts.of_job(tx, job)
    user_job = store.user_jobs.get(tx, attempt.user_job_id)
    composition = store.compositions.load(tx, job.composition_id)
    node = composition.nodes[runner.rank]
    gpus = [d for d in node.devices if d.kind is DeviceKind.GPU and d.id in attempt.device_ids]
    gpu_uuids = sorted({identity for gpu in gpus for identity in gpu.identities or ()})
    return Assignment(
        benchmark_id=job.id,
        project=job.project,
        project_id=job.project_id,
        job={},
        timeout_seconds=job.timeout_seconds,
        gpus=len(gpus),
        gpu_uuids=gpu_uuids if node.verified else None,
        simulated=attempt.simulated,
        user_job=AssignedUserJob(
            **user_job.program.model_dump(include={"script", "arguments", "requirements", "image"}),
            job_id=user_job.id,
            attempt=attempt.number,
            code=user_job.code,
            nodes=len(job.hosts),
            node=runner.rank,
            p2p_off=attempt.p2p_off,
            volumes=_volumes(tx, composition, node),
            lease_seconds_left=lease_seconds_left(tx, composition),
            most_output_bytes=most_output_bytes,
        ),
    )


def _volumes(tx: Tx, composition: CompositionRecord, node: NodeRecord) -> list[VolumeGrant]:
    grants = []
    for attachment in composition.attachments:
        is_here = any(mount.node_id == node.id for mount in attachment.mounts)
        if is_here and attachment.state is AttachmentState.ATTACHED:
            volume = store.volumes.get(tx, attachment.volume_id)
            if not volume.simulated:
                grants.append(VolumeGrant(name=volume.name))
            elif volume.last_fill:
                grants.append(VolumeGrant(name=volume.name, stand_in=volume.last_fill.source))
    return grants


def lease_seconds_left(tx: Tx, composition: CompositionSummary) -> float | None:
    end = composition.expires_at
    return None if end is None else max((end - tx.now).total_seconds(), 0)


def may_linger(tx: Tx, job: JobRecord, report: Report) -> bool:
    """A script that is told to stop may write a last checkpoint, which must then be sent."""
    attempt = store.attempts.of_job(tx, job)
    attempt.stopping_since = attempt.stopping_since or tx.now
    store.attempts.save(tx, attempt)
    return tx.now - attempt.stopping_since < (_TO_SAVE if report.saving else _TO_END)


def record_report(tx: Tx, job: JobRecord, host_id: str, report: Report) -> None:
    attempt, rank = store.attempts.of_job(tx, job), job.host_ids.index(host_id)
    if rank == 0:
        attempt.progress = report.progress or attempt.progress
    if report.job_measurement:
        attempt.measurements = {**attempt.measurements, str(rank): report.job_measurement}
    if report.has_succeeded:
        attempt.nodes_done += 1
    elif report.error is not None and not job.cancelling:
        # Only the first failure counts. The other nodes end because of it.
        attempt.exit_status = report.exit_status
    store.attempts.save(tx, attempt)


def has_result(tx: Tx, job: JobRecord) -> bool:
    return store.attempts.of_job(tx, job).nodes_done == len(job.hosts)


def succeeded(tx: Tx, job: JobRecord) -> None:
    """The job's next step does all that follows."""
