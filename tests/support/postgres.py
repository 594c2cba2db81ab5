"""A throw-away PostgreSQL server on loopback."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from tests.support.api import eventually
from tests.support.processes import free_port


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if initdb is None:
        pytest.skip("PostgreSQL's server programs are not installed")
    return Path(initdb).resolve().parent


class Postgres:
    def __init__(self, port):
        self.port = port

    def url(self, database):
        return f"postgresql://rackweave@127.0.0.1:{self.port}/{database}"

    def new_database(self, like=None):
        name = f"test_{uuid.uuid4().hex}"
        template = like.rpartition("/")[2] if like else "template1"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def answers(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def running():
    programs = _programs()
    with tempfile.TemporaryDirectory(prefix="rackweave-postgres-") as folder:
        options = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        initdb = ["--username=rackweave", "--auth=trust", "--encoding=UTF8", "--no-locale"]
        subprocess.run([programs / "initdb", *initdb, "--no-sync", "data"], check=True, **options)
        server = Postgres(free_port())
        # A zone other than UTC, so that code which relies on UTC shows itself.
        settings = ["--fsync=off", "--timezone=Asia/Kolkata", "--unix_socket_directories="]
        command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(server.port)]
        process = subprocess.Popen([*command, *settings], stderr=subprocess.DEVNULL, **options)
        try:
            eventually(server.answers)
            yield server
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()
