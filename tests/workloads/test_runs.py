"""What each workload and mode reports, from a real agent."""

import os
import shutil
from pathlib import Path

import psutil
import pytest

from benchmarks import ding
from tests.support.api import eventually
from tests.support.results import succeeded
from tests.support.samples import write_images, write_shards

slow = pytest.mark.system


@pytest.fixture
def api(local_pod):
    local_pod.compose()
    return local_pod


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "nvme").mkdir()
    return tmp_path / "nvme"


@pytest.fixture
def start_agent(processes, api, data, scratch):
    return lambda *more: processes.agent(api, "--data-root", data, "--scratch", scratch, *more)


@pytest.fixture
def run(api, start_agent):
    start_agent()
    return lambda **fields: succeeded(api, api.benchmark(**fields))


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@slow
def test_vgg_trains_to_a_target_from_staged_shards_and_says_what_limits_it(run, data):
    shards = write_shards(data / "shards", write_images(data / "images", 20))

    result = run(
        workload="vgg19",
        data={"shards": str(shards)},
        staging="staged",
        mode="time_to_loss",
        target_loss=0.5,
        validate_every=10,
    )

    goal, curve = result["time_to_loss"], result["curve"]
    assert (goal["reached"], goal["step"], goal["validation_loss"]) == (
        True,
        curve[-1]["step"],
        curve[-1]["validation_loss"],
    )
    assert min(point["validation_loss"] for point in curve[:-1]) > 0.5 >= goal["validation_loss"]
    assert goal["seconds"] > result["seconds"]  # It counts the validations too.
    assert result["dataset"].items() >= {"samples": 60, "shards": 2, "staged_files": 2}.items()
    assert list(result["step_ms"].values()) == sorted(result["step_ms"].values())
    assert result["bottleneck"] in ("compute", "input_decoding", "storage")
    assert (result["communication_share"], result["gpu_use"], result["gpu_watts"]) == (
        0,
        None,
        None,
    )
    assert min(result["data_wait_share"], result["peak_memory_gib"], result["cpu_cores_used"]) > 0


@slow
@pytest.mark.thorough
def test_the_transformer_finds_its_least_validation_loss_on_real_text(run, data):
    if not (dictionary := Path("/usr/share/trans/de-en")).exists():
        pytest.skip("needs Debian's trans-de-en")
    ding.main(dictionary, data)
    for file in data.iterdir():  # So little that it soon learns it by heart.
        file.write_text("".join(file.read_text().splitlines(keepends=True)[::100]))
    text = {"source": str(data / "train.de"), "target": str(data / "train.en")}

    result = run(workload="transformer", data=text, mode="time_to_loss", patience=3)

    goal, losses = result["time_to_loss"], [p["validation_loss"] for p in result["curve"]]
    assert (goal["reached"], goal["target_loss"], losses[-4]) == (
        True,
        None,
        goal["validation_loss"],
    )
    assert goal["validation_loss"] == pytest.approx(min(losses), abs=0.001)
    assert losses[0] > goal["validation_loss"] > result["curve"][-1]["loss"]


@slow
@pytest.mark.thorough
def test_max_finds_a_batch_that_fits_where_a_much_larger_one_does_not(api, run):
    limited = {"memory_limit_gib": 0.4, "steps": 2, "warmup_steps": 1}

    largest = run(batch_size="max", **limited)["settings"]["batch_size"]
    (search,) = api.items("benchmarks")
    ended = api.outcome(api.benchmark(batch_size=4 * largest, **limited))

    assert f"a batch of {largest} fits" in api.log(search)
    assert any("does not fit" in line for line in api.log(search))
    assert (ended["state"], ended["cause"]) == ("failed", "does_not_fit")
    assert f"a batch of {4 * largest} does not fit in 0.4 GiB" in ended["reason"]


@slow
@pytest.mark.thorough
def test_max_outlives_a_trial_that_kills_its_process(api, start_agent):
    agent = start_agent()
    run = api.benchmark(batch_size="max", memory_limit_gib=4, steps=1, warmup_steps=0)
    eventually(lambda: "a batch of 16 fits" in api.log(run))

    psutil.Process(agent.pid).children(recursive=True)[-1].kill()

    largest = succeeded(api, run)["settings"]["batch_size"]
    (death,) = [line for line in api.log(run) if line.endswith("trying it ended the process")]
    assert 16 <= largest < int(death.split()[3].replace(",", ""))


@slow
@pytest.mark.timeout(600)
@pytest.mark.thorough
def test_the_fast_path_learns_as_the_plain_one_and_keeps_what_it_compiled(api, run, tmp_path):
    same = {"steps": 15, "warmup_steps": 5}

    plain = run(**same)
    fast = succeeded(api, api.benchmark(fast=True, **same), patience=500)

    assert (fast["settings"]["fast"], fast["notes"]) == (True, [])
    losses = [[point["loss"] for point in result["curve"]] for result in (fast, plain)]
    assert losses[0] == pytest.approx(losses[1], abs=0.05)
    assert plain["last_loss"] < plain["first_loss"] / 2
    assert files_in(tmp_path / "cache")


@slow
@pytest.mark.thorough
def test_without_a_compiler_it_runs_the_plain_path_and_says_so(api, start_agent, monkeypatch):
    monkeypatch.setenv("CXX", "/no/such/compiler")
    start_agent()

    result = succeeded(api, api.benchmark(workload="vgg19", fast=True, steps=3, processes=2))

    assert result["settings"]["fast"] is False
    assert "the fast one cannot run here" in result["notes"][0]
    assert "compiler" in result["notes"][0]


