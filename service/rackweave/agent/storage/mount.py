"""One volume on a host that uses it: connecting and mounting, and undoing both."""

import fcntl
import os
import struct
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from rackweave.agent.host.detaching import usage
from rackweave.agent.host.discovery.pci import read
from rackweave.agent.jobs.accounts import Account
from rackweave.agent.jobs.policy import Policy
from rackweave.agent.retry import poll
from rackweave.agent.storage import initiator
from rackweave.agent.storage.fill import Fill
from rackweave.agent.storage.initiator import Connection
from rackweave.agent.storage.mapper import Block
from rackweave.agent.storage.tools import StorageError, checked, modprobe, run
from rackweave.domain.volumes.storage_orders import (
    MOUNT_ROOT,
    MountOrder,
    MountStatus,
    VolumeFormat,
)

_ROOT = Path("/")
_BLKROSET = 0x125D
_APPEAR_SECONDS = 10
_RECONNECT_SECONDS = 10
"""How long to wait for a reconnection. Longer than the outage caused by fencing another host."""


class Mount:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._fill: Fill | None = None
        self._disconnected_since: float | None = None
        self._is_handed_over = False

    def converge(self, order: MountOrder) -> MountStatus:
        path = mount_point_of(order.name)
        account = self._policy.accounts.of(order.project, order.project_id)
        if account is None:
            raise StorageError("cannot be mounted, because the agent does not run as root")
        _grant_access(account, path.parent)
        found = initiator.find(order.nqn, order.host_nqn)
        for connection in found:  # An earlier agent may have made it.
            connection.hide_secret()
        if found and not found[0].is_live:
            if order.portals and not found[0].leads_to(order.portals):
                if order.writable:
                    raise StorageError(
                        "cannot save what was written, since its storage host has a new address; "
                        "give that its old one, or fence this writer"
                    )
                found[0].close()  # The storage host has a new address.
                return MountStatus(id=order.id, problem="is moving to a new address")
            # Do nothing that could block on the device until the connection is back.
            return MountStatus(
                id=order.id,
                mounted=_mounted_at(path) is not None or path.is_symlink(),
                transport=found[0].transport,
                filling=self._fill.state if self._fill else None,
                problem="is reconnecting to its storage host",
            )
        if not found:
            self._clear(path)  # Removes a mount whose connection the kernel has dropped.
        connection = found[0] if found else initiator.connect(order)
        disk = _disk_of(connection, order.uuid)
        if order.format is VolumeFormat.RAW:
            _link(path, disk, order.writable)
        elif _mounted_at(path) != disk.number:
            self._clear(path)
            _mount(path, disk, order.writable)
        if order.format is VolumeFormat.EXT4 and order.writable and not self._is_handed_over:
            account.take_ownership(path, 0o775)
            self._is_handed_over = True
        if self._fill and self._fill.source != order.fill_from:
            self._stop_filling()
        if order.fill_from and self._fill is None:
            if order.format is VolumeFormat.RAW or not order.writable:
                raise StorageError("can be filled only through a writable file system")
            roots = self._policy.roots_of(order.project)
            self._fill = Fill(order.id, order.fill_from, path, roots, account)
        return MountStatus(
            id=order.id,
            mounted=True,
            transport=connection.transport,
            filling=self._fill.state if self._fill else None,
        )

    def undo(self, record: Mapping[str, str], is_awaited: bool) -> None:
        """Unmount and disconnect. With `is_awaited`, fail rather than lose unwritten data."""
        path = mount_point_of(record["name"])
        connections = initiator.find(record["nqn"], record["host_nqn"])
        if self._fill:
            self._fill.ask_to_stop()
        if any(not connection.is_live for connection in connections):
            self._disconnected_since = self._disconnected_since or time.monotonic()
            if is_awaited and record["access"] == "write":
                raise StorageError("cannot reach its storage host to save what was written")
            if time.monotonic() - self._disconnected_since < _RECONNECT_SECONDS:
                raise StorageError("is waiting for its storage host before it unmounts")
            # Unmounting would hang. Disconnecting fails the pending I/O and unblocks its callers.
            for connection in connections:
                connection.close()
        self._disconnected_since = None
        self._clear(path)
        for connection in connections:
            disks = [disk.folder for disk in connection.disks()]
            if users := usage.Usage(_ROOT).block_users(usage.with_partitions(disks)):
                raise StorageError(f"cannot be disconnected: it {'; '.join(users)}")
            connection.close()
        if initiator.find(record["nqn"], record["host_nqn"]):
            raise StorageError("is still connected after being told to disconnect")
        # Remove the folder last, since that lazily unmounts it in other mount namespaces.
        with suppress(OSError):  # It stays if someone put files under the mount point.
            path.rmdir()

    def _stop_filling(self) -> None:
        if self._fill:
            self._fill.stop()
            self._fill = None

    def _clear(self, path: Path) -> None:
        self._stop_filling()
        if _mounted_at(path) is not None:
            try:
                run("umount", "--no-canonicalize", path, seconds=30)
            except StorageError:
                if users := ", ".join(usage.working_in(_ROOT, path)):
                    raise StorageError(f"cannot be unmounted: it is in use by {users}") from None
                raise
            if _mounted_at(path) is not None:
                raise StorageError(f"cannot be unmounted: something is still mounted at {path}")
        if path.is_symlink():
            path.unlink()


def mount_point_of(name: str) -> Path:
    return Path(MOUNT_ROOT, checked("a name", name, r"\w[\w.-]{0,62}"))


def _mounted_at(path: Path) -> str | None:
    """Return the mounted device's number. Reads mountinfo, since a stat of the path may hang."""
    real = str(path.parent.resolve() / path.name)
    mounts = map(str.split, read(Path("/proc/self/mountinfo")).splitlines())
    return next((fields[2] for fields in reversed(list(mounts)) if fields[4] == real), None)


def _disk_of(connection: Connection, uuid: str) -> Block:
    def find() -> Block | None:
        disk = connection.disk(uuid)
        return disk if disk and disk.node.exists() else None

    if (disk := poll(find, _APPEAR_SECONDS)) is None:
        raise StorageError("is connected, but no device with its UUID has appeared")
    return disk


def _grant_access(account: Account, mount_root: Path) -> None:
    """Let only the project's group reach the host's volumes. A host has one project at a time.

    This holds whatever modes the files have, which a read-only mount could not change.
    """
    mount_root.mkdir(parents=True, exist_ok=True)
    mount_root.chmod(0o750)
    os.chown(mount_root, 0, account.gid)


def _apply_read_only(disk: Block, writable: bool) -> None:
    if not writable:
        with disk.node.open("rb", buffering=0) as device:
            fcntl.ioctl(device, _BLKROSET, struct.pack("i", 1))


def _link(path: Path, disk: Block, writable: bool) -> None:
    if not path.is_symlink() or path.readlink() != disk.node:
        _apply_read_only(disk, writable)
        path.unlink(missing_ok=True)
        path.symlink_to(disk.node)


def _mount(path: Path, disk: Block, writable: bool) -> None:
    modprobe("ext4")
    _apply_read_only(disk, writable)
    path.mkdir(exist_ok=True)
    # Even read-only, ext4 would replay the journal. And a superblock may ask for a panic on errors.
    options = f"{'rw' if writable else 'ro,noload'},nosuid,nodev,noatime,errors=remount-ro"
    options += ",_netdev"  # At shutdown, systemd then unmounts it before it stops the network.
    run("mount", "-t", "ext4", "-o", options, disk.node, path)
