"""A last save that passes a limit keeps what fits. The agent's own code talks to a real server."""

from types import SimpleNamespace

import pytest

from rackweave.agent.user_jobs import output_folder, output_limits, outputs
from rackweave.control.user_jobs import folder as server_folder
from rackweave.remote import Remote
from tests.conftest import serving
from tests.jobs.scripts import Script
from tests.support.api import eventually
from tests.support.user_jobs import JobAgent, outputs_of, run_job

MIB = 2**20
TEN_MIB = 10 / 1024


@pytest.fixture
def last_save(tmp_path, monkeypatch):
    """Files are given in MiB, oldest first. Returns what is kept, the reason and the log."""
    monkeypatch.setattr(outputs, "_LOOK_SECONDS", 60)
    (folder := tmp_path / "output").mkdir()

    def write(name, mib):
        newest = max((path.stat().st_ctime_ns for path in folder.iterdir()), default=0)
        (path := folder / name).write_bytes(name[:1].encode() * int(mib * MIB))
        eventually(lambda: path.touch() or path.stat().st_ctime_ns > newest, every=0.001)

    def save(before, after, deleted=(), **settings):
        with serving(**settings) as api:
            api.add_fabric()
            agent, job, said = JobAgent(api), run_job(api), []
            agent.start().save({name: bytes(int(mib * MIB)) for name, mib in before.items()})
            most = agent.assignment["user_job"]["most_output_bytes"]
            remote = Remote(api.url, agent.api.token)
            sync = outputs.OutputSync(remote, agent.attempt, folder, most, said.append)
            sync.restore()
            with sync.saving_meanwhile():
                for name in deleted:
                    (folder / name).unlink()
                for name, mib in after.items():
                    write(name, mib)
                why = sync.save_finally()
            return {path: len(data) / MIB for path, data in outputs_of(api, job).items()}, why, said

    return save


@pytest.mark.parametrize("limit", ["job", "project", "disk"])
def test_what_was_saved_before_is_kept_first_and_then_the_newest(last_save, monkeypatch, limit):
    def disk_usage(path):
        used = sum(file.stat().st_size for file in path.parent.iterdir())
        return SimpleNamespace(free=server_folder._LEAST_FREE_BYTES + 10 * MIB - used)

    if limit == "disk":
        monkeypatch.setattr(server_folder, "shutil", SimpleNamespace(disk_usage=disk_usage))
    settings = {"job": {"job_outputs_gib": TEN_MIB}, "project": {"project_files_gib": TEN_MIB}}
    after = {"model": 3, "small": 0.5, "older": 4, "newer": 4, "huge": 30}

    kept, why, said = last_save({"model": 1}, after, **settings.get(limit, {}))

    assert kept == {"model": 3, "newer": 4, "small": 0.5}
    assert why.startswith("2 output file(s) did not fit and were left out (huge, older): ")
    assert limit in why
    assert [line.split()[0] for line in said] == ["[huge", "[older"]


def test_a_saved_checkpoint_is_neither_removed_nor_half_replaced(last_save):
    before, after = {"a": 1, "b": 2, "gone": 0.5}, {"a": 3, "b": 9, "new": 1}

    kept, _, said = last_save(before, after, ["gone"], project_files_gib=TEN_MIB)

    assert kept == before | {"new": 1}
    assert ["earlier copy is kept" in line for line in said] == [True, True]


def test_of_too_many_files_the_newest_are_kept(last_save, monkeypatch):
    for module in (outputs, output_limits):
        monkeypatch.setattr(module, "MOST_OUTPUT_FILES", 3)

    kept, why, _ = last_save({"a": 0}, dict.fromkeys("bcde", 0))

    assert kept.keys() == set("ade")
    assert "left out (c, b)" in why


def test_a_folder_that_is_too_large_to_list_is_saved_in_part(last_save, monkeypatch):
    monkeypatch.setattr(output_folder, "_MOST_ENTRIES", 2)

    kept, why, _ = last_save({}, dict.fromkeys("abcde", 0))

    assert len(kept) == 3
    assert "left out" in why


@pytest.mark.system
def test_the_reason_and_the_log_say_what_was_left_out_however_the_job_ends(processes):
    writes = "cd $RACKWEAVE_OUTPUT; echo 1 > small; head -c 20M /dev/zero > large; echo written; "
    with serving(job_outputs_gib=TEN_MIB) as api:
        api.add_fabric()
        processes.agent(api, "--allow-jobs")
        api.compose(host="host-1")
        for ending, state in {"exit 0": "failed", "sleep 1000 & wait": "cancelled"}.items():
            job = Script(api, {"go.sh": "trap 'exit 0' TERM; " + writes + ending})
            if state == "cancelled":
                job.await_line("written")
                job.cancel()

            ended = job.ended()

            assert ended["state"] == state
            assert "left out (large): a job's outputs may be at most 10 MiB" in ended["reason"]
            assert any("large was left out" in line for line in job.log())
            assert job.outputs() == {"small": "1\n"}
