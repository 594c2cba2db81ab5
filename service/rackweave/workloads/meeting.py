"""Where the processes of a run find each other: a file on one node, a TCP store on several."""

import json
import socket
import time
from datetime import timedelta
from typing import Any

from torch import distributed

from rackweave.workloads.network import Interface
from rackweave.workloads.order import Folder, WorkloadError

_PATIENCE = timedelta(seconds=120)
_REACH_SECONDS = 15


class Revision(Exception):
    """The run must start again, in fresh processes and with these changes to its settings.

    A process that has run out of memory or failed to compile is in no state to be measured.
    """

    def __init__(self, note: str, **changes: Any) -> None:
        super().__init__(note)
        self.changes = changes


def convene(folder: Folder, node: int, interface: Interface) -> distributed.Store:
    """Tell the agent that this node is prepared, and return once all of them are."""
    own, port = None, None
    if node == 0:
        # PyTorch would listen on every interface. torchrun shares this store, as it has its port.
        family = socket.AF_INET6 if ":" in interface.address else socket.AF_INET
        listener = socket.create_server((interface.address, 0), family=family)
        port = listener.getsockname()[1]
        own = distributed.TCPStore(
            interface.address,
            port,
            is_master=True,
            timeout=_PATIENCE,
            wait_for_workers=False,
            multi_tenant=True,
            master_listen_fd=listener.detach(),
        )
    folder.progress("waiting for the other nodes")
    folder.write("prepared", {"address": interface.address, "port": port})
    while not folder.has("meeting"):
        time.sleep(0.05)
    place = folder.read("meeting")
    try:
        socket.create_connection((place["address"], place["port"]), _REACH_SECONDS).close()
    except OSError as error:
        raise WorkloadError(
            f"cannot reach the first node at {place['address']} port {place['port']} ({error}); "
            "open its firewall, or name a network that both have with the agent's --interface"
        ) from None
    return own or connect(folder)


def connect(folder: Folder) -> distributed.Store:
    if folder.has("meeting"):
        place = folder.read("meeting")
        return distributed.TCPStore(place["address"], place["port"], timeout=_PATIENCE)
    return distributed.FileStore(str(folder.path / "store"))


def agree(store: distributed.Store, ours: dict[str, Any]) -> None:
    """Nodes that differ in these would hang, or measure nonsense."""
    theirs = json.loads(store.compare_set("agreed", "", json.dumps(ours)))
    for name, value in ours.items():
        if theirs.get(name) != value:
            raise WorkloadError(
                f"the nodes differ in {name}: {value} here, and {theirs.get(name)} on another"
            )


def least(store: distributed.Store, node: int, nodes: int, ours: int) -> int:
    store.set(f"least-{node}", str(ours))
    keys = [f"least-{other}" for other in range(nodes)]
    while not store.check(keys):  # However long the others take: the agent has the time limit.
        time.sleep(0.1)
    return min(int(store.get(key)) for key in keys)


def propose(store: distributed.Store, attempt: int, revision: Revision) -> None:
    """The first proposal stands."""
    document = json.dumps({"note": str(revision), "changes": revision.changes})
    store.compare_set(f"revision-{attempt}", "", document)


def revision_of(store: distributed.Store, attempt: int) -> Revision | None:
    key = f"revision-{attempt}"
    if not store.check([key]):
        return None
    document = json.loads(store.get(key))
    return Revision(document["note"], **document["changes"])
