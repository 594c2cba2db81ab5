"""`rackweave run` and `rackweave job`, with the agent played by the test."""

import io
import os
import re
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rackweave.cli.commands.user_jobs import working_folder
from tests.support.cli import connected
from tests.support.user_jobs import JobAgent, ended, try_job


@pytest.fixture
def agent(local_pod):
    return JobAgent(local_pod)


@pytest.fixture
def cli(local_pod, agent, monkeypatch, capsys, tmp_path):
    """In a working folder that has a script."""
    write({tmp_path / "repo/work/train.py": "print('hello')"})
    monkeypatch.chdir(tmp_path / "repo/work")
    return connected(local_pod, monkeypatch, capsys)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def uploaded(agent):
    with tarfile.open(fileobj=io.BytesIO(agent.ask("GET", "code").content)) as tar:
        assert all(member.isreg() for member in tar)
        return set(tar.getnames())


def test_run_passes_on_the_script_s_arguments_log_outputs_and_status(cli, agent, local_pod):
    def play():
        agent.start().save({"sub/model.pt": b"weights"}).say(lines=["loss 2.0", "\x1b[2J"])
        agent.crash(42)

    with ThreadPoolExecutor() as pool:
        playing = pool.submit(play)
        ran = cli("run --gpus 2 --output out train.py --gpus 9 --gpus 9 --help", expect=42)
        playing.result()

    given = agent.assignment
    assert (given["gpus"], given["user_job"]["arguments"]) == (2, [*["--gpus", "9"] * 2, "--help"])
    assert ran.out == "loss 2.0\n?[2J\n"
    assert Path("out/sub/model.pt").read_bytes() == b"weights"
    assert local_pod.everything_is_free()
    assert cli("job list").rows[1][1:5] == ["train", "default", "failed", "42"]
    assert "train.py --gpus 9" in cli("job show train").out
    assert cli("job logs train --follow").out == ran.out


def test_the_upload_leaves_out_what_git_would_and_is_sent_once(cli, agent, tmp_path):
    sent = ["src/model.py", "src/keep.log", "src/.gitignore", ".rackweaveignore", "words.txt"]
    left = [".env", "a.log", "data/x", "src/local.py", "env/pyvenv.cfg", "env/lib/x.py", "v/.git/x"]
    write(dict.fromkeys([*sent, *left, "src/__pycache__/m.pyc", "out/old.pt", "../.git/HEAD"], ""))
    write({"../.gitignore": ".env\n*.log\n*.txt", "src/.gitignore": "!keep.log\n/local.py"})
    write({".rackweaveignore": "data/\n!words.txt", tmp_path / "key": "private"})
    for link, target in {"key": tmp_path / "key", "src/up": "..", "alias.py": "train.py"}.items():
        Path(link).symlink_to(target)

    first = cli("run --output out --wait-timeout 0 train.py", expect=8)
    Path("train.py").touch()
    second = cli("run --output out --wait-timeout 0 train.py", expect=8)

    assert uploaded(agent.start()) == {*sent, "train.py", "alias.py"}
    assert "key is left out" in first.err
    assert ("uploading" in first.err, "uploading" in second.err) == (True, False)
    assert "job fetch" in second.err


def test_credentials_are_uploaded_only_on_request(cli, agent, monkeypatch):
    sent = [".env.example", ".gitignore", ".rackweaveignore", "ca.pem", "ada/notes.md"]
    private = [".env", "conf/.env.local", "id_ed25519", "tls.key", ".aws/config", "ada/.token"]
    write(dict.fromkeys([*sent, *private, ".git/config"], ""))
    write({".gitignore": "!*/", ".rackweaveignore": "!ca.pem"})
    monkeypatch.setenv("HOME", str(Path("ada").absolute()))
    for link, target in {"cloud": ".aws", "token": "ada/.token", "git": ".git/config"}.items():
        Path(link).symlink_to(target)
    Path("loop").symlink_to("loop")

    told = cli("run --no-wait train.py").err

    assert uploaded(agent.start()) == {*sent, "train.py"}
    assert "add `!tls.key` to .rackweaveignore" in told


def test_a_folder_that_is_too_large_is_refused_with_its_largest_files(cli):
    for name, mib in {"small.bin": 1, "imagenet.tar": 300}.items():
        with Path(name).open("wb") as file:
            file.truncate(mib * 2**20)

    told = cli("run train.py", expect=2).err

    assert "limit of 256 MiB. Largest: imagenet.tar (300 MiB), small.bin (1 MiB)" in told


@pytest.mark.parametrize(("script", "part"), [("train.py", "out/"), ("ml/go.py", "ml/out/")])
def test_earlier_outputs_that_are_too_large_are_named_with_the_line_that_leaves_them_out(
    cli, script, part
):
    write({script: "", f"{part}step-1/model": "", f"{part}step-2/model": ""})
    for path in Path(part).glob("*/model"):
        os.truncate(path, 150 * 2**20)

    told = cli(f"run --output out2 {script}", expect=2).err

    assert f"Largest: {part} (300 MiB)" in told
    write({".rackweaveignore": re.search("add the line `(.*?)`", told)[1]})
    cli(f"run --no-wait {script}")


