"""The files by which `deploy/logins/rackweave-login-gate` tells sshd and PAM who may log in.

Each admitted account has one. Its first line is the time at which the access ends, and the other
lines are keys. They lie under /run, so a reboot admits nobody until the server has been asked.
"""

import os
import time
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from rackweave.agent.logins.record import Admission
from rackweave.common.durable import replacing

PROGRAM = Path("/usr/local/sbin/rackweave-login-gate")
_FOLDER = Path("/run/rackweave-logins")
_LONGEST_SECONDS = 24 * 3600
"""How long access lasts with no word from the server, even if the lease is longer or endless."""


def admit_only(admissions: Collection[Admission], until: datetime | None = None) -> None:
    end = int(min(time.time() + _LONGEST_SECONDS, until.timestamp() if until else float("inf")))
    files = {each.account: "\n".join([str(end), *each.keys, ""]) for each in admissions}
    _FOLDER.mkdir(exist_ok=True)
    _FOLDER.chmod(0o711)
    for path in _FOLDER.iterdir():
        if path.name not in files:
            path.unlink()
    for account, text in files.items():
        with replacing(_FOLDER / account) as file:
            os.fchmod(file.fileno(), 0o644)  # sshd reads it as the user `nobody`.
            file.write(text.encode())
