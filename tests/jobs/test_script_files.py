"""The agent unpacks a job's code and reads its outputs as root, and trusts neither."""

import hashlib
import io
import os
import tarfile
import zipfile

import pytest

from rackweave.agent.jobs.policy import JobRefused
from rackweave.agent.jobs.scratch import Scratch
from rackweave.agent.user_jobs import checkpoints, code, devices, outputs
from rackweave.agent.user_jobs.output_folder import OutputFolder
from rackweave.domain.hosts.agents import Assignment
from rackweave.remote import RemoteError
from tests.jobs.scripts import archive
from tests.support.api import eventually
from tests.support.fake_host import FakeHost, write
from tests.support.policies import PROJECT


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "outside", token="secret")
    write(tmp_path / "folder")
    return tmp_path / "folder"


def member(name, kind=tarfile.REGTYPE, **fields):
    made = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(made, field, value)
    made.type = kind
    return made


def test_code_is_unpacked_without_special_modes(folder):
    code.unpack(io.BytesIO(archive({"src/a.py": "a"}, member("run", mode=0o4777))), folder)

    assert (folder / "src/a.py").read_text() == "a"
    assert (folder / "run").stat().st_mode & 0o7777 == 0o755


@pytest.mark.parametrize(
    ("packed", "why"),
    [
        (lambda _: archive({"../outside/token": ""}), "no path inside"),
        (lambda outside: archive({f"{outside}/token": ""}), "no path inside"),
        (lambda _: archive({}, member("a", tarfile.SYMTYPE, linkname="../outside")), "a link"),
        (lambda _: archive({}, member("a", tarfile.LNKTYPE, linkname="../outside/token")), "link"),
        (lambda _: archive({}, member("a", tarfile.FIFOTYPE)), "special file"),
        (lambda _: archive({"a": "x" * 600, "b": "x" * 600}), "larger than"),
        (lambda _: archive({"a" * 90_000: ""}), "larger than"),
        (lambda _: archive(dict.fromkeys("abcd", "")), "more than"),
        (lambda _: archive({"a/b/c/d": ""}), "more than"),
        (lambda _: archive({"a": "", "a/b": ""}), "cannot be unpacked"),
        (lambda _: b"not a tar", "cannot be unpacked"),
    ],
)
def test_a_bad_archive_is_refused_and_changes_nothing_outside(folder, monkeypatch, packed, why):
    for limit, value in {"MOST_CODE_BYTES": 1000, "MOST_ARCHIVE_BYTES": 30_000}.items():
        monkeypatch.setattr(code, limit, value)
    monkeypatch.setattr(code, "_MOST_MEMBERS", 3)
    outside = folder.with_name("outside")

    with pytest.raises(JobRefused, match=why):
        code.unpack(io.BytesIO(packed(outside)), folder)

    assert [file.read_text() for file in outside.iterdir()] == ["secret\n"]


class Server:
    """Keeps the output folder as it was after each change."""

    def __init__(self):
        self.contents, self.states = {}, [{}]

    def upload(self, *_, content):
        data = b"".join(content)
        self.contents[digest := hashlib.sha256(data).hexdigest()] = data.decode("latin-1")
        return {"digest": digest, "bytes": len(data)}

    def call(self, *_, body=None):
        if body is None:
            sizes = {path: len(text) for path, text in self.states[-1].items()}
            return {"files": [{"path": p, "digest": "0" * 64, "bytes": sizes[p]} for p in sizes]}
        if "abandoned" in body:
            self.contents = {k: v for k, v in self.contents.items() if k not in body["abandoned"]}
            return None
        if any(file["digest"] not in self.contents for file in body["written"]):
            raise RemoteError({"code": "wrong_state", "detail": "its content has not been sent"})
        kept = {k: v for k, v in self.states[-1].items() if k not in body["removed"]}
        self.states.append(kept | {f["path"]: self.contents[f["digest"]] for f in body["written"]})
        return None


@pytest.fixture
def saving(folder, monkeypatch):
    for wait in ("_LOOK_SECONDS", "_PAUSE_SECONDS"):
        monkeypatch.setattr(outputs, wait, 0.01)
    for wait in ("_SHORTEST_WAIT_SECONDS", "_LONGEST_WAIT_SECONDS"):
        monkeypatch.setattr(checkpoints, wait, 0.01)
    server, said = Server(), []
    sync = outputs.OutputSync(server, "attempt", folder, 1000, said.append)
    with sync.saving_meanwhile():
        yield sync, server.states, said


def test_links_and_special_files_are_not_saved(folder, saving):
    sync, states, said = saving
    write(folder / "model", weights="1")
    (folder / "file").symlink_to("../outside/token")
    (folder / "folder").symlink_to("../outside")
    os.mkfifo(folder / "pipe")
    (folder / os.fsdecode(b"\xff\n")).touch()

    assert sync.save_finally() is None

    assert states[-1] == {"model/weights": "1\n"}
    assert "4 of the outputs were not saved" in said[-1]


@pytest.mark.parametrize("path", ["file", "folder/token", "pipe"])
def test_what_is_swapped_in_after_the_listing_is_not_read(folder, path):
    (folder / "file").symlink_to("../outside/token")
    (folder / "folder").symlink_to("../outside")
    os.mkfifo(folder / "pipe")

    with pytest.raises(OSError, match=path.split("/")[0]), OutputFolder(folder).open(path):
        pass


