"""Starting servers on loopback, and reading what they use."""

import asyncio
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.control_plane import Failure
from benchmarks.control_plane.client import LOOPBACK, Client

_PATIENCE_SECONDS = 120

Command = Sequence[str | Path]


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def run(name: str, command: Command, **options: Any) -> None:
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise Failure(f"{name} failed:\n{done.stderr[-3000:]}")


def answers(port: int, path: str, headers: Mapping[str, str]) -> Callable[[], Awaitable[object]]:
    async def ask() -> None:
        with closing(Client(port, headers)) as client:
            await client.call("GET", path)

    return ask


@asynccontextmanager
async def serving(
    name: str,
    command: Command,
    probe: Callable[[], Awaitable[object]],
    stop: signal.Signals = signal.SIGTERM,
    **options: Any,
) -> AsyncIterator[psutil.Process]:
    """Enters once `probe` raises no `Failure`. A failure inside gains the end of the log."""
    with tempfile.TemporaryFile("a+", errors="replace") as log:
        # In a session of its own, so that after Ctrl-C it is we who stop it, and in order.
        process = subprocess.Popen(
            command, stdout=log, stderr=log, start_new_session=True, **options
        )
        try:
            await _until_up(name, process, probe)
            yield psutil.Process(process.pid)
        except Exception as error:
            log.seek(0)
            if said := log.read()[-2000:].strip():
                error.add_note(f"\nThe log of {name} ends:\n{said}")
            raise
        finally:
            process.send_signal(stop)
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            process.kill()
            process.wait()


async def _until_up(
    name: str, process: subprocess.Popen[bytes], probe: Callable[[], Awaitable[object]]
) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(Failure, TimeoutError):
            await asyncio.wait_for(probe(), 10)
            return
        await asyncio.sleep(0.1)
    raise Failure(f"{name} did not start")


def cpu_seconds(*roots: psutil.Process) -> float:
    """With their children, living or ended."""
    total = 0.0
    for process in (p for root in roots for p in (root, *root.children(recursive=True))):
        with suppress(psutil.NoSuchProcess):
            used = process.cpu_times()
            total += used.user + used.system + used.children_user + used.children_system
    return total


def resident_mib(process: psutil.Process) -> float:
    return process.memory_info().rss / 2**20
