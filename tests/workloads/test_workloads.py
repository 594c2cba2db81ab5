"""A run's settings, its network, its bottleneck verdict, and early stopping."""

import subprocess
import sys

import pytest

from rackweave.workloads import network
from rackweave.workloads.job_folder import JobFolder, WorkloadError
from rackweave.workloads.settings import resolve_settings
from rackweave.workloads.training import summary
from rackweave.workloads.training.batch_growth import grown
from rackweave.workloads.training.batch_search import MAX_BATCH
from rackweave.workloads.training.early_stopping import EarlyStopping
from rackweave.workloads.training.history import StepHistory
from rackweave.workloads.training.timer import Step
from tests.support.processes import environment
from tests.support.workloads import spec


def test_defaults_suit_the_hardware_that_is_really_there():
    def chosen(visible, **fields):
        s = resolve_settings(spec(**fields), visible)[0]
        return s.device, s.processes, s.preset, s.precision, s.backend, s.fast

    assert chosen(0) == chosen(2, node_gpus=0) == ("cpu", 1, "small", "fp32", "gloo", False)
    on_gpus = ("cuda", 2, "full", "amp", "nccl", True)
    assert chosen(2) == chosen(4, node_gpus=2, simulated=False) == on_gpus
    assert chosen(2, processes=3)[:2] == ("cpu", 3)
    # NCCL refuses two processes on one GPU.
    assert [chosen(1, nodes=2, interface=name)[0] for name in ("lo", None)] == ["cpu", "cuda"]


@pytest.mark.parametrize(
    ("visible", "fields", "words"),
    [
        (2, {}, "has 16 GPUs but PyTorch sees 2"),
        (2, {"node_gpus": 2, "processes": 3}, "more than the 2 GPUs"),
        (1, {"node_gpus": 1, "workload": "allreduce"}, "needs two"),
        (0, {"node_gpus": 0, "backend": "nccl"}, "nccl needs GPUs"),
        (0, {"node_gpus": 0, "strategy": "parameter_server_gpu"}, "no GPU to keep"),
    ],
)
def test_a_real_node_refuses_a_run_that_needs_hardware_it_lacks(visible, fields, words):
    with pytest.raises(WorkloadError, match=words):
        resolve_settings(spec(simulated=False, **fields), visible)


def test_compiling_is_never_timed():
    settings, notes = resolve_settings(spec(warmup_steps=0), visible_gpus=1)

    assert (settings.warmup_steps, "warmup_steps was raised" in notes[0]) == (4, True)


def test_infiniband_comes_first_then_the_fastest_card(tmp_path):
    cards = {
        "lo": (772, "unknown", None, False),
        "docker0": (1, "up", 400_000, False),
        "eno1": (1, "up", 1000, True),
        "ens2": (1, "up", 100_000, True),
        "ens3": (1, "down", 200_000, True),
        "bond0": (1, "up", 25_000, False),
        "ib0": (32, "up", 56_000, True),
    }
    for name, (kind, state, speed, real) in cards.items():
        (folder := tmp_path / name).mkdir()
        for file, text in {"type": kind, "operstate": state, "speed": speed or -1}.items():
            (folder / file).write_text(f"{text}\n")
        if real:
            (folder / "device").mkdir()
    (tmp_path / "bond0/lower_eno1").symlink_to(tmp_path / "eno1")
    usable = dict.fromkeys(cards, "10.0.0.1")

    assert network.choose("eno1", usable, tmp_path).gbits_per_s == 1
    preferred = []
    for _ in range(5):
        preferred.append(chosen := network.choose(None, usable, tmp_path))
        del usable[chosen.name]

    assert [i.name for i in preferred] == ["ib0", "ens2", "bond0", "eno1", "docker0"]
    assert [i.kind for i in preferred[:2]] == ["infiniband", "ethernet"]
    for named in (None, "ib0"):
        with pytest.raises(WorkloadError, match="address"):
            network.choose(named, usable, tmp_path)


