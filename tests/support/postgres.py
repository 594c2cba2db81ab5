"""A throw-away PostgreSQL server on loopback."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg
import pytest

from tests.support.api import eventually
from tests.support.processes import free_port, living


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if initdb is None:
        pytest.skip("PostgreSQL's server programs are not installed")
    return Path(initdb).resolve().parent


class Postgres:
    def __init__(self, folder):
        self.port = free_port()
        self.log = Path(folder, "postgres.log")
        self._programs = _programs()
        self._process = None
        self._options = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self._options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        initdb = ["--username=rackweave", "--auth=trust", "--encoding=UTF8", "--no-locale"]
        command = [self._programs / "initdb", *initdb, "--no-sync", "data"]
        subprocess.run(command, check=True, **self._options)

    def start(self):
        # A zone other than UTC, so that code which relies on UTC shows itself.
        settings = ["--fsync=off", "--timezone=Asia/Kolkata", "--unix_socket_directories="]
        command = [self._programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port]
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                [*map(str, command), *settings], stderr=log, **self._options
            )
        eventually(self.answers)

    def stop(self):
        if self._process:
            self._process.send_signal(signal.SIGINT)
            self._process.wait()

    def crash(self):
        """With no checkpoint and no goodbye. The next start recovers from the write-ahead log."""
        server = psutil.Process(self._process.pid)
        server.suspend()  # Or it could start a process that we do not know of.
        family = server.children()
        for process in (server, *family):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()
        eventually(lambda: not living(family))

    def url(self, database):
        return f"postgresql://rackweave@127.0.0.1:{self.port}/{database}"

    def new_database(self, like=None):
        name = f"test_{uuid.uuid4().hex}"
        template = like.rpartition("/")[2] if like else "template1"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def drop(self, url):
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def answers(self):
        assert self._process.poll() is None, self.log.read_text()
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def running(under=None):
    with tempfile.TemporaryDirectory(prefix="rackweave-postgres-", dir=under) as folder:
        server = Postgres(folder)
        try:
            server.start()
            yield server
        finally:
            server.stop()
