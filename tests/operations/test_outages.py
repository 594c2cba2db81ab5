"""The database is away or full, a director hangs, or replies get lost."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from rackweave.cli.main import run
from tests.conftest import migrated
from tests.support import cli as command
from tests.support import postgres, proxy
from tests.support.api import Api, eventually, refused
from tests.support.processes import ADMIN_TOKEN, await_ready, free_port


def require_unavailable(reply):
    refused(reply, 503, "unavailable")
    assert int(reply.headers["Retry-After"]) > 0
    assert reply.headers["X-Request-ID"]


def require_a_short_log(server, cause):
    log = server.log.read_text()
    assert cause in log
    besides_requests = [line for line in log.splitlines() if '"rackweave.access"' not in line]
    assert ("Traceback" in log, len(besides_requests) < 20) == (False, True), log


@pytest.mark.system
def test_with_the_database_down_at_start_or_later_callers_get_503_until_it_is_back(processes):
    with postgres.running() as database:
        url, port = database.new_database(), free_port()
        database.stop()
        server = processes.rackweave(
            "serve", "--port", port, database_url=url, admin_token=ADMIN_TOKEN, lease_seconds=1
        )
        api = Api(f"http://127.0.0.1:{port}", ADMIN_TOKEN)

        def is_alive():
            with suppress(httpx.TransportError):
                return api.http.get("/healthz").is_success

        def ride_out():
            eventually(is_alive)
            for _ in range(30):
                require_unavailable(api.try_compose("refused"))
                require_unavailable(api.http.get("/readyz"))
            database.start()
            await_ready(server, api)

        ride_out()
        api.add_fabric(reprogram_seconds=1)
        under_way = api.start_composing()
        database.crash()
        ride_out()

        assert api.settled(under_way)["state"] == "ready"
        assert [found["name"] for found in api.items("compositions")] == ["big"]
        require_a_short_log(server, "Connection refused")
        eventually(lambda: server.log.read_text().count("the database answers again") == 1)


@pytest.fixture
def small_disk():
    if os.geteuid() != 0:
        pytest.skip("mounting a file system needs root")
    with tempfile.TemporaryDirectory(prefix="rackweave-disk-") as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk):
    with (disk / "filler").open("wb", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(2**20))
    try:
        yield
    finally:
        (disk / "filler").unlink()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_on_it(request, small_disk):
    if request.param == "sqlite":
        yield f"sqlite:///{small_disk / 'rackweave.db'}"
    else:
        with postgres.running(under=small_disk) as database:
            yield database.new_database()


@pytest.mark.system
def test_with_the_disk_full_changes_get_503_until_there_is_room(
    processes, small_disk, database_on_it
):
    server, api = processes.server(database_url=database_on_it, lease_seconds=1)
    api.add_fabric(reprogram_seconds=1)
    under_way = api.start_composing()
    acknowledged, numbers = {"default"}, itertools.count()

    def change_that_is_refused():
        reply = api.attempt("POST", "projects", {"name": f"p{next(numbers)}"})
        if reply.is_success:  # Files have some room left in them.
            acknowledged.add(reply.json()["name"])
        return reply.is_error and reply

    with filled(small_disk):
        for _ in range(30):
            require_unavailable(reply := eventually(change_that_is_refused, every=0))
            assert "disk is full" in reply.json()["detail"]
        assert api.get("compositions/big")["id"] == under_way["id"]

    assert {project["name"] for project in api.items("projects")} == acknowledged
    assert api.settled(under_way)["state"] == "ready"
    assert api.post("projects", {"name": "afterwards"})
    require_a_short_log(server, "full" if "sqlite:" in database_on_it else "No space left")


@pytest.mark.system
def test_a_backup_of_sqlite_on_a_full_disk_says_that_it_is_full(
    small_disk, tmp_path, monkeypatch, capsys
):
    """With no server running, SQLite must make its index of the log before it can even read."""
    file = shutil.copy(migrated(None), small_disk)
    monkeypatch.setenv("RACKWEAVE_DATABASE_URL", f"sqlite:///{file}")

    with filled(small_disk):
        assert run(["backup", str(tmp_path / "site.gz")]) != 0

    assert "disk is full" in capsys.readouterr().err


def test_a_director_that_hangs_in_a_call_delays_no_other_fabric(simulate, serve):
    api, director = serve(lease_seconds=1), simulate()
    director.register(api, timeout_seconds=3600).raise_for_status()
    api.add_fabric("other")

    with director.server.fabric.lock:
        stuck = api.start_composing("stuck", fabric="pod")
        assert api.compose(fabric="other")["state"] == "ready"
        assert api.release()["state"] == "released"
        assert api.get("compositions/stuck")["state"] == "composing"

    assert api.settled(stuck)["state"] == "ready"


class TestTheCli:
    @pytest.fixture
    def lossy(self, local_pod):
        with proxy.running(free_port(), local_pod.http.base_url.port) as lossy:
            yield lossy

    @pytest.fixture
    def cli(self, lossy, monkeypatch, capsys):
        return command.connected(Api(lossy.url, ADMIN_TOKEN), monkeypatch, capsys)

    def test_repeats_a_request_whose_reply_was_lost_and_it_is_done_once(
        self, cli, lossy, local_pod
    ):
        for method in ("POST", "GET", "PATCH", "DELETE"):
            lossy.lose_reply_to(method)

        assert cli("compose big --gpus 2 --json").json["state"] == "ready"
        cli("resize big --gpus 3")
        assert cli("release big --json").json["state"] == "released"

        assert (lossy.lost, local_pod.actions().count("composition.requested")) == (4, 1)

    def test_says_what_a_lost_reply_has_cost(self, cli, lossy):
        lossy.lose_reply_to("POST")
        lossy.lose_reply_to("DELETE")

        assert "secret was lost; revoke it" in cli("token create ci --role viewer", 1).err
        assert "may have removed it" in cli("fabric remove pod", 5).err

    def test_waits_while_the_proxy_has_no_server(self, cli, lossy, monkeypatch):
        away, connect = iter([True, True]), lossy.connect
        monkeypatch.setattr(lossy, "connect", lambda: None if next(away, False) else connect())

        assert "pod" in cli("fabric list").out