@slow
def test_allreduce_gives_bandwidth_by_size_and_between_each_two(run):
    result = run(workload="allreduce", processes=3, largest_mib=1)

    sizes = result["allreduce"]
    assert [row["bytes"] for row in sizes] == [2**12, 2**14, 2**16, 2**18, 2**20]
    assert sizes[-1]["gbytes_per_s"] == pytest.approx(2**20 / sizes[-1]["ms"]["p50"] / 1e6)
    assert result["rate"] == pytest.approx(sizes[-1]["gbytes_per_s"] * 4 / 3)
    pairs = [
        (peer["source"], peer["target"]) for peer in result["peers"] if peer["gbytes_per_s"] > 0
    ]
    assert pairs == [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]


@pytest.mark.system
@pytest.mark.parametrize("engine", ["threads", pytest.param("fio", marks=slow)])
def test_storage_reads_from_the_drive_and_leaves_no_file(
    api, start_agent, scratch, monkeypatch, engine
):
    if engine == "threads":
        monkeypatch.setenv("PATH", "")
    elif not shutil.which("fio"):
        pytest.skip("needs fio")
    (scratch / "theirs").write_text("not ours")
    before, agent = files_in(scratch), start_agent()

    run = api.benchmark(
        workload="storage", data={"directory": str(scratch)}, file_mib=8, seconds=0.2
    )
    result = succeeded(api, run)

    assert (result["settings"]["engine"], result["unit"]) == (engine, "MB/s")
    reads = result["reads"]
    assert [(row["pattern"], row["depth"]) for row in reads] == [
        ("sequential", 8),
        ("random", 32),
        ("random", 1),
    ]
    for row in reads:
        assert row["mbytes_per_s"] == pytest.approx(row["reads_per_s"] * row["block_bytes"] / 1e6)
        assert 0 < row["latency_us"]["p50"] <= row["latency_us"]["p99"] <= row["latency_us"]["max"]
    assert files_in(scratch) == before
    if "tmpfs" not in result["dataset"]["read_from"]:
        # The kernel's count of what came from the device, which includes an ended child's.
        counts = dict(
            line.split(": ") for line in Path(f"/proc/{agent.pid}/io").read_text().splitlines()
        )
        assert int(counts["read_bytes"]) > 0.9 * sum(row["mbytes_per_s"] for row in reads) * 0.2e6


@pytest.mark.system
def test_storage_writes_only_under_a_scratch_folder(api, run, data):
    before = files_in(write_images(data))

    refused = api.outcome(api.benchmark(workload="storage", data={"directory": str(data)}))
    too_large = api.outcome(api.benchmark(workload="storage", file_mib=2**24))
    result = run(workload="storage", data={"images": str(data)}, seconds=0.1)

    assert "not under a scratch folder" in refused["reason"]
    assert "MiB free" in too_large["reason"]
    assert (result["dataset"]["files"], files_in(data)) == (36, before)


@pytest.mark.system
def test_a_staged_copy_is_reused_until_it_changes_and_goes_with_the_composition(
    api, run, data, scratch
):
    def stage():
        images = {"images": str(data)}
        dataset = run(workload="storage", data=images, staging="staged", seconds=0.1)["dataset"]
        return dataset["staged_files"], dataset["reused_files"]

    write_images(data)
    assert (stage(), stage()) == ((36, 0), (0, 36))
    (data / "red/1.png").write_bytes(changed := (data / "blue/1.png").read_bytes())
    assert stage() == (1, 35)
    assert [copy.read_bytes() for copy in scratch.rglob("red/1.png")] == [changed]
    assert "staging: 36 of 36 files, 100%" in api.log(api.items("benchmarks")[0])

    api.release()

    assert eventually(lambda: not any(names for _, _, names in os.walk(scratch)))


@pytest.mark.system
def test_staging_checks_the_space_before_it_copies(api, run, data, scratch):
    with (write_images(data) / "red/huge.jpg").open("wb") as hollow:
        hollow.truncate(2 * shutil.disk_usage(scratch).free)

    ended = api.outcome(
        api.benchmark(workload="storage", data={"images": str(data)}, staging="staged")
    )

    assert ("MiB free; read it in place" in ended["reason"], files_in(scratch)) == (True, {})


@pytest.mark.system
def test_staging_without_scratch_space_says_how_to_get_some(processes, api, data):
    processes.agent(api, "--data-root", write_images(data))

    ended = api.outcome(api.benchmark(data={"images": str(data)}, staging="staged"))

    assert "start its agent with --scratch" in ended["reason"]


@slow
def test_a_simulated_volume_is_read_from_its_folder_and_no_link_leaves_that(api, run, data):
    images = write_images(data / "set" / "train", 2)
    api.volume(protection="none")
    api.attach("big", "read_write", fill_from=str(images.parent))
    job = {"workload": "storage", "data": {"volume": "data", "images": "train"}, "seconds": 0.1}

    result = run(**job)

    assert (result["dataset"]["files"], result["volume"]["simulated"]) == (6, True)
    (data / "beside.png").write_bytes(b"under a data root, but not in the volume")
    (images / "red" / "link.png").symlink_to(data / "beside.png")
    assert "link.png is a link that leaves" in api.outcome(api.benchmark(**job))["reason"]
