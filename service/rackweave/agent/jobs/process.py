"""A job's process tree, and the log of what it prints."""

import subprocess
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from rackweave.agent.jobs.accounts import Account
from rackweave.agent.jobs.job import Command
from rackweave.common.supervisor import SupervisedProcess
from rackweave.domain.hosts.agents import LONGEST_LOG_LINE, MOST_LOG_LINES


class _PlainLog:
    def __init__(self) -> None:
        self.lines: list[str] = []

    def read(self, output: IO[bytes]) -> None:
        for number, line in enumerate(iter(lambda: output.readline(LONGEST_LOG_LINE), b""), 1):
            if number < MOST_LOG_LINES:
                self.lines.append(line.decode(errors="replace").replace("\0", "").rstrip())
            elif number == MOST_LOG_LINES:
                self.lines.append(f"[the log is cut off at {MOST_LOG_LINES:,} lines]")


class JobProcess(SupervisedProcess):
    """Runs a command in `folder` as `account`, and collects its output in `lines`."""

    def __init__(
        self, command: Command, folder: Path, env: Mapping[str, str], account: Account | None
    ) -> None:
        arguments = command.arguments
        if account and command.paths is not None:
            arguments = account.command(arguments, command.paths, home=folder)
        super().__init__(arguments, env, Path("/") if account else folder, subprocess.PIPE)
        self._log = command.log or _PlainLog()
        self.lines = self._log.lines
        self._reader = threading.Thread(target=self._read, args=[self.process.stdout], daemon=True)
        self._reader.start()

    def _read(self, output: IO[bytes]) -> None:
        with output:
            self._log.read(output)

    def ended_within(self, seconds: float) -> bool:
        if ended := super().ended_within(seconds):
            self._reader.join(5)
        return ended

    @property
    def exit_status(self) -> int:
        return self.process.returncode
