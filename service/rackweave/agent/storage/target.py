"""Exporting a volume with the kernel's NVMe target, as a subsystem for the ordered hosts only."""

import errno
import itertools
import logging
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from rackweave.agent.host.discovery.pci import read
from rackweave.agent.storage.tools import (
    StorageError,
    checked,
    modprobe,
    restrict_kernel_log,
    run,
    write,
)
from rackweave.domain.volumes.storage_orders import Portal, Transport, VolumeOrder

log = logging.getLogger(__name__)

_ROOT = Path("/sys/kernel/config/nvmet")
_OUR_PORTS = range(44200, 44300)
_ports_lock = threading.Lock()
_refused: set[Portal] = set()


class Export:
    def __init__(self, nqn: str) -> None:
        self._nqn = checked("an NQN", nqn)
        self._folder = _ROOT / "subsystems" / nqn
        self._namespace = self._folder / "namespaces/1"

    def _hosts(self) -> set[str]:
        return {link.name for link in self._folder.glob("allowed_hosts/*")}

    def _links(self) -> list[Path]:
        links = (port / "subsystems" / self._nqn for port in _ROOT.glob("ports/*"))
        return [link for link in links if link.is_symlink()]

    def disconnect_all_but(self, hosts: Collection[str]) -> None:
        """Withdraw the export if it admits any other host. Delisting one would not disconnect it.

        The allowed hosts reconnect by themselves, and their I/O waits meanwhile.
        """
        if self._hosts() - set(hosts):
            self.withdraw()

    def withdraw(self) -> None:
        """Remove the export.

        A host stays listed for as long as it could do I/O, so that none is forgotten after a crash.
        A connection that closes slowly is harmless: its subsystem never has a namespace again.
        """
        if not self._folder.exists():
            return
        with _ports_lock:
            for link in self._links():
                _unlink(link)
        if self._namespace.exists():
            write(self._namespace / "enable", 0)  # Returns once its I/O has ended.
            self._namespace.rmdir()
        for host in self._hosts():
            (self._folder / "allowed_hosts" / host).unlink()
            with suppress(OSError):
                (_ROOT / "hosts" / host).rmdir()
        self._folder.rmdir()

    def offer(self, order: VolumeOrder, device: Path, portals: Sequence[Portal]) -> None:
        if not portals:
            raise StorageError("has no address to be served on; see `--storage-address`")
        if not self._links() or read(self._namespace / "enable") != "1":
            self.withdraw()  # Removes whatever a killed agent left half done.
            self._make(order, device)
        for host in set(order.hosts) - self._hosts():
            entry = _ROOT / "hosts" / checked("an NQN", host)
            entry.mkdir(exist_ok=True)
            (self._folder / "allowed_hosts" / host).symlink_to(entry)
        with _ports_lock:
            listening = {_describe(link.parents[1]): link for link in self._links()}
            for portal in portals:
                if listening.pop(_key(portal), None) is None:
                    self._listen(portal)
            for link in listening.values():
                _unlink(link)

    def announce_size(self) -> None:
        if read(self._namespace / "enable") == "1":
            write(self._namespace / "revalidate_size", 1)

    def _make(self, order: VolumeOrder, device: Path) -> None:
        modprobe("nvmet_tcp")
        with _ports_lock:
            if not _ROOT.exists():
                run("mount", "-t", "configfs", "configfs", _ROOT.parent)
        (_ROOT / "hosts").chmod(0o700)  # The names in it are credentials.
        restrict_kernel_log()
        self._folder.mkdir()
        self._folder.chmod(0o700)
        write(self._folder / "attr_allow_any_host", 0)
        write(self._folder / "attr_serial", order.uuid.replace("-", "")[:20])
        write(self._folder / "attr_model", "Rackweave volume")
        self._namespace.mkdir()
        write(self._namespace / "device_path", device)
        write(self._namespace / "device_uuid", order.uuid)
        write(self._namespace / "enable", 1)

    def _listen(self, portal: Portal) -> None:
        port = None
        try:
            modprobe(f"nvmet_{portal.transport}")
            port = _port(portal)
            (port / "subsystems" / self._nqn).symlink_to(self._folder)
        except (OSError, StorageError) as error:
            if port is not None:
                _drop_if_unused(port)
            why = error.strerror if isinstance(error, OSError) else error
            if isinstance(error, OSError) and error.errno == errno.EADDRNOTAVAIL:
                why = "the storage host does not have that address"
            problem = f"cannot be served on {portal.address} by {portal.transport}: {why}"
            if portal.transport is Transport.TCP:
                raise StorageError(problem) from None
            if portal not in _refused:  # Clients fall back to TCP.
                _refused.add(portal)
                log.warning("volumes %s", problem)


def is_listening() -> bool:
    return any(_ROOT.glob("ports/*/subsystems/*"))


def _key(portal: Portal) -> tuple[str, ...]:
    return portal.transport.value, portal.address, str(portal.port)


def _describe(port: Path) -> tuple[str, ...]:
    return tuple(read(port / f"addr_{name}") for name in ("trtype", "traddr", "trsvcid"))


def _port(portal: Portal) -> Path:
    """Find or create the port. Another program's is reused, since only one can listen there."""
    ours = (_ROOT / "ports" / str(number) for number in _OUR_PORTS)
    for port in _ROOT.glob("ports/*"):
        if _describe(port) == _key(portal):
            return port
    port = next(itertools.filterfalse(Path.exists, ours))
    port.mkdir()
    write(port / "addr_adrfam", "ipv6" if ":" in portal.address else "ipv4")
    for name, value in zip(("trtype", "traddr", "trsvcid"), _key(portal), strict=True):
        write(port / f"addr_{name}", value)
    return port


def _unlink(link: Path) -> None:
    link.unlink()
    _drop_if_unused(link.parents[1])


def _drop_if_unused(port: Path) -> None:
    if int(port.name) in _OUR_PORTS and not any(port.glob("subsystems/*")):
        port.rmdir()
