"""Only a holder of a job's key reaches the store on its first node."""

import socket
from contextlib import suppress

import pytest

from rackweave.workloads.job_folder import WorkloadError
from rackweave.workloads.user_job.tunnel import LOOPBACK, lead_to_gate, open_gate


def test_a_caller_without_the_key_never_reaches_the_store():
    with socket.create_server((LOOPBACK, 0)) as store, socket.socket() as local:
        gate = open_gate(LOOPBACK, "key", store.getsockname()[1])

        with pytest.raises(WorkloadError, match="cannot reach the first node"):
            lead_to_gate(local, LOOPBACK, gate, "another key")
        with socket.create_connection((LOOPBACK, gate)) as stranger, suppress(ConnectionError):
            stranger.sendall(b"\0\0\0\5hello")
            stranger.makefile("rb").read()

        store.setblocking(False)
        with pytest.raises(BlockingIOError):
            store.accept()
