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


def test_it_composes_without_pytorch_and_runs_the_demo_with_it(tmp_path, processes, monkeypatch):
    urls, python = (wheel(tmp_path), git_url(tmp_path)), tmp_path / "venv/bin/python"
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)

    def install(requirement):
        """Both sources share the dependencies, which are most of the work."""
        pip = (python, "-m", "pip")
        run(*pip, "uninstall", "--yes", "rackweave", cwd=tmp_path)
        pinned = ("--constraint", ROOT / "constraints.txt")
        run(*pip, "install", "--no-compile", *pinned, requirement, cwd=tmp_path)

    for number, url in enumerate(urls):
        install(f"rackweave @ {url}")

        run(python, "-c", "import rackweave_client", cwd=tmp_path)
        _, api = processes.server(python=python, data_dir=tmp_path / f"site-{number}")
        api.add_fabric()
        assert api.compose(devices=lines(gpu=16, nvme=2))["state"] == "ready"
        processes.agent(api, python=python)
        reason = api.outcome(api.benchmark())["reason"]
        assert "lacks PyTorch" in reason
        assert "`train` extra" in reason
        processes.end_all()

    for url in urls:
        install(f"rackweave[train] @ {url}")

        shown = json.loads(run(tmp_path / "venv/bin/rackweave", "demo", "--json", cwd=tmp_path))
        assert shown["benchmark"]["state"] == "succeeded"
    shutil.rmtree(tmp_path / "venv")  # Gigabytes, and pytest keeps its last few folders.
