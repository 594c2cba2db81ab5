"""When the agent takes a checkpoint as finished. A script's writes are played on a clock."""

import pytest

from rackweave.agent.user_jobs.checkpoints import CheckpointWatch
from rackweave.agent.user_jobs.output_folder import Version


def copies(writes, seconds, restored=()):
    """Each copy that is saved. A write is its second, its path, and its round or None to remove."""
    now, files = 0, dict.fromkeys(restored, Version(1, 0, 0))
    saved, watch = [dict(files)], CheckpointWatch(files, lambda _: False, lambda: now)
    waiting = sorted(writes, key=lambda write: write[0])
    for now in range(seconds):
        while waiting and waiting[0][0] <= now:
            at, path, number = waiting.pop(0)
            files[path] = Version(number, int(at * 1e9), 0)
            if number is None:
                del files[path]
        if (finished := watch.finished(files, saved[-1])) not in (None, saved[-1]):
            saved.append(finished)
    return [{path: version.size for path, version in copy.items()} for copy in saved[1:]]


@pytest.mark.parametrize(("period", "pause"), [(10, 2), (60, 15), (600, 50)])
@pytest.mark.parametrize("names", [("model.pt", "optimizer.pt"), ("shard-0.pt", "shard-1.pt")])
def test_files_that_are_rewritten_with_a_pause_between_them_are_saved_together(
    names, period, pause
):
    writes = [(n * period + i * pause, name, n) for n in (1, 2, 3) for i, name in enumerate(names)]

    assert copies(writes, 4 * period) == [dict.fromkeys(names, n) for n in (1, 2, 3)]


def test_a_new_checkpoint_replaces_the_old_one_only_when_all_of_its_shards_are_there():
    def shards(n):
        return [f"checkpoint-{n}/shard-{i}" for i in range(12)]

    writes = [(n * 600 + i * 20, path, n) for n in (1, 2) for i, path in enumerate(shards(n))]
    writes += [(1180, path, None) for path in shards(1)]  # It makes room first.

    assert copies(writes, 1800) == [dict.fromkeys(shards(n), n) for n in (1, 2)]


@pytest.mark.parametrize("is_restarted", [False, True])
@pytest.mark.parametrize("folder", ["", "checkpoint-{}/"])
def test_a_script_that_hangs_in_the_middle_of_a_checkpoint_keeps_the_one_before(
    folder, is_restarted
):
    first = [folder.format(1) + name for name in ("model.safetensors", "optimizer.pt")]
    half = (200, folder.format(2) + "model.safetensors", 2)

    if is_restarted:
        assert copies([half], 790, restored=first) == []
    else:
        assert copies([*((100, path, 1) for path in first), half], 790) == [dict.fromkeys(first, 1)]


def test_a_checkpoint_that_lacks_a_shard_is_not_saved_until_it_has_it():
    writes = [(100, "shard-0", 1), (100, "shard-1", 1), (200, "shard-0", 2), (500, "shard-1", 2)]

    assert copies(writes, 600) == [{"shard-0": n, "shard-1": n} for n in (1, 2)]


@pytest.mark.parametrize(("period", "saved"), [(100, [1, 3, 4]), (1000, [1, 2, 3, 4])])
def test_a_file_that_no_longer_comes_with_the_checkpoint_is_waited_for_once(period, saved):
    writes = [(period, "best.pt", 1), *((n * period, "last.pt", n) for n in (1, 2, 3, 4))]

    assert [copy["last.pt"] for copy in copies(writes, 4 * period + 70)] == saved


def test_a_file_that_changes_often_does_not_cut_the_wait_for_a_checkpoint_short():
    writes = [(at, "metrics.json", at) for at in range(4, 400, 4)]
    writes += [(100, "model", 1), (120, "optimizer", 1), (250, "model", 2), (270, "optimizer", 2)]

    found = {(copy.get("model"), copy.get("optimizer")) for copy in copies(writes, 400)}

    assert found == {(None, None), (1, 1), (2, 2)}


def test_one_file_that_is_rewritten_all_the_time_is_saved():
    assert len(copies([(n / 2, "checkpoint.pt", n) for n in range(20, 60)], 30)) > 15


def test_a_stream_of_new_files_holds_up_the_rest_for_only_ten_minutes():
    writes = [(at, f"samples/{at}.png", 1) for at in range(100, 800, 5)] + [(200, "model", 1)]

    assert "model" in copies(writes, 720)[-1]


@pytest.mark.parametrize("size", [0, 400_000])
def test_one_file_that_a_kill_cut_short_is_not_taken_as_finished(size):
    writes = [(100, "model.safetensors", 10**6), (200, "model.safetensors", size)]

    assert copies(writes, 210) == [{"model.safetensors": 10**6}]


MB = 10**6
FIRST = {"step-1/model": MB, "step-1/shard-0": MB, "step-1/shard-1": MB}
SECOND = {path.replace("step-1", "step-2"): size for path, size in FIRST.items()}


@pytest.mark.parametrize(
    ("now", "is_whole"),
    [
        (FIRST | SECOND, True),
        (SECOND, True),
        (FIRST | {"final/model": MB}, True),
        (FIRST | SECOND | {"step-2/model": MB // 2}, False),
        (FIRST | {"step-2/model": MB, "step-2/shard-0": MB}, False),
        (FIRST | {"step-2/model": MB}, False),
        ({"temporary/model": MB}, False),
    ],
)
def test_a_failed_scripts_last_checkpoint_is_held_against_the_one_before(now, is_whole):
    def versions(sizes):
        return {path: Version(size, 0, 0) for path, size in ({"config": 9} | sizes).items()}

    time, saved = 0, {}
    watch = CheckpointWatch({}, lambda _: False, lambda: time)
    for files in (versions({}), versions(FIRST)):
        watch.finished(files, saved)
        time += 100
        saved = watch.finished(files, saved)

    assert watch.looks_whole(versions(now), saved) is is_whole
