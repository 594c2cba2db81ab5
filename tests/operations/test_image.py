"""The container image, built on a Debian from debootstrap and run by buildah, with no registry."""

import os
import shutil
import signal
from contextlib import ExitStack

import psutil
import pytest

from tests.support.api import Api, eventually, lines
from tests.support.processes import ADMIN_TOKEN, ROOT, await_ready, free_port
from tests.support.wheels import run

pytestmark = [pytest.mark.thorough, pytest.mark.timeout(3600)]

CERTIFICATES = "etc/ssl/certs/ca-certificates.crt"


@pytest.fixture
def buildah(tmp_path, monkeypatch):
    """The start of a buildah command, with the image `rackweave` built."""
    if os.geteuid() != 0 or not all(map(shutil.which, ("buildah", "debootstrap"))):
        pytest.skip("needs root, buildah and debootstrap")
    monkeypatch.setenv("BUILDAH_ISOLATION", "chroot")  # It also works inside another container.
    packages = "--include=python3-venv,ca-certificates"
    run("debootstrap", "--variant=minbase", packages, "bookworm", base := tmp_path / "base")
    shutil.copy(f"/{CERTIFICATES}", base / CERTIFICATES)  # The package index may be a site's own.
    buildah = ("buildah", "--root", tmp_path / "images", "--runroot", tmp_path / "run")
    try:
        run(*buildah, "from", "--name", "empty", "scratch")
        run(*buildah, "add", "empty", base, "/")
        run(*buildah, "commit", "empty", "base")
        run(*buildah, "build", "--pull-never", "--build-arg=BASE=base", "--tag=rackweave", ROOT)
        yield buildah
    finally:
        run(*buildah, "rm", "--all")
        run(*buildah, "rmi", "--all")
        shutil.rmtree(base)


def test_it_serves_without_root_and_runs_the_compose_files_agent(buildah, processes, tmp_path):
    api = Api(f"http://127.0.0.1:{(port := free_port())}", ADMIN_TOKEN)
    director = free_port()
    (shared := tmp_path / "demo-agent").mkdir()
    os.chown(shared, 10_001, 10_001)

    def container(*command, volume=None, **variables):
        name = run(*buildah, "from", "--pull-never", "rackweave").strip()
        flags = [f"--env={key}={value}" for key, value in variables.items()]
        flags += [f"--volume={shared}:/var/lib/rackweave:{volume}"] if volume else []
        return [*buildah, "run", "--cap-drop=ALL", *flags, name, "--", *map(str, command)]

    def start(*command, **options):
        process = processes.start(container(*command, **options), os.environ)
        started.callback(stop, process)
        return process

    assert run(*container("id", "-u")) == "10001\n"
    with ExitStack() as started:
        start("rackweave", "simulate", "--port", director, "--topology", "orange-pod")
        server = start("rackweave", "serve", "--port", port, RACKWEAVE_ADMIN_TOKEN=ADMIN_TOKEN)
        await_ready(server, api, 300)
        assert "rackweave join" in api.http.get("/manual/guides/installing.html").text

        url = {"RACKWEAVE_URL": api.url}
        admin = {"RACKWEAVE_TOKEN": ADMIN_TOKEN, "DIRECTOR_URL": f"http://127.0.0.1:{director}"}
        run(*container("demo-agent", "set-up", volume="rw", **url, **admin))
        agent = start("demo-agent", "run", volume="ro", **url)
        eventually(lambda: api.get("hosts/host-1")["agent"], 300, 0.5)
        assert api.compose(devices=lines(gpu=2), host="host-1")["state"] == "ready"
        assert "lacks PyTorch" in api.outcome(api.benchmark())["reason"]
        assert api.release()["state"] == "released"
        assert "Read-only file system" not in agent.log.read_text()


def stop(process):
    """buildah does not pass a signal on to what it runs."""
    if process.poll() is None:
        psutil.Process(process.pid).children(recursive=True)[-1].send_signal(signal.SIGTERM)
        process.wait(60)
