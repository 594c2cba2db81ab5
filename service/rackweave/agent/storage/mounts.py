"""The client's side: making every ordered mount, and undoing those no longer ordered."""

from collections.abc import Mapping
from functools import partial

from rackweave.agent.jobs.policy import Policy
from rackweave.agent.storage.mount import Mount, mount_point_of
from rackweave.agent.storage.records import Records
from rackweave.agent.storage.tools import StorageError
from rackweave.agent.storage.workers import Worker, wait_for
from rackweave.domain.volumes.storage_orders import MountOrder, MountStatus, StorageOrders


class Mounts:
    def __init__(self, records: Records, policy: Policy) -> None:
        self._records, self._policy = records, policy
        self._mounts: dict[str, tuple[Mount, Worker[MountStatus | None]]] = {}

    def converge(self, orders: StorageOrders) -> list[MountStatus]:
        ordered = {order.id: order for order in orders.mounts}
        if self._records.is_unreadable:  # The server would take an unreported mount as gone.
            problem = "cannot be seen, because the agent does not run as root"
            return [MountStatus(id=key, problem=problem) for key in (*ordered, *orders.leaving)]
        # Check the workers first: a pass saves its record before it ends, so none is missed.
        busy = {key for key, (_, worker) in self._mounts.items() if worker.is_busy}
        records = self._records.all()
        self._mounts = {
            key: self._mounts.get(key) or (Mount(self._policy), Worker(f"mount {key}"))
            for key in sorted({*ordered, *records, *busy})
        }
        for key, (mount, worker) in self._mounts.items():
            if order := ordered.get(key):
                worker.start(order, partial(self._make, mount, order))
            elif record := records.get(key):
                is_awaited = key in orders.leaving
                worker.start(is_awaited, partial(self._undo, mount, key, record, is_awaited))
        wait_for(worker for _, worker in self._mounts.values())
        left = {key for key, (_, worker) in self._mounts.items() if worker.is_busy}
        left |= {*ordered, *self._records.all()}
        return [self._status(key, key in ordered) for key in self._mounts if key in left]

    def _status(self, key: str, is_ordered: bool) -> MountStatus:
        worker = self._mounts[key][1]
        status, problem = worker.outcome()
        if not (status or problem):
            status = worker.latest  # The status from before the order changed is still valid.
        return status if status and is_ordered else MountStatus(id=key, problem=problem)

    def _make(self, mount: Mount, order: MountOrder) -> MountStatus:
        mount_point_of(order.name)  # Refuses a bad name before it is recorded.
        records = self._records.all()
        # The kernel would treat two connections to one volume as two paths to one device.
        if order.id not in records and any(
            record["name"] == order.name or record["nqn"] == order.nqn
            for record in records.values()
        ):
            raise StorageError("is waiting for an earlier mount to be undone")
        access = "write" if order.writable else "read"
        self._records.add(
            order.id, name=order.name, nqn=order.nqn, host_nqn=order.host_nqn, access=access
        )
        return mount.converge(order)

    def _undo(self, mount: Mount, key: str, record: Mapping[str, str], is_awaited: bool) -> None:
        mount.undo(record, is_awaited)
        self._records.drop(key)
