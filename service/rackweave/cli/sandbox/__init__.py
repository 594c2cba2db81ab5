"""A throw-away service and agent, which share nothing with a real installation."""

import os
import secrets
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import psutil

from rackweave.cli.commands.hosts.agent_policy import for_project
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.common.environment import PREFIX, URL_FILE
from rackweave.common.supervisor import SupervisedProcess
from rackweave.remote import Json, Remote, RemoteError

FABRIC = "pod"
TOPOLOGY = "orange-pod"
HOST = "host-1"
"""The first host of that topology, which always has an agent."""

_START_SECONDS = 60
_DATA = "data"


@dataclass(frozen=True)
class Sandbox:
    remote: Remote
    token: str
    processes: dict[str, SupervisedProcess]
    folder: Path
    hosts: list[str]
    """The hosts that have an agent."""
    agent_starters: dict[str, Callable[[], SupervisedProcess]] = field(default_factory=dict)

    @property
    def data_root(self) -> Path:
        return self.folder / _DATA

    def share(self, folder: Path) -> str | None:
        """Copy the folder into a sealed volume, and return its name; None if that is impossible."""
        if all(host["role"] != "storage" for host in self.remote.items("hosts")):
            return None
        call, name = partial(self.remote.call, wait=_START_SECONDS), folder.name
        try:
            call("POST", "volumes", body={"name": name, "size_gib": 1})
            node = {
                "name": "loader",
                "host": self.hosts[0],
                "devices": [{"kind": "gpu", "count": 1}],
            }
            call("POST", "compositions", body=node)
        except RemoteError:
            return None  # The user's own topology may lack the drives, or the GPU.
        fill = {"composition": "loader", "access": "read_write", "fill_from": str(folder)}
        call("POST", "volumes", name, "attachments", body=fill)
        call("PATCH", "volumes", name, body={"sealed": True})
        call("DELETE", "compositions", "loader")
        return name

    def describe_agent(self, host: str) -> str:
        """The host's name and its agent's process id, for a user who wants to kill the agent."""
        supervisor = self.processes[f"agent-{self.hosts.index(host) + 1}"].process
        while supervisor.poll() is None:
            for agent in psutil.Process(supervisor.pid).children():
                return f"{host} (process {agent.pid})"
            time.sleep(0.05)
        return host

    def restart_agents(self) -> list[str]:
        """Start again the agents that have ended, as systemd would. Returns their hosts."""
        restarted = []
        for host, (name, start) in zip(self.hosts, self.agent_starters.items(), strict=True):
            if self.processes[name].process.poll() is not None:
                self.processes[name].stop()
                self.processes[name] = start()
                restarted.append(host)
        return restarted

    def check_running(self, *names: str) -> None:
        """Raise if one of these processes has ended. With no names, check them all."""
        for name in names or self.processes:
            _check_running(name, self.processes[name], self.folder)


@contextmanager
def running(
    port: int = 0, data_roots: Sequence[Path] = (), topology: str | Json = TOPOLOGY, agents: int = 1
) -> Iterator[Sandbox]:
    """Run a server with the topology on the mock driver, and agents on its first hosts."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rackweave-")))
        # Drop the user's settings, which may point at a real database or a real server.
        base = {
            name: value for name, value in os.environ.items() if not name.upper().startswith(PREFIX)
        }

        def start(process: str, arguments: list[str], **settings: str) -> SupervisedProcess:
            settings["log_format"] = "text"  # If the process fails, the user is shown its log.
            env = {PREFIX + name.upper(): value for name, value in settings.items()}
            log = stack.enter_context((folder / f"{process}.log").open("wb"))
            command = [sys.executable, "-m", "rackweave", *arguments]
            child = SupervisedProcess(
                command, {**base, **env, f"{PREFIX}DATA_DIR": str(folder)}, folder, log
            )
            stack.callback(child.stop)
            return child

        token = f"rw_{secrets.token_urlsafe(32)}"
        server = start("serve", ["serve", "--port", str(port)], admin_token=token)
        remote = Remote(_await_url(server, folder), token)
        config = {"topology": topology, "reprogram_seconds": 1}
        remote.call("POST", "fabrics", body={"name": FABRIC, "driver": "mock", "config": config})
        hosts = [h["name"] for h in remote.items("hosts") if h["role"] != "storage"][:agents]
        sandbox = Sandbox(remote, token, {"serve": server}, folder, hosts)
        sandbox.data_root.mkdir()
        sandbox.data_root.chmod(0o755)
        # The sample data is for every project. The user's own folders are as on a real agent.
        roots = [f"--shared-data-root={sandbox.data_root}"]
        for project, root in (for_project(str(given)) for given in data_roots):
            roots.append(f"--data-root={project}={Path(root).expanduser().absolute()}")
        own = {"url": remote.url, "scratch_dirs": str(folder), "cache_dir": str(folder)}
        # The jobs are the user's own, so they must run even where they cannot be confined.
        own |= {"allow_jobs": "true", "trust_jobs": "true"}
        for number, host in enumerate(hosts, start=1):
            name = f"agent-{number}"
            issued = remote.call(
                "POST", "tokens", body={"name": name, "role": "agent", "host": host}
            )
            starter = partial(start, name, ["agent", *roots], token=issued["secret"], **own)
            sandbox.agent_starters[name], sandbox.processes[name] = starter, starter()
        while not all(_takes_jobs(remote, host) for host in hosts):
            sandbox.check_running()
            time.sleep(0.05)
        yield sandbox


def _takes_jobs(remote: Remote, host: str) -> bool:
    agent = remote.call("GET", "hosts", host)["agent"]
    return bool(agent and agent["allows_jobs"])


def _await_url(server: SupervisedProcess, folder: Path) -> str:
    url_file = folder / URL_FILE
    deadline = time.monotonic() + _START_SECONDS
    while not url_file.exists():
        _check_running("serve", server, folder)
        if time.monotonic() > deadline:
            raise Unsuccessful(f"the sandbox's server did not start in {_START_SECONDS} s")
        time.sleep(0.05)
    return url_file.read_text().strip()


def _check_running(name: str, child: SupervisedProcess, folder: Path) -> None:
    if child.process.poll() is not None:
        log_end = (
            (folder / f"{name}.log")
            .read_text(errors="replace")
            .strip()[-2000:]
            .removeprefix("error: ")
        )
        raise Unsuccessful(f"the sandbox's `rackweave {name.partition('-')[0]}` ended: {log_end}")
