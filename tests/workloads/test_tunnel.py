"""Only a holder of a job's key reaches the store on its first node."""

import socket
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from types import SimpleNamespace

import pytest

from rackweave.workloads.job_folder import JobFolder, WorkloadError
from rackweave.workloads.user_job.tunnel import LOOPBACK, lead_to_gate, meet, open_gate
from tests.support.api import eventually


def test_a_caller_without_the_key_never_reaches_the_store():
    admitted = []
    with socket.create_server((LOOPBACK, 0)) as store, socket.socket() as local:
        gate = open_gate(LOOPBACK, "key", store.getsockname()[1], lambda: admitted.append(1))

        with pytest.raises(WorkloadError, match="cannot reach the first node"):
            lead_to_gate(local, LOOPBACK, gate, "another key")
        with socket.create_connection((LOOPBACK, gate)) as stranger, suppress(ConnectionError):
            stranger.sendall(b"\0\0\0\5hello")
            stranger.makefile("rb").read()

        store.setblocking(False)
        with pytest.raises(BlockingIOError):
            store.accept()
        assert admitted == []


def test_the_first_node_does_not_start_before_the_others_have_reached_it(tmp_path):
    folder = JobFolder(str(tmp_path))
    loopback = SimpleNamespace(address=LOOPBACK)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(meet, folder, 0, 2, loopback)
        eventually(lambda: folder.has("prepared"))
        folder.write("rendezvous", folder.read("prepared"))
        assert not wait([first], timeout=0.3).done

        meet(folder, 1, 2, loopback)

        first.result(timeout=10).listener.close()
