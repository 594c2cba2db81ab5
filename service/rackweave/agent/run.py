"""One workload's processes, and what they print and write."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, Any

from rackweave.agent.jobs import Policy
from rackweave.agent.scratch import make_for
from rackweave.domain.agents import LONGEST_LOG_LINE, MOST_LOG_LINES, Endpoint
from rackweave.domain.benchmarks import Cause
from rackweave.keeper import Kept
from rackweave.settings import PREFIX


class Run:
    """The workload reads `order.json` in `folder`, and leaves its news there as files."""

    def __init__(
        self, order: dict[str, Any], folder: Path, policy: Policy, gpu_uuids: list[str] | None
    ) -> None:
        self._folder, user = folder, policy.user
        self._has_figures = order["node"] == 0
        self._met = False
        self.lines: list[str] = []
        (folder / "order.json").write_text(json.dumps(order))
        # The workload has no use for the agent's token.
        env = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
        env["PYTHONIOENCODING"] = "utf-8:backslashreplace"  # A file's name may be in any encoding.
        if gpu_uuids is not None:
            env["CUDA_VISIBLE_DEVICES"] = ",".join(gpu_uuids)
        if user is not None:
            shutil.chown(folder, user)
            env |= {"HOME": str(folder), "USER": user, "LOGNAME": user}
        # Without it, a run only compiles anew. By user, since what is in it is run as code.
        with contextlib.suppress(OSError):
            policy.cache_dir.mkdir(mode=0o755, parents=True, exist_ok=True)
            compiled = make_for(policy.cache_dir / f"compiled-{user or os.geteuid()}", user)
            env.setdefault("TORCHINDUCTOR_CACHE_DIR", str(compiled))
        self._kept = Kept(
            [sys.executable, "-m", "rackweave.workloads.launch", str(folder)],
            # A killed run cannot tidy up, so its temporary files go where we will.
            env={**env, "PYTHONUNBUFFERED": "1", "TMPDIR": str(folder)},
            cwd=folder,
            output=subprocess.PIPE,
            user=user,
        )
        self._reader = threading.Thread(
            target=self._collect, args=(self._kept.process.stdout,), daemon=True
        )
        self._reader.start()

    def _collect(self, output: IO[bytes]) -> None:
        with output:
            while line := output.readline(LONGEST_LOG_LINE):
                if len(self.lines) < MOST_LOG_LINES - 1:
                    self.lines.append(line.decode(errors="replace").replace("\0", "").rstrip())
                elif len(self.lines) < MOST_LOG_LINES:
                    self.lines.append(f"[the log is cut off at {MOST_LOG_LINES:,} lines]")

    def ended_within(self, seconds: float) -> bool:
        if not self._kept.ended_within(seconds):
            return False
        self._reader.join(1)
        return True

    def ask_to_stop(self) -> None:
        self._kept.ask_to_stop()

    def stop(self) -> None:
        self._kept.stop()

    def news(self) -> dict[str, Any]:
        """The fields of a report while it runs."""
        news = {"progress": self._read("progress.json")}
        if not self._met and (prepared := self._read("prepared.json")):
            news["prepared"] = prepared
        return news

    def meet(self, first_node: Endpoint) -> None:
        if not self._met:
            self._met = True
            draft = self._folder / "meeting.draft"
            with draft.open("x") as file:  # Never through a link that the job's user made.
                file.write(first_node.model_dump_json())
                os.fchmod(file.fileno(), 0o644)
            draft.replace(self._folder / "meeting.json")

    def failure(self) -> dict[str, Any] | None:
        if (failure := self._read("error.json")) is None:
            return None
        cause = Cause.DOES_NOT_FIT if failure["does_not_fit"] else Cause.ERROR
        return {"error": failure["error"], "cause": cause}

    def outcome(self) -> dict[str, Any]:
        """The closing fields of the last report."""
        status = self._kept.process.returncode
        if failure := self.failure():
            return failure
        if status == 0 and not self._has_figures:
            return {"done": True}
        if status == 0 and (measurement := self._read("result.json")):
            return {"measurement": measurement}
        why = f"the workload ended with status {status} and no result; see its log"
        return {"error": why, "cause": Cause.ERROR}

    def _read(self, name: str) -> dict[str, Any] | None:
        try:
            # The folder may be another user's, who must not steer root to other files.
            with os.fdopen(
                os.open(self._folder / name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            ) as file:
                document: dict[str, Any] = json.loads(file.read(2**20))
        except (OSError, ValueError):
            return None
        return document
