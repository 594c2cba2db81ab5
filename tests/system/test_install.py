"""Rackweave as a user installs it, away from the checkout."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.api import lines
from tests.support.processes import ROOT

pytestmark = [pytest.mark.system, pytest.mark.timeout(1200)]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT, cwd=folder)
    return next((folder / "dist").glob("*.whl")).as_uri()


def git_url(folder):
    """A repository of the files as they are now, committed or not."""
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in (name for name in listed.splitlines() if (ROOT / name).exists()):
        (folder / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / "repo" / name)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for arguments in (("init",), ("add", "."), (*author, "commit", "--no-gpg-sign", "-m", "test")):
        run("git", *arguments, cwd=folder / "repo")
    return f"git+file://localhost{folder / 'repo'}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_composes_without_pytorch_and_runs_the_demo_with_it(
    source, tmp_path, processes, monkeypatch
):
    url, python = source(tmp_path), tmp_path / "venv/bin/python"
    monkeypatch.chdir(tmp_path)
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    install = (python, "-m", "pip", "install", "-c", ROOT / "constraints.txt")

    run(*install, f"rackweave @ {url}", cwd=tmp_path)

    run(python, "-c", "import rackweave_client", cwd=tmp_path)
    _, api = processes.server(python=python)
    api.add_fabric()
    assert api.compose(devices=lines(gpu=16, nvme=2))["state"] == "ready"
    processes.agent(api, python=python)
    reason = api.outcome(api.benchmark())["reason"]
    assert "lacks PyTorch" in reason
    assert "`train` extra" in reason

    run(*install, f"rackweave[train] @ {url}", cwd=tmp_path)

    shown = json.loads(run(tmp_path / "venv/bin/rackweave", "demo", "--json", cwd=tmp_path))
    assert shown["benchmark"]["state"] == "succeeded"
    processes.end_all()
    shutil.rmtree(tmp_path / "venv")  # Gigabytes, and pytest keeps its last few folders.
