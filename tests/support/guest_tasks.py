"""Runs in a guest: carries out each task that is written to one pipe, and answers on another."""

from pathlib import Path

from rackweave.agent.host.detaching.bus import Bus
from rackweave.agent.host.discovery.cards import Scanner
from rackweave.agent.host.manager import HostManager
from rackweave.domain.hosts.host_checks import HostTask

if __name__ == "__main__":
    manager = HostManager(Scanner(Path("/")), Bus(Path("/")))
    while True:
        task = HostTask.model_validate_json(Path("/run/tasks").read_text())
        Path("/run/answers").write_text(manager.carry_out(task).model_dump_json() + "\n")
