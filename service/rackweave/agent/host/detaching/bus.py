"""Removing cards from the PCI bus and rescanning it, without ever hanging the agent."""

import subprocess
from pathlib import Path

import psutil

from rackweave.agent.host.discovery.pci import Function
from rackweave.agent.host.programs import HostError

_NAME = "rackweave-pci-write"


class WriteHangs(HostError):
    def __init__(self, path: Path | str) -> None:
        super().__init__(f"cannot be moved: a write to {path} hangs, and the host needs a reboot")


class Bus:
    """Writes to sysfs to remove a PCI function or rescan the bus.

    A write that meets a busy device blocks for ever, holding a lock that all other writes need. So
    a child process makes each write, with a deadline, and none starts while another is stuck. A
    stuck child is found by its name, which also works after the agent restarts.
    """

    def __init__(self, root: Path, seconds: float = 30) -> None:
        self._root = root
        self._seconds = seconds
        self._children: list[subprocess.Popen[bytes]] = []

    def remove(self, function: Function) -> None:
        if function.path.exists():
            self._write(function.path / "remove")
        if function.path.exists():
            raise HostError(f"is still at {function.address} after its removal")

    def rescan(self) -> None:
        self._write(self._root / "sys/bus/pci/rescan")

    def stuck_write(self) -> str | None:
        self._children = [child for child in self._children if child.poll() is None]
        for process in psutil.process_iter(["cmdline"]):
            command = process.info["cmdline"] or []
            if command[3:4] == [_NAME] and Path(command[-1]).is_relative_to(self._root):
                return str(command[-1])
        return None

    def _write(self, path: Path) -> None:
        if stuck := self.stuck_write():
            raise WriteHangs(stuck)
        child = subprocess.Popen(
            ["sh", "-c", 'echo 1 > "$1"', _NAME, path],
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._children.append(child)
        try:
            _, stderr = child.communicate(timeout=self._seconds)
        except subprocess.TimeoutExpired:
            raise WriteHangs(path) from None
        if child.returncode:
            raise HostError(f"cannot be moved: {stderr.decode(errors='replace').strip()}")
