"""The client's side: every mount that is ordered, and every one that no longer is."""

from collections.abc import Mapping
from functools import partial

from rackweave.agent.jobs import Policy
from rackweave.agent.storage.mount import Mount
from rackweave.agent.storage.notes import Notes
from rackweave.agent.storage.tools import StorageError, plain
from rackweave.agent.storage.workers import Worker, wait_for
from rackweave.domain.storage_orders import MountOrder, MountStatus, StorageOrders


class Mounts:
    def __init__(self, notes: Notes, policy: Policy) -> None:
        self._notes, self._policy = notes, policy
        self._mounts: dict[str, tuple[Mount, Worker[MountStatus | None]]] = {}

    def converge(self, orders: StorageOrders) -> list[MountStatus]:
        ordered = {order.id: order for order in orders.mounts}
        if self._notes.is_closed:  # To leave one out would be to say that it has been undone.
            problem = "cannot be seen, because the agent does not run as root"
            return [MountStatus(id=key, problem=problem) for key in (*ordered, *orders.leaving)]
        # The order matters: a pass makes its note before it ends.
        busy = {key for key, (_, worker) in self._mounts.items() if worker.is_busy}
        notes = self._notes.all()
        self._mounts = {
            key: self._mounts.get(key) or (Mount(self._policy), Worker(f"mount {key}"))
            for key in sorted({*ordered, *notes, *busy})
        }
        for key, (mount, worker) in self._mounts.items():
            if order := ordered.get(key):
                worker.start(order, partial(self._make, mount, order))
            elif note := notes.get(key):
                is_awaited = key in orders.leaving
                worker.start(is_awaited, partial(self._undo, mount, key, note, is_awaited))
        wait_for(worker for _, worker in self._mounts.values())
        left = {key for key, (_, worker) in self._mounts.items() if worker.is_busy}
        left |= {*ordered, *self._notes.all()}
        return [self._status(key, key in ordered) for key in self._mounts if key in left]

    def _status(self, key: str, is_ordered: bool) -> MountStatus:
        worker = self._mounts[key][1]
        status, problem = worker.outcome()
        if not (status or problem):
            status = worker.latest  # A mount stays the same mount while its order changes.
        return status if status and is_ordered else MountStatus(id=key, problem=problem)

    def _make(self, mount: Mount, order: MountOrder) -> MountStatus:
        plain("a name", order.name, r"\w[\w.-]{0,62}")
        notes = self._notes.all()
        # The kernel would take two connections to one volume for two paths to one device.
        if order.id not in notes and any(
            note["name"] == order.name or note["nqn"] == order.nqn for note in notes.values()
        ):
            raise StorageError("is waiting for an earlier mount to be undone")
        access = "write" if order.writable else "read"
        self._notes.add(
            order.id, name=order.name, nqn=order.nqn, host_nqn=order.host_nqn, access=access
        )
        return mount.converge(order)

    def _undo(self, mount: Mount, key: str, note: Mapping[str, str], is_awaited: bool) -> None:
        mount.undo(note, is_awaited)
        self._notes.drop(key)
