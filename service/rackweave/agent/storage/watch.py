"""The agent's third conversation: what is wanted of the host's storage, and how that stands."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from rackweave.agent.jobs import Policy
from rackweave.agent.retry import persist
from rackweave.agent.storage.linux import LinuxStorage
from rackweave.agent.storage.tools import sentence
from rackweave.domain.access import Role
from rackweave.domain.storage_orders import Portal, StorageOrders, StorageReport
from rackweave.remote import Remote

log = logging.getLogger(__name__)

_NOTES = Path("/run/rackweave-storage")
_BUSY_SECONDS, _WATCHFUL_SECONDS, _IDLE_SECONDS = 1, 5, 20


def patience(orders: StorageOrders, report: StorageReport) -> int:
    """How long the server may hold its answer before the host should look again."""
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
    return _WATCHFUL_SECONDS if orders.array or mounts else _IDLE_SECONDS


class StorageWatch:
    def __init__(self, remote: Remote, policy: Policy, portals: Callable[[], list[Portal]]) -> None:
        self._remote, self._policy, self._portals = remote, policy, portals

    def start(self) -> None:
        threading.Thread(target=self._run, name="storage", daemon=True).start()

    def _run(self) -> None:
        backend: LinuxStorage | None = None
        orders, said = None, None
        while True:
            try:
                if backend is None:
                    me = persist(partial(self._remote.call, "GET", "whoami"))
                    if me["role"] != Role.AGENT:
                        return  # The main thread says so.
                    # By host, so that a sandbox's agents never undo a real one's work.
                    notes = _NOTES / f"{me['fabric']}@{me['host']}"
                    backend = LinuxStorage(notes, self._policy, self._portals)
                orders, said = self._exchange(backend, orders), None
            except Exception as error:
                # Its text would quote the orders, with the hosts' NQNs.
                why = "not understood" if isinstance(error, ValidationError) else sentence(error)
                if why != said:
                    log.warning("cannot exchange storage orders: %s", said := why)
                # Orders that may be out of date by now could mount what has since been fenced.
                orders = None
                time.sleep(_WATCHFUL_SECONDS)

    def _exchange(self, backend: LinuxStorage, orders: StorageOrders | None) -> StorageOrders:
        report = backend.converge(orders) if orders else backend.survey()
        wait = patience(orders, report) if orders else 0
        body = report.model_dump(mode="json")
        return StorageOrders.model_validate(
            self._remote.call("POST", "agent", "storage", body=body, wait=wait)
        )
