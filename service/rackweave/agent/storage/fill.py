"""Filling a mounted volume: starts the copier program, and follows its progress."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rackweave.agent.jobs.accounts import Account
from rackweave.agent.storage import copier
from rackweave.agent.storage.tools import StorageError, error_message
from rackweave.domain.volumes.storage_orders import Filling

_RECEIPT = "trusted.rackweave.fill"
"""An xattr on the volume's top folder that records a finished copy. It survives a reboot."""
_STOP_SECONDS = 10


class Fill:
    def __init__(
        self,
        mount_id: str,
        source: str,
        mount_point: Path,
        roots: Sequence[Path],
        account: Account | None,
    ) -> None:
        self.source = source
        self._top = mount_point
        self._key = f"{mount_id} {source}"
        self._child: subprocess.Popen[bytes] | None = None
        self._stopped = False
        self.state = self._receipt() or Filling(files=0, bytes=0)
        if self.state.sha256 is None:
            task = {"source": source, "target": str(mount_point), "roots": [*map(str, roots)]}
            command = [sys.executable, "-I", "-S", copier.__file__, json.dumps(task)]
            self._child = subprocess.Popen(
                account.command(command, roots, home=mount_point) if account else command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # Leaves out the agent's token.
                env={"PYTHONPATH": os.environ.get("PYTHONPATH", "")},
                cwd="/",
                start_new_session=True,
            )
            self._reader = threading.Thread(target=self._follow, args=[self._child], daemon=True)
            self._reader.start()

    def _receipt(self) -> Filling | None:
        with suppress(OSError, ValueError, LookupError, TypeError):
            return Filling.model_validate(json.loads(os.getxattr(self._top, _RECEIPT))[self._key])
        return None

    def _follow(self, child: subprocess.Popen[bytes]) -> None:
        assert child.stdout is not None
        with child:
            for line in child.stdout:
                progress = json.loads(line)
                if "problem" in progress:
                    progress["problem"] = error_message(progress["problem"])
                if "sha256" in progress:
                    self._keep_receipt(progress)
                self.state = Filling.model_validate(progress)
        if not (self.state.sha256 or self.state.problem or self._stopped):
            problem = f"the copy ended early, with status {child.returncode}"
            self.state = self.state.model_copy(update={"problem": problem})

    def _keep_receipt(self, progress: object) -> None:
        with suppress(OSError):  # Without one, a restarted agent only copies again.
            folder = os.open(self._top, os.O_RDONLY | os.O_DIRECTORY)
            try:
                os.setxattr(folder, _RECEIPT, json.dumps({self._key: progress}).encode())
                os.fsync(folder)
            finally:
                os.close(folder)

    def ask_to_stop(self) -> None:
        if self._child is not None:
            self._stopped = True
            self._child.kill()

    def stop(self) -> None:
        if self._child is not None:
            self.ask_to_stop()
            self._reader.join(_STOP_SECONDS)
            if self._reader.is_alive():
                raise StorageError("is held up: the copy into it does not stop")
