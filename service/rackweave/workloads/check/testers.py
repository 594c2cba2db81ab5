"""The child processes that do the testing, so that a GPU that hangs or crashes stops no other.

They are forked, which saves each of them loading PyTorch. So the parent must never use CUDA.
"""

import os
import signal
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from typing import Any

import pynvml
import torch

from rackweave.workloads import hardware
from rackweave.workloads.check import probes, watch

Found = dict[str, Any]
_WATCH_SECONDS = 0.5


class Session:
    """A child's side. Each public method is a step that the parent can ask for."""

    def __init__(self, pipe: Connection, sizes: probes.Sizes, on_gpu: bool) -> None:
        self._pipe, self._sizes = pipe, sizes
        self._device = torch.device("cuda:0" if on_gpu else "cpu")
        self._watch: watch.Watch | None = None
        self._last_watched: Found = {}
        self._lock = threading.Lock()
        self._wrong = {"wrong_products": 0, "wrong_words": 0}

    def serve(self) -> None:
        torch.set_num_threads(1)
        while True:
            step, *arguments = self._pipe.recv()
            try:
                getattr(self, step)(*arguments)
            except Exception as error:
                self._send({"error": f"{type(error).__name__}: {error}".splitlines()[0][:300]})
            self._send_watched()
            self._send(None)

    def _send(self, found: Found | None) -> None:
        with self._lock:
            self._pipe.send(found)

    def _send_watched(self) -> None:
        with self._lock:
            if self._watch and (found := self._watch.read()) != self._last_watched:
                self._pipe.send(found)
                self._last_watched = found

    def _keep_watching(self) -> None:
        """Report from a thread, so that the parent learns of an Xid error that hangs a test."""
        while True:
            self._send_watched()
            time.sleep(_WATCH_SECONDS)

    def count_gpus(self) -> None:
        self._send({"gpus": torch.cuda.device_count() if torch.cuda.is_available() else 0})

    def begin(self) -> None:
        described = hardware.describe(int(self._device.type == "cuda"))
        self._send({"hardware": described})
        for gpu in described["gpus"]:
            self._send({"uuid": gpu["uuid"]})
            with suppress(pynvml.NVMLError):
                self._watch = watch.Watch(gpu["uuid"])
                threading.Thread(target=self._keep_watching, daemon=True).start()
        for probe in (probes.matrix, probes.memory):
            found = probe(self._sizes, self._device)
            self._send(found | self._count_wrong(found))

    def burn(self) -> None:
        """Test again. The rates are dropped: a hot GPU's would not compare with other checks'."""
        for probe in (probes.matrix, probes.memory):
            self._send(self._count_wrong(probe(self._sizes, self._device)))

    def _count_wrong(self, found: Found) -> Found:
        self._wrong = {name: count + found.get(name, 0) for name, count in self._wrong.items()}
        return self._wrong

    def host_link(self) -> None:
        self._send(probes.host_link(self._sizes, self._device))

    def shared_host_link(self) -> None:
        self._send(probes.shared_host_link(self._sizes, self._device))

    def peer_links(self, indexes: Sequence[int]) -> None:
        """Test each GPU with its two neighbours. Without an NVSwitch, CUDA allows only 8 peers."""
        ring = [(here, (here + 1) % len(indexes)) for here in range(len(indexes))]
        links = []
        for pair in sorted({*ring, *((second, first) for first, second in ring)}):
            if torch.cuda.can_device_access_peer(*pair):
                uuids = [f"GPU-{torch.cuda.get_device_properties(each).uuid}" for each in pair]
                link = probes.peer_link(self._sizes, *(torch.device("cuda", n) for n in pair))
                ends = {"source": indexes[pair[0]], "target": indexes[pair[1]]}
                links.append(link | ends | {"nvlink": watch.have_nvlink(*uuids)})
                self._send({"links": links})


class Tester:
    """The parent's side of a child. `found` gathers what it has sent, with any `error`."""

    def __init__(self, sizes: probes.Sizes, gpus: Sequence[str] | None) -> None:
        """The child sees only these GPUs, by UUID or index. With None it works on the CPU."""
        self.found: Found = {}
        self._has_ended = False
        self.pipe, theirs = Pipe()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                self.pipe.close()
                if gpus is not None:
                    os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(gpus)
                Session(theirs, sizes, on_gpu=gpus is not None).serve()
            finally:
                os._exit(1)
        theirs.close()

    @property
    def works(self) -> bool:
        return "error" not in self.found

    def receive(self) -> bool:
        """Take one message, and return whether the step is over."""
        try:
            found = self.pipe.recv()
        except (EOFError, OSError):
            self.found.setdefault("error", "its process crashed")
            return True
        self.found |= found or {}
        return found is None

    def stop(self) -> None:
        """Kill the child without waiting, since a process that is stuck in a driver never ends."""
        if not self.has_ended():
            os.kill(self._pid, signal.SIGKILL)

    def has_ended(self) -> bool:
        self._has_ended = self._has_ended or os.waitpid(self._pid, os.WNOHANG)[0] != 0
        return self._has_ended


def ask(testers: Iterable[Tester], seconds: float, *step: Any) -> None:
    """Have the testers that still work take a step together, and give up on any that overruns."""
    busy: dict[Any, Tester] = {tester.pipe: tester for tester in testers if tester.works}
    for pipe in busy:
        with suppress(OSError):  # `receive` reports a child that has died.
            pipe.send(step)
    deadline = time.monotonic() + seconds
    while busy and (left := deadline - time.monotonic()) > 0:
        for pipe in wait(list(busy), left):
            if busy[pipe].receive():
                del busy[pipe]
    for tester in busy.values():
        tester.found.setdefault("error", f"it hung: a test did not end within {seconds:g} s")
        tester.stop()


def stop_all(testers: Sequence[Tester], seconds: float) -> bool:
    """Stop the testers, and return whether all have ended in time, which frees their GPUs."""
    for tester in testers:
        tester.stop()
    deadline = time.monotonic() + seconds
    while not all(tester.has_ended() for tester in testers):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
