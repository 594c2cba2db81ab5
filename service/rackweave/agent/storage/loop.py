"""The storage loop: carries out the server's storage orders, and reports their status."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from rackweave.agent.jobs.policy import Policy
from rackweave.agent.retry import call_until_answered, retry_forever
from rackweave.agent.storage.linux import LinuxStorage
from rackweave.agent.storage.tools import error_message
from rackweave.domain.identity.access import Role
from rackweave.domain.volumes.storage_orders import Portal, StorageOrders, StorageReport
from rackweave.remote import Remote

_RECORDS = Path("/run/rackweave-storage")
_BUSY_SECONDS, _IN_USE_SECONDS, _IDLE_SECONDS = 1, 5, 20


def poll_seconds(orders: StorageOrders, report: StorageReport) -> int:
    """How long the server may hold a poll open before the host's next storage pass is due."""
    mounts = {order.id: order for order in orders.mounts}
    drives = {order.id: order for order in orders.array.drives} if orders.array else {}
    unsettled = (
        any(d.problem or not d.joined or drives[d.id].leaving for d in report.drives)
        or any(v.problem or not v.served or v.progress is not None for v in report.volumes)
        or any(m.problem or not m.mounted or m.id not in mounts for m in report.mounts)
        or any(m.filling and not (m.filling.sha256 or m.filling.problem) for m in report.mounts)
    )
    if unsettled:
        return _BUSY_SECONDS
    return _IN_USE_SECONDS if orders.array or mounts else _IDLE_SECONDS


class StorageLoop:
    def __init__(self, remote: Remote, policy: Policy, portals: Callable[[], list[Portal]]) -> None:
        self._remote, self._policy, self._portals = remote, policy, portals
        self._backend: LinuxStorage | None = None

    def start(self) -> None:
        run = retry_forever(self._run, _IN_USE_SECONDS, "cannot exchange storage orders", _describe)
        threading.Thread(target=run, name="storage", daemon=True).start()

    def _run(self) -> None:
        if self._backend is None:
            me = call_until_answered(partial(self._remote.call, "GET", "whoami"))
            if me["role"] != Role.AGENT:
                return  # The main thread reports this.
            # One folder for each host, so that a sandbox's agents never undo a real one's work.
            records = _RECORDS / f"{me['fabric']}@{me['host']}"
            self._backend = LinuxStorage(records, self._policy, self._portals)
        # After a failure we start here, since stale orders could mount a volume that was fenced.
        orders = self._send(self._backend.survey(), wait=0)
        while True:
            report = self._backend.converge(orders)
            orders = self._send(report, poll_seconds(orders, report))

    def _send(self, report: StorageReport, wait: int) -> StorageOrders:
        body = report.model_dump(mode="json")
        reply = self._remote.call("POST", "agent", "storage", body=body, wait=wait)
        return StorageOrders.model_validate(reply)


def _describe(error: Exception) -> str:
    # A validation error's text would quote the orders, which hold the hosts' secret NQNs.
    return "not understood" if isinstance(error, ValidationError) else error_message(error)
