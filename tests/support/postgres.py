"""A throw-away PostgreSQL server on loopback."""

import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg
import pytest

from benchmarks.control_plane.postgres_data import DataFolder, programs
from tests.support.api import eventually
from tests.support.processes import free_port, living

GUARDED = "guarded"
"""The one user who is asked for a password. None is right."""


class Postgres:
    def __init__(self, folder, standby_of=None):
        self.port = free_port()
        self.log = Path(folder, "postgres.log")
        self._process = None
        if programs() is None:
            pytest.skip("PostgreSQL's server programs are not installed")
        Path(folder).chmod(0o711)  # The server may run as another user.
        self._data = DataFolder(Path(folder, "data"), "rackweave")
        if standby_of:
            copy = [programs() / "pg_basebackup", "--dbname", standby_of.url("postgres")]
            copy += ["--pgdata=.", "--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
            self._data.path.chmod(0o700)
            subprocess.run(copy, check=True, **self._data.options)
            return
        self._data.create("--no-sync")
        rules = self._data.path / "pg_hba.conf"
        rules.write_text(f"host all {GUARDED} all scram-sha-256\n{rules.read_text()}")

    def start(self):
        # A zone other than UTC, so that code which relies on UTC shows itself.
        command = [*self._data.command(self.port), "--fsync=off", "--timezone=Asia/Kolkata"]
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._data.options)
        eventually(self.answers)

    def stop(self):
        if self._process:
            self._process.send_signal(signal.SIGINT)
            self._process.wait()

    def promote(self):
        self._execute("SELECT pg_promote()")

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

    @contextmanager
    def frozen(self):
        """Its processes stop, while the kernel keeps their connections open."""
        server = psutil.Process(self._process.pid)
        server.suspend()
        family = server.children()
        try:
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield
        finally:
            for process in (server, *family):
                with suppress(psutil.NoSuchProcess):
                    process.resume()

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
def running(under=None, standby_of=None):
    with tempfile.TemporaryDirectory(prefix="rackweave-postgres-", dir=under) as folder:
        server = Postgres(folder, standby_of)
        try:
            server.start()
            yield server
        finally:
            server.stop()