def test_a_folder_with_too_many_files_is_refused_with_the_folder_that_has_most(cli, monkeypatch):
    monkeypatch.setattr(working_folder, "MOST_CODE_FILES", 4)
    write(dict.fromkeys(["data/a", "data/b", "data/c", "src/model.py"], ""))

    assert "over 4 files, many in data/" in cli("run train.py", expect=2).err


def test_a_file_describes_a_job_and_flags_win(cli, agent, monkeypatch):
    job = "script: go.py\narguments: [--lr, 3e-4, 5]\ngpus: 4\nenv: {A: 1, B: b}\nsecrets: [TOKEN]"
    write({"sub/job.yaml": job, "sub/go.py": "", "sub/requirements.txt": ""})
    assert "secret 1 of 1 names no variable" in cli("run -f sub/job.yaml", expect=2).err
    monkeypatch.setenv("TOKEN", "hush")

    cli("run -f sub/job.yaml --gpus 2 --env B=c --no-wait")

    given = agent.start().assignment["user_job"]
    assert (given["arguments"], given["requirements"]) == (
        ["--lr", "3e-4", "5"],
        "requirements.txt",
    )
    assert agent.assignment["gpus"] == 2
    assert uploaded(agent) == {"job.yaml", "go.py", "requirements.txt"}
    variables = agent.ask("GET", "variables").json()
    assert variables == {"env": {"A": "1", "B": "c"}, "secrets": {"TOKEN": "hush"}}


def test_a_pyproject_that_was_saved_on_windows_is_installed(cli, agent):
    Path("pyproject.toml").write_bytes(b"\xef\xbb\xbf[project]\r\nname = 'mine'\r\n")

    cli("run --no-wait train.py")

    assert agent.start().assignment["user_job"]["requirements"] == "pyproject.toml"


def test_a_secret_s_value_that_is_given_as_its_name_is_not_repeated(cli, local_pod):
    for value in ("hf_hush", "sk-hush", "hush==", "a/hush=b"):
        write({"job.yaml": f"script: train.py\nsecrets: ['{value}']"})
        for flags in (f"--secret {value} train.py", "-f job.yaml"):
            told = cli(f"run --no-wait {flags}", expect=2)
            assert "secret" in told.err
            assert "hush" not in told.out + told.err

    reply = try_job(local_pod, secrets={"A": "a", "sk-hush": "TOKEN"})
    assert "secrets: name 2 must be" in reply.text
    assert "hush" not in reply.text
    assert local_pod.items("jobs") == []


def test_mistakes_are_named(cli, local_pod):
    local_pod.compose(host="host-1")
    write({"../other.py": "", "job.yaml": "script: train.py\ngpu: 2", "go.sh": "ls\r\n"})

    for flags, words in {
        "": "name a script",
        "python train.py": "leave out the interpreter",
        "job.yaml": "give it with -f",
        "go.sh": "Windows line endings",
        "../other.py": "not in the folder",
        "--on big --gpus 2 train.py": "--on uses the composition as it is",
        "--output train.py train.py": "not a folder",
        "--output train.py/out train.py": "not a folder",
        "-f job.yaml": "job.yaml:2",
    }.items():
        assert words in " ".join(cli(f"run {flags}", expect=2).err.replace("│", "").split())
    assert local_pod.items("jobs") == []


def test_fetch_loses_no_file_of_the_user_s_and_writes_nothing_outside(
    cli, agent, local_pod, tmp_path
):
    job = cli("run --no-wait --json train.py").json
    agent.start().save({"train.py": b"theirs", "sub/a": b"a"}).succeed()
    ended(local_pod, job)

    assert "kept as train.py.~1~" in cli("job fetch train --output .").err
    assert "kept as" not in cli("job fetch train --output .").err
    assert [path.read_text() for path in sorted(Path().glob("train.*"))] == [
        "theirs",
        "print('hello')",
    ]
    (elsewhere := tmp_path / "elsewhere").mkdir()
    Path("out").mkdir()
    Path("out/sub").symlink_to(elsewhere)
    assert "outside" in cli("job fetch train --output out", expect=1).err
    assert list(elsewhere.iterdir()) == []

    cli("job fetch train --wait")
    assert Path(f"rackweave-outputs/train-{job['id'][-8:]}/sub/a").read_text() == "a"
    cli("job delete-outputs train")
    assert "were deleted" in cli("job fetch train", expect=5).err


def test_fetch_writes_nothing_that_git_would_obey(cli, agent, local_pod):
    write({".git/config": "mine"})
    Path("link").symlink_to(".git")
    refused = [".git/config", ".git/hooks/pre-commit", "link/config", "a/.git", "b/.GIT/config"]
    refused += ["c/.g\u200cit/config", "d/.git./config"]
    job = cli("run --no-wait --json train.py").json
    agent.start().save(dict.fromkeys([*refused, ".gitignore", "model.git"], b"theirs")).succeed()
    ended(local_pod, job)

    told = cli("job fetch train --output . --overwrite").err

    assert "7 file(s) are not fetched" in told
    files = {str(path): path.read_text() for path in Path().rglob("*") if path.is_file()}
    assert {path for path in files if files[path] == "theirs"} == {".gitignore", "model.git"}
    assert files[".git/config"] == "mine"


def test_cancel_leaves_a_composition_that_was_there(cli, local_pod):
    local_pod.compose(host="host-1")
    cli("run --on big --no-wait train.py")

    assert cli("job cancel train").out == "train is cancelled\n"
    assert local_pod.get("compositions/big")["state"] == "ready"
