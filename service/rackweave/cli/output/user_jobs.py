"""Showing a user's job."""

import shlex

from rackweave.cli import output
from rackweave.cli.output.jobs import format_present, host_load, ran_on
from rackweave.domain.common import durations, sizes
from rackweave.remote import Json


def outputs(job: Json) -> str | None:
    if not job["output_files"]:
        return None
    return f"{job['output_files']:,} file(s), {sizes.humanize(job['output_bytes'])}"


def _rate(job: Json) -> str | None:
    measured = job["measurement"] or {}
    if measured.get("rate") is None:
        return None
    hardware = measured.get("hardware")
    where = " on CPUs" if hardware and not hardware["gpus"] else ""
    return f"{output.number(measured['rate'])} {measured['unit'] or 'a second'}{where}"


def _predicted(job: Json) -> str | None:
    """What advice predicted, and how far the measured rate is from it."""
    if not (predicted := job.get("predicted")):
        return None
    text = f"{output.number(predicted['rate'])} {predicted['unit']}"
    text += f" for {durations.humanize(predicted['seconds'])}"
    measured = job["measurement"] or {}
    if measured.get("rate") and measured["unit"] == predicted["unit"]:
        text += f" (the measured rate is {measured['rate'] / predicted['rate']:.0%} of that)"
    return text


def _loss(job: Json) -> str | None:
    measured = job["measurement"] or {}
    losses = (measured.get(field) for field in ("first_loss", "last_loss"))
    return " -> ".join(f"{loss:.3f}" for loss in losses if loss is not None) or None


def _step(job: Json) -> str | None:
    progress = job["progress"] or {}
    if not progress.get("step"):
        return None
    total = f" of {progress['total_steps']:,}" if progress["total_steps"] else ""
    return f"{progress['step']:,}{total}"


def _which_attempt(job: Json) -> str | None:
    """After a restart, the first loss and the time would otherwise pass for the whole job's."""
    if job["measurement"] and len(job["attempts"]) > 1:
        return f"the figures are of attempt {job['attempts'][-1]['number']} alone"
    return None


def _load(job: Json) -> str:
    return format_present(
        job["measurement"] or {},
        peak_memory_gib="{:.1f} GiB at peak",
        gpu_use="GPUs {:.0%} busy",
        gpu_watts="{:,.0f} W",
        link_mbytes_per_s="{:,.0f} MB/s over their links",
    )


def figures(job: Json) -> str:
    """The main measurements, in one line."""
    loss, predicted = _loss(job), _predicted(job)
    parts = (
        _rate(job),
        loss and f"loss {loss}",
        _load(job),
        predicted and f"predicted {predicted}",
    )
    line, caveat = ", ".join(filter(None, parts)), _which_attempt(job)
    return f"{line} ({caveat})" if line and caveat else line


COLUMNS: output.Columns = {
    **output.fields("id", "name", "project", "owner", "state"),
    "exit": "exit_status",
    "rate": _rate,
    "outputs": outputs,
    "created": output.local_time("created_at"),
}
_ATTEMPT_COLUMNS: output.Columns = {
    "attempt": "number",
    "state": "state",
    "hosts": lambda attempt: ", ".join(attempt["hosts"]),
    "started": output.local_time("started_at"),
    "ended": output.local_time("ended_at"),
    "reason": "reason",
}


def print_job(job: Json, as_json: bool) -> None:
    measured = job["measurement"] or {}
    caveat = "the fabric is simulated, so no figure says anything about its devices"
    notes = [caveat] * job["simulated_fabric"] + measured["notes"] if measured else []
    columns: output.Columns = {
        **output.fields("id", "name", "project", "owner", "state"),
        "reason": lambda _: output.with_local_times(job["reason"] or ""),
        "exit status": "exit_status",
        "command": lambda _: shlex.join([job["script"], *job["arguments"]]),
        "requirements": "requirements",
        "image": "image",
        "variables": lambda _: ", ".join(job["variables"]),
        "composition": "composition",
        "sweep": lambda _: job.get("sweep_id"),
        "restarts": lambda _: f"{job['restarts_used']} of {job['restarts']}",
        "outputs": outputs,
        "outputs deleted": output.local_time("outputs_deleted_at"),
        "step": _step,
        "time": lambda _: format_present(measured, seconds="{:,.1f} s"),
        "throughput": _rate,
        "predicted": _predicted,
        "loss": _loss,
        "reported": lambda _: ", ".join(
            f"{k} {v:g}" for k, v in measured.get("metrics", {}).items()
        ),
        "load": _load,
        "host": lambda _: host_load(measured),
        "ran on": lambda _: measured.get("hardware") and ran_on(measured),
        "note": lambda _: "\n".join(filter(None, [_which_attempt(job), *notes])),
    }
    output.details(job, columns, as_json)
    if job["attempts"] and not as_json:
        print()
        output.sparse_table(job["attempts"], _ATTEMPT_COLUMNS)
