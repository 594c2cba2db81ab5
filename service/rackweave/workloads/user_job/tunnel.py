"""Letting a job's nodes, and no other machine, reach PyTorch's rendezvous store.

An unchanged script uses PyTorch's TCP store, which accepts anyone. So the store listens only on the
first node's loopback. Each other node has a loopback port that leads there, through a connection on
which both sides first prove that they have the job's key, as in `keyed_store.py`.
"""

import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from typing import NamedTuple

from rackweave.workloads.job_folder import JobFolder, WorkloadError
from rackweave.workloads.network import Interface

LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 15
_BROKEN = (AuthenticationError, AssertionError, EOFError, OSError)


class Meeting(NamedTuple):
    port: int
    """The loopback port at which this node reaches the store."""
    first_node: str
    listener: socket.socket | None
    """On the first node, the socket that the store is to serve."""


def meet(folder: JobFolder, node: int, nodes: int, interface: Interface | None) -> Meeting:
    """Return once every node is prepared. `interface` is None for a job on one node."""
    local = _listen(LOOPBACK)
    port = local.getsockname()[1]
    if interface is None:
        return Meeting(port, LOOPBACK, local)
    key = secrets.token_hex(32)  # Only the first node's is used.
    callers = threading.Semaphore(0)
    gate = open_gate(interface.address, key, port, callers.release) if node == 0 else None
    folder.progress("waiting for the other nodes")
    folder.write("prepared", {"address": interface.address, "port": gate, "key": key})
    while not folder.has("rendezvous"):
        time.sleep(0.05)
    first = folder.read("rendezvous")
    if node == 0:
        # A short script would otherwise end, and close the gate, before the others had tried it.
        for _ in range(nodes - 1):
            callers.acquire()
        return Meeting(port, first["address"], local)
    lead_to_gate(local, first["address"], first["port"], first["key"])
    return Meeting(port, first["address"], None)


def open_gate(address: str, key: str, store_port: int, admitted: Callable[[], None]) -> int:
    """Lead those who have the key to the store. Returns the port that they must call."""

    def admit(caller: socket.socket) -> socket.socket:
        with Connection(os.dup(caller.fileno())) as peer:
            deliver_challenge(peer, key.encode())
            answer_challenge(peer, key.encode())
        admitted()
        return socket.create_connection((LOOPBACK, store_port))

    gate = _listen(address)
    _in_a_thread(lambda: _serve(gate, admit))
    return int(gate.getsockname()[1])


def lead_to_gate(local: socket.socket, address: str, port: int, key: str) -> None:
    def call(_: object) -> socket.socket:
        gate = socket.create_connection((address, port), _CONNECT_SECONDS)
        gate.settimeout(None)
        with Connection(os.dup(gate.fileno())) as peer:
            answer_challenge(peer, key.encode())
            deliver_challenge(peer, key.encode())
        return gate

    try:
        call(None).close()
    except _BROKEN as error:
        raise WorkloadError(
            f"cannot reach the first node at {address} port {port} ({error}); open its "
            "firewall, or name a network that both have with the agent's --interface"
        ) from None
    _in_a_thread(lambda: _serve(local, call))


def _listen(address: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    return socket.create_server((address, 0), family=family, backlog=socket.SOMAXCONN)


def _in_a_thread(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def _serve(listener: socket.socket, connect: Callable[[socket.socket], socket.socket]) -> None:
    def relay(caller: socket.socket) -> None:
        with suppress(*_BROKEN), caller, connect(caller) as onward:
            replies = _in_a_thread(lambda: _copy(onward, caller))
            _copy(caller, onward)
            replies.join()

    while True:
        with suppress(ConnectionError):
            threading.Thread(target=relay, args=[listener.accept()[0]], daemon=True).start()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(2**16):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
