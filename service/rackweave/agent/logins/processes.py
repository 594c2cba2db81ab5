"""Writing to the terminals of login accounts, and ending their processes."""

import os
import sys
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from signal import Signals

import psutil

from rackweave.agent.host.programs import ProgramFailed, run
from rackweave.agent.jobs.accounts import UIDS
from rackweave.agent.logins import leftovers, signal_all
from rackweave.agent.logins.record import Admission, LoginError
from rackweave.agent.retry import poll
from rackweave.domain.common.printable import printable

_DELIVERY_SECONDS = 0.5
_DYING_SECONDS = 10
_UNUSED_UID = UIDS.stop


def terminals(admissions: Collection[Admission]) -> list[Path]:
    uids, found = {each.uid for each in admissions}, []
    for terminal in Path("/dev/pts").glob("[0-9]*"):
        with suppress(OSError):  # It has just been closed.
            found += [terminal] if terminal.stat().st_uid in uids else []
    return found


def tell(message: str, to: Iterable[Path]) -> None:
    """Write to terminals. One that is stopped or full is skipped, so that it cannot hold us up."""
    for terminal in to:
        with suppress(OSError):
            descriptor = os.open(terminal, os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)
            try:
                os.write(descriptor, f"\r\n\aRackweave: {printable(message)}\r\n".encode())
            finally:
                os.close(descriptor)


def close_connections(admission: Admission, message: str) -> None:
    """Close an account's SSH connections. What it runs under tmux or nohup goes on."""
    _tell_before_closing(message, [admission])
    for process in _living([admission]):
        with suppress(psutil.Error):
            if process.name() in ("sshd", "sshd-session"):
                process.kill()


def end_all(admissions: Collection[Admission], message: str, grace_seconds: float) -> None:
    """End every process of these accounts, and whatever would start one later."""
    _tell_before_closing(message, admissions)
    leftovers.cancel_scheduled_work(admissions)
    _signal(admissions, Signals.SIGTERM, Signals.SIGCONT)
    poll(lambda: not _living(admissions), grace_seconds)
    for admission in admissions:
        # systemd also finds a session's processes that run under another user id, in a container.
        with suppress(ProgramFailed):  # There is no session, or no systemd.
            run("loginctl", "terminate-user", str(admission.uid), seconds=_DYING_SECONDS)
    _signal(admissions, Signals.SIGKILL)
    # They may have scheduled more during the grace time, and that may have started by now.
    leftovers.cancel_scheduled_work(admissions)
    _signal(admissions, Signals.SIGKILL)
    poll(lambda: not _living(admissions), _DYING_SECONDS)
    if stuck := _living(admissions):
        pids = ", ".join(str(process.pid) for process in stuck[:5])
        raise LoginError(f"some processes do not die (pid {pids}); the host may need a reboot")


def _tell_before_closing(message: str, admissions: Collection[Admission]) -> None:
    if found := terminals(admissions):
        tell(message, found)
        time.sleep(_DELIVERY_SECONDS)  # sshd must pass it on before it is itself ended.


def _signal(admissions: Collection[Admission], *signals: Signals) -> None:
    for admission in admissions:
        arguments = map(str, (admission.uid, _UNUSED_UID, *signals))
        # The environment is emptied, because the agent's own holds its token.
        run(
            sys.executable,
            "-I",
            "-S",
            signal_all.__file__,
            *arguments,
            env={},
            start_new_session=True,
        )


def _living(admissions: Collection[Admission]) -> list[psutil.Process]:
    uids, found = {each.uid for each in admissions}, []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            # A zombie that still has threads is still releasing its memory and its GPU.
            if process.uids().real in uids and (
                process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
            ):
                found.append(process)
    return found
