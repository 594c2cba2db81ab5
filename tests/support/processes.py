"""Real `rackweave` processes."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import psutil

from tests.support.api import SETTLE, Api, eventually

ROOT = Path(__file__).parents[2]
STARTUP = ROOT / "tests/startup"
ADMIN_TOKEN = "the-admin-token-of-the-tests"


def free_port():
    """A port that a server can bind.

    It is left in TIME_WAIT, so for a minute the kernel gives it to no other caller.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()
    return address[1]


def environment(**settings):
    return os.environ | {f"RACKWEAVE_{k.upper()}": str(v) for k, v in settings.items()}


def living(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if is_alive(process)]


class Processes:
    """Starts processes for one test, and ends them after it."""

    def __init__(self, folder):
        self._folder = folder
        self._started = []

    def start(self, command, env, **options):
        log = self._folder / f"process-{len(self._started)}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(command, env=env, stdout=output, stderr=output, **options)
        process.log = log
        self._started.append(process)
        return process

    def rackweave(self, *arguments, python=sys.executable, **settings):
        return self.start(
            [python, "-m", "rackweave", *map(str, arguments)], environment(**settings)
        )

    def server(self, port=None, python=sys.executable, **settings):
        """A server that is ready, and an admin's way in."""
        port = port or free_port()
        settings = {"admin_token": ADMIN_TOKEN, "retry_seconds": 0.05, **settings}
        process = self.rackweave("serve", "--port", port, python=python, **settings)
        api = Api(f"http://127.0.0.1:{port}", ADMIN_TOKEN)
        await_ready(process, api)
        return process, api

    def agent(self, api, *arguments, host="host-1", python=sys.executable):
        """An agent that has called in."""
        token = api.as_new(f"agent-{len(self._started)}", "agent", host=host).token
        before = api.get(f"hosts/{host}")["agent"]
        # Few test machines run systemd. tests/jobs/test_real_confinement.py boots one that does.
        settings = {"url": api.url, "token": token, "trust_jobs": True}
        process = self.rackweave("agent", *arguments, python=python, **settings)
        eventually(lambda: _still_runs(process) and api.get(f"hosts/{host}")["agent"] != before)
        if "--allow-jobs" in arguments:  # It says so only when it first asks for work.
            eventually(lambda: api.get(f"hosts/{host}")["agent"]["allows_jobs"])
        return process

    def end_all(self, show_logs=True):
        for process in reversed(self._started):
            process.terminate()
            process.send_signal(signal.SIGCONT)  # A test may have left it paused.
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()
            if show_logs:  # pytest shows them if the test failed.
                print(process.args, process.log.read_text(), sep="\n")


def _still_runs(process):
    assert process.poll() is None, process.log.read_text()
    return True


def await_ready(process, api, seconds=SETTLE):
    def is_ready():
        try:
            return _still_runs(process) and api.http.get("/readyz").is_success
        except httpx.TransportError:
            return False

    eventually(is_ready, seconds)