@pytest.mark.parametrize(
    ("waits", "reading", "decode_on", "limit"),
    [
        ([(0.01, 0.05), (0.02, 0.06)], (0, 8), "cpu", "compute"),
        ([(0.0, 0.4), (0.0, 0.3)], (0, 8), "cpu", "interconnect"),
        # One process is starved, and the other seems to be communicating while it waits.
        ([(0.6, 0.01), (0.0, 0.61)], (0.1, 8), "cpu", "input_decoding"),
        ([(0.6, 0.01), (0.0, 0.61)], (2.5, 8), "cpu", "storage"),
        ([(0.6, 0.01), (0.0, 0.61)], (0.1, 2), "cpu", "interconnect"),  # Its loaders were idle.
        ([(0.6, 0.01), (0.0, 0.61)], (0.1, 2), "gpu", "input_decoding"),
        ([(0.6, 0.01), (0.0, 0.61)], (2.5, 8), "gpu", "storage"),
    ],
)
def test_the_verdict_blames_what_the_processes_truly_waited_for(waits, reading, decode_on, limit):
    ranks = []
    for (data, communication), loaders in zip(waits, (reading, (0, 8)), strict=True):
        history = StepHistory(warmup_steps=1)
        for seconds in (50, 1, 1):
            history.add(Step(seconds, data, communication, loss=1, size=10))
        usage = {"gpu_use": 0.5, "gpu_watts": 100, "cpu_cores_used": 1, "peak_memory_gib": 1}
        usage |= {"reading": loaders, "loaders_feeding_a_gpu": 4, "decode_on": decode_on}
        ranks.append(history.as_dict() | usage)

    result = summary.of(ranks, [])

    assert (result["bottleneck"], result["rate"], result["gpu_watts"]) == (limit, 20, 200)
    assert result["step_ms"]["max"] == 1000


def test_a_long_curve_is_thinned_and_keeps_its_end():
    history = StepHistory(0)
    for step in range(1, 5001):
        history.add(Step(1, 0, 0, loss=1 / step, size=1))
        history.point(step, 1 / step, last=step == 5000)

    assert 500 <= len(history.curve) <= 1000
    assert (history.curve[0]["step"] < 20, history.curve[-1]["step"]) == (True, 5000)


@pytest.mark.parametrize(
    ("target", "losses", "reached", "best_step"),
    [
        (None, [3, 2, 2.5, 1, 1.2, 0.9999], True, 3),
        (2.0, [3, 2], True, 1),
        (1.0, [3, 2, 4, 4], False, 1),
    ],
)
def test_a_run_to_a_loss_ends_at_its_target_or_once_it_stalls(target, losses, reached, best_step):
    settings, _ = resolve_settings(spec(mode="time_to_loss", patience=2, target_loss=target), 0)
    stopping = EarlyStopping(settings)

    over = [stopping.should_stop(step, step * 10.0, loss) for step, loss in enumerate(losses)]

    assert over == [False] * (len(losses) - 1) + [True]
    outcome = stopping.outcome()
    assert (outcome["reached"], outcome["step"], outcome["seconds"]) == (
        reached,
        best_step,
        best_step * 10,
    )


@pytest.mark.parametrize("usable", [39, 79, 139])
def test_a_growing_batch_soon_comes_near_the_largest_and_never_passes_it(usable):
    def peak(sequences):
        weights, workspace = 18.4, 1.3
        return weights + workspace + 2.5 * sequences

    sizes = [2]
    while (larger := grown(sizes[-1], 1, 18.4, peak(sizes[-1]), usable)) != sizes[-1]:
        sizes.append(larger)

    assert 0.9 * usable < peak(sizes[-1]) <= usable
    assert len(sizes) <= 3


def test_a_batch_that_fills_the_memory_stays_and_a_tiny_model_stops_at_the_limit():
    assert grown(512, 8, 0.3, 25, 24) == 512
    assert grown(2**19, 64, 0.01, 1, 139) == MAX_BATCH


@pytest.mark.system
def test_what_the_fork_server_imports_leaves_cuda_alone():
    """A forked worker cannot use CUDA if its parent has so much as asked for a GPU."""
    code = (
        "import os, torch\n"
        "for name in ('is_available', 'device_count', '_lazy_init'):\n"
        "    setattr(torch.cuda, name, lambda: os._exit(1))\n"
        "import rackweave.workloads.worker"
    )

    assert subprocess.run([sys.executable, "-c", code], env=environment()).returncode == 0


@pytest.mark.system
def test_a_run_starts_in_a_folder_whose_path_is_too_long_for_a_socket(tmp_path):
    (path := tmp_path / ("deep" * 30)).mkdir()
    folder = JobFolder(path)
    folder.write("order", spec(steps=2, warmup_steps=0, node=0, host="here", p2p_off=False))

    launch = [sys.executable, "-m", "rackweave.workloads.launch", path]
    subprocess.run(launch, env=environment() | {"TMPDIR": str(path)}, check=True)

    assert folder.read("result")["rate"] > 0
