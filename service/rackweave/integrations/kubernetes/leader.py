"""Electing one of several controllers, through a Kubernetes Lease."""

import logging
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from rackweave.integrations.kubernetes.cluster import Cluster, ClusterError

log = logging.getLogger(__name__)

_NAME = "rackweave-controller"
_TRUSTED_SHARE = 2 / 3


class Leader:
    """Clocks are never compared: a Lease has expired once we have seen it unchanged for so long."""

    def __init__(self, cluster: Cluster, seconds: int) -> None:
        self._cluster, self._seconds = cluster, seconds
        self._identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self._leads_until = 0.0
        self._last_change = ("", 0.0)
        self._stopped = threading.Event()

    @property
    def leads(self) -> bool:
        """It turns false well before another controller may take over."""
        return time.monotonic() < self._leads_until

    @contextmanager
    def campaign(self, on_elected: Callable[[], None]) -> Iterator[None]:
        """Take or renew the Lease in the background, and give it up at the end."""
        thread = threading.Thread(target=self._keep_trying, args=[on_elected], daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopped.set()
            thread.join()
            with suppress(ClusterError):
                lease = self._cluster.lease(_NAME)
                if lease["spec"].get("holderIdentity") == self._identity:
                    self._cluster.replace_lease(lease, {})

    def _keep_trying(self, on_elected: Callable[[], None]) -> None:
        while not self._stopped.is_set():
            led = self.leads
            try:
                self._try()
            except ClusterError as error:
                if error.status != 409:  # Another controller was quicker.
                    log.warning("cannot take or renew the lease: %s", error)
            if self.leads and not led:
                log.info("this controller is now the leader")
                on_elected()
            self._stopped.wait(self._seconds / (5 if self.leads else 10))

    def _try(self) -> None:
        began = time.monotonic()
        lease = self._cluster.lease(_NAME)
        spec, version = lease["spec"], lease["metadata"]["resourceVersion"]
        if version != self._last_change[0]:
            self._last_change = version, time.monotonic()
        has_expired = began - self._last_change[1] >= spec.get("leaseDurationSeconds", 0)
        if has_expired or spec.get("holderIdentity") in (None, self._identity):
            renewed = f"{datetime.now(UTC):%FT%T.%fZ}"
            ours = {"holderIdentity": self._identity, "leaseDurationSeconds": self._seconds}
            self._cluster.replace_lease(lease, ours | {"renewTime": renewed})
            self._leads_until = began + self._seconds * _TRUSTED_SHARE
        else:
            self._leads_until = 0