def test_half_a_checkpoint_is_never_saved_but_an_open_log_is(folder, saving, monkeypatch):
    _, states, _ = saving
    with (folder / "train.log").open("w", buffering=1) as log:
        log.write("begun\n")
        eventually(lambda: states[-1] == {"train.log": "begun\n"})
        looks, original = [], OutputFolder.list
        with (folder / "optimizer.pt").open("wb", buffering=0) as unfinished:
            unfinished.write(b"ha")
            write(folder, **{"model.pt": "whole"})
            monkeypatch.setattr(OutputFolder, "list", lambda s: looks.append(1) or original(s))
            eventually(lambda: len(looks) > 5)
            unfinished.write(b"lf")
        eventually(lambda: "model.pt" in states[-1])

    first = next(state for state in states if len(state) > 1)
    assert first == {"train.log": "begun\n", "model.pt": "whole\n", "optimizer.pt": "half"}


@pytest.mark.parametrize("written", [0, 60])
def test_a_checkpoint_that_a_kill_cut_short_does_not_replace_a_whole_one(folder, saving, written):
    sync, states, said = saving
    with zipfile.ZipFile(folder / "last.pt", "w") as checkpoint:  # As torch.save makes it.
        checkpoint.writestr("data.pkl", "weights")
    whole = eventually(lambda: states[-1].get("last.pt"))

    for name in ("last.pt", "next.pt"):
        (folder / name).write_bytes(whole.encode("latin-1")[:written])
    write(folder, notes="kept")

    assert sync.save_finally() is None
    assert states[-1] == {"last.pt": whole, "notes": "kept\n"}
    assert "last.pt was cut short" in said[0]


def test_what_an_interrupted_script_last_wrote_is_set_aside(folder, saving, monkeypatch):
    sync, states, said = saving
    write(folder, model="1", optimizer="1")
    eventually(lambda: len(states[-1]) == 2)
    monkeypatch.setattr(checkpoints, "_LONGEST_WAIT_SECONDS", 60)
    monkeypatch.setattr(checkpoints, "_SHORTEST_WAIT_SECONDS", 60)

    write(folder, model="2")

    assert sync.save_finally(outputs.Ending.KILLED) is None
    assert states[-1] == {"model": "1\n", "optimizer": "1\n", "rackweave-unfinished/model": "2\n"}
    assert "in the middle of a checkpoint" in said[0]


def test_outputs_over_the_limit_are_told_of_at_once_and_leave_the_saved_ones(folder, saving):
    sync, states, said = saving
    write(folder, small="1")
    eventually(lambda: states[-1] == {"small": "1\n"})

    write(folder, large="x" * 1000)

    assert "may be at most" in eventually(lambda: said)[0]
    assert "left out (large)" in sync.save_finally()
    assert states[-1] == {"small": "1\n"}


def save_finally(folder, monkeypatch, before_the_second_file):
    """Save two files, and interrupt. Returns the server, and why the save failed if it did."""
    monkeypatch.setattr(outputs, "_LOOK_SECONDS", 60)
    server, uploads = Server(), []

    def upload(*_, content):
        uploads.append(content)
        if len(uploads) == 2:
            before_the_second_file(server)
        return Server.upload(server, content=content)

    server.upload = upload
    sync = outputs.OutputSync(server, "attempt", folder, 100, print)
    with sync.saving_meanwhile():
        write(folder, model="1", optimizer="2")
        return server, sync.save_finally()


def rewrite(file):
    file.write_text("3\n")
    os.utime(file, (0, 0))  # The clock may not have ticked.


def begin_to_truncate(file):
    """Linux cuts a file short first, and changes its time only when it has freed the rest."""
    before = file.stat()
    os.truncate(file, 1)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("change", [rewrite, begin_to_truncate])
def test_a_checkpoint_that_changes_on_its_way_leaves_nothing_on_the_server(
    folder, monkeypatch, change
):
    server, problem = save_finally(folder, monkeypatch, lambda _: [*map(change, folder.iterdir())])

    assert (server.states, server.contents) == ([{}], {})
    assert "changed while it was being sent" in problem


def test_a_script_that_saves_faster_than_its_checkpoints_are_sent_is_told(
    folder, saving, monkeypatch
):
    _, states, said = saving
    upload = Server.upload

    def upload_slowly(*arguments, content):
        (folder / "model").write_text("1" * (1 + (folder / "model").stat().st_size))
        return upload(*arguments, content=content)

    monkeypatch.setattr(Server, "upload", upload_slowly)
    write(folder, model="1")

    assert "save less often" in eventually(lambda: said)[0]
    assert states == [{}]


def test_the_last_save_survives_another_job_s_removal_of_the_same_content(folder, monkeypatch):
    server, problem = save_finally(folder, monkeypatch, lambda server: server.contents.clear())

    assert (problem, server.states[-1]) == (None, {"model": "1\n", "optimizer": "2\n"})


@pytest.mark.system
def test_folders_that_a_job_nests_very_deeply_are_removed(tmp_path):
    with Scratch([], "pod", "host-1", tmp_path).temporary(None, tmp_path) as left:
        for depth in range(1, 1200):
            (left / ("d/" * depth)).mkdir()

    assert not left.exists()


def test_a_job_gets_the_device_files_of_its_own_gpus_only(tmp_path):
    host = FakeHost(tmp_path)
    host.add("gpu0")
    host.add("gpu1")
    write(tmp_path / "dev", **{"nvidia-uvm": "", "nvme0n1": ""})

    def files(gpu_uuids):
        facts = {"benchmark_id": "b", "job": {}, "timeout_seconds": 1, "simulated": False}
        assignment = Assignment(gpus=1, gpu_uuids=gpu_uuids, **facts, **PROJECT)
        return [file.name for file in devices.of_node(assignment, tmp_path)]

    assert files(["GPU-gpu1"]) == ["nvidia-uvm", "nvidia199"]
    for unknown in (None, ["GPU-gone"]):
        with pytest.raises(JobRefused):
            files(unknown)
