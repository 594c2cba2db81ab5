"""Runs in a guest: carries out each task that is written to one pipe, and answers on another."""

from pathlib import Path

from rackweave.agent.host.detaching.bus import Bus
from rackweave.agent.host.discovery.cards import Scanner
from rackweave.agent.host.manager import HostManager
from rackweave.domain.hosts.host_checks import HostTask

if __name__ == "__main__":
    manager = HostManager(Scanner(Path("/")), Bus(Path("/")))
    while True:
        if (asked := Path("/run/tasks").read_text()) == "report\n":
            answer = manager.report("guest")
        else:
            answer = manager.carry_out(HostTask.model_validate_json(asked))
        Path("/run/answers").write_text(answer.model_dump_json() + "\n")
