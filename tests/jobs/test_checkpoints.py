"""When the agent takes a checkpoint as finished. A script's writes are played on a clock."""

import pytest

from rackweave.agent.user_jobs.checkpoints import CheckpointWatch
from rackweave.agent.user_jobs.output_folder import Version


def copies(writes, seconds):
    """Each copy that is saved. A write is its second, its path, and its round or None to remove."""
    now, files, saved = 0, {}, [{}]
    watch = CheckpointWatch({}, lambda _: False, lambda: now)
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
