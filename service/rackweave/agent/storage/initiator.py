"""Connections to a storage host.

They use the kernel's interface directly, since nvme-cli would show the host's NQN, which is a
credential, in the process list.
"""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rackweave.agent.host.discovery.pci import read
from rackweave.agent.storage.mapper import Block
from rackweave.agent.storage.portals import rdma_devices
from rackweave.agent.storage.tools import (
    StorageError,
    checked,
    modprobe,
    restrict_kernel_log,
    write,
)
from rackweave.domain.volumes.storage_orders import MountOrder, Portal, Transport

# Reconnect for ever, so that I/O waits while a storage host reboots.
_RECONNECT = "reconnect_delay=2,ctrl_loss_tmo=-1"
_CONTROLLERS = Path("/sys/class/nvme-fabrics/ctl")
_connecting: set[str] = set()
_connecting_lock = threading.Lock()


@dataclass(frozen=True)
class Connection:
    folder: Path

    @property
    def is_live(self) -> bool:
        return read(self.folder / "state") == "live"

    @property
    def transport(self) -> Transport:
        return Transport.RDMA if read(self.folder / "transport") == "rdma" else Transport.TCP

    def leads_to(self, portals: Sequence[Portal]) -> bool:
        fields = read(self.folder / "address").split(",")
        return any(f"traddr={portal.address}" in fields for portal in portals)

    def disks(self) -> list[Block]:
        # With native multipath the controller has nvme0c1n1, and the disk in use is nvme0n1.
        return [Block(re.sub(r"c\d+n", "n", path.name)) for path in self.folder.glob("nvme*n*")]

    def disk(self, uuid: str) -> Block | None:
        return next((disk for disk in self.disks() if read(disk.folder / "uuid") == uuid), None)

    def hide_secret(self) -> None:
        """Make the host NQN and id readable only by root. Older servers put the secret in both."""
        for name in ("hostnqn", "hostid"):
            with suppress(FileNotFoundError):
                (self.folder / name).chmod(0o400)

    def close(self) -> None:
        with suppress(FileNotFoundError):
            write(self.folder / "delete_controller", 1)


def find(nqn: str, host_nqn: str) -> list[Connection]:
    return [
        Connection(folder)
        for folder in sorted(Path("/sys/class/nvme").glob("nvme*"))
        if read(folder / "subsysnqn") == nqn and read(folder / "hostnqn") == host_nqn
    ]


def connect(order: MountOrder) -> Connection:
    usable = [p for p in order.portals if p.transport is Transport.TCP or rdma_devices()]
    failures = []
    for portal in sorted(usable, key=lambda portal: portal.transport is Transport.TCP):
        try:
            modprobe(f"nvme_{portal.transport}")
            with _hiding_new_controller(order):
                _ask_kernel(order, portal)
        except (OSError, StorageError) as error:
            why = error.strerror if isinstance(error, OSError) else error
            failures.append(f"{portal.address} by {portal.transport} ({why})")
        for connection in find(order.nqn, order.host_nqn):
            return connection
    raise StorageError(f"cannot connect to {' or '.join(failures) or 'a host with no address'}")


@contextmanager
def _hiding_new_controller(order: MountOrder) -> Iterator[None]:
    """Keep other users out of a new controller's folder until its secret is hidden.

    The kernel makes the folder before it connects, which can take seconds.
    """
    restrict_kernel_log()
    with _connecting_lock:
        _CONTROLLERS.chmod(0o700)
        _connecting.add(order.id)
    try:
        yield
    finally:
        for connection in find(order.nqn, order.host_nqn):
            connection.hide_secret()
        with _connecting_lock:
            _connecting.remove(order.id)
            if not _connecting:
                _CONTROLLERS.chmod(0o755)


def _ask_kernel(order: MountOrder, portal: Portal) -> None:
    options = {
        "transport": portal.transport.value,
        "traddr": checked("an address", portal.address, r"[0-9a-fA-F.:]+"),
        "trsvcid": portal.port,
        "nqn": checked("an NQN", order.nqn),
        "hostnqn": checked("an NQN", order.host_nqn),
        "hostid": checked("a host id", order.host_id),
    }
    request = ",".join([*(f"{key}={value}" for key, value in options.items()), _RECONNECT])
    fabrics = os.open("/dev/nvme-fabrics", os.O_RDWR)
    try:
        os.write(fabrics, request.encode())
    finally:
        os.close(fabrics)
