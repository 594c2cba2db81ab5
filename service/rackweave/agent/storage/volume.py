"""One volume on its storage host. Each pass starts from what the drives and the kernel show."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from rackweave.agent.storage import block_devices, ext4, raid, tools
from rackweave.agent.storage.block_devices import BlockDevices, TooManyDrivesLost
from rackweave.agent.storage.drive import Drive
from rackweave.agent.storage.mapper import Block
from rackweave.agent.storage.target import Export
from rackweave.agent.storage.tools import StorageError
from rackweave.domain.volumes.storage_orders import (
    MEMBER_OVERHEAD,
    Portal,
    Protection,
    VolumeFormat,
    VolumeOrder,
    VolumeStatus,
)


class Volume:
    def __init__(self, volume_id: str, nqn: str) -> None:
        self._id, self._nqn = volume_id, nqn
        self.size = 0
        self.in_sync: list[str] = []
        """The drives in sync. This and `size` are kept so that a failed pass can report them."""
        self.was_attempted = False
        """Whether this agent has tried to bring the volume up, successfully or not."""
        self.cleared_for: VolumeOrder | None = None
        """The last order for which all unlisted hosts are known to be disconnected."""

    def retire(self) -> None:
        """Stop serving the volume, and leave its data."""
        Export(self._nqn).withdraw()
        BlockDevices(self._id).take_down()

    def destroy(self, order: VolumeOrder, array: Mapping[str, Drive]) -> VolumeStatus | None:
        """Zero and free the volume's members. Returns None once nothing is left."""
        self.was_attempted = True
        self.retire()
        drives = _present(order, array)
        done = _on_each(drives.values(), lambda drive: drive.wipe(self._id))
        if done < 1:
            return VolumeStatus(id=self._id, progress=done)
        # A drive that has failed is not waited for, or a lost volume could never be deleted.
        if any(array[key].is_awaited for key in order.members if key and key in array):
            raise StorageError("is waiting for its drives")
        return None

    def converge(
        self, order: VolumeOrder, array: Mapping[str, Drive], portals: Sequence[Portal] | None
    ) -> VolumeStatus:
        """Bring the volume to the ordered state. If `portals` is None, do not export it yet."""
        devices, export = BlockDevices(self._id), Export(self._nqn)
        export.disconnect_all_but(order.hosts)
        self.cleared_for = order
        ordered = [array[key] for key in order.members if key and key in array]
        # Wait for a late drive: a RAID that is started without it would have to be rebuilt.
        if any(d.is_unknown or (d.is_awaited and not devices.is_up) for d in ordered):
            raise StorageError("is waiting for its drives")
        drives = _present(order, array)
        members = [member for drive in drives.values() if (member := drive.member(self._id))]
        self.size = max([self.size, *(member.volume_bytes for member in members)])
        try:
            if not self.size and not order.created:
                self.was_attempted = True
                if (done := self._make(order, drives)) < 1:
                    return VolumeStatus(id=self._id, progress=done)
            if not self.size:
                raise TooManyDrivesLost
            below, self.in_sync = devices.bring_up(order, drives)
            # A file system is grown offline. If that fails, hosts may attach it again to read the
            # data, and it must not then be grown under them.
            offline = self.size < order.size_bytes and order.format is VolumeFormat.EXT4
            offline = offline and not order.hosts
            served = not offline and self._serve(order, below, portals)
        except TooManyDrivesLost:
            self.in_sync = [key for key in self.in_sync if key in drives and not drives[key].fault]
            self.retire()  # So that the drives can leave, or be assembled anew if they return.
            raise
        finally:
            self.was_attempted = True

        progress, problem = None, None
        try:
            progress = self._sync(order, drives, below)
            if progress is None and self.size < order.size_bytes:
                progress = self._grow(order, drives, below, offline)
                if progress is None:
                    served = self._serve(order, below, portals)
        except (StorageError, OSError) as error:
            if not served:
                raise
            problem = tools.error_message(error)
        return VolumeStatus(
            id=self._id,
            size_bytes=self.size,
            served=served,
            in_sync=self.in_sync,
            progress=progress,
            problem=problem,
        )

    def _make(self, order: VolumeOrder, drives: Mapping[str, Drive]) -> float:
        tools.require("dmsetup", *(["mdadm"] if order.protection is not Protection.NONE else []))
        if len(drives) < len(order.members):
            raise StorageError("is waiting for its drives")
        self.retire()
        for drive in drives.values():
            if (member := drive.member(self._id)) and member.begun:
                # An attempt that was cut short may have left parity that does not match.
                drive.update_member(self._id, zeroed=0, begun=False)
        if (done := self._allocate(order, drives.values())) < 1:
            return done
        for drive in drives.values():
            drive.update_member(self._id, begun=True)
        devices = BlockDevices(self._id)
        top = devices.map_top(order, devices.create(order, drives), order.size_bytes, True)
        if order.format is VolumeFormat.EXT4:
            ext4.make(top, order.uuid)
        self._record(order.size_bytes, drives.values())
        return 1

    def _allocate(self, order: VolumeOrder, drives: Collection[Drive]) -> float:
        length = order.member_bytes + MEMBER_OVERHEAD
        short = [d for d in drives if not (m := d.member(self._id)) or m.zeroed < length]
        return _on_each(short, lambda drive: drive.allocate(self._id, length))

    def _record(self, size: int, drives: Collection[Drive]) -> None:
        for drive in drives:
            drive.update_member(self._id, volume_bytes=size)
        self.size = size

    def _sync(self, order: VolumeOrder, drives: Mapping[str, Drive], below: Block) -> float | None:
        """Zero new space, and rebuild onto new members. Returns the progress while that lasts."""
        healthy = [d for d in drives.values() if not d.fault or d.id in self.in_sync]
        if (done := self._allocate(order, healthy)) < 1:
            return done
        self._record(self.size, healthy)
        if order.protection is Protection.NONE:
            return None
        for drive in healthy:
            BlockDevices(self._id).add_member(below, drive)
        progress = raid.Raid(below).progress
        return 0 if progress is None and len(self.in_sync) < len(healthy) else progress

    def _grow(
        self, order: VolumeOrder, drives: Mapping[str, Drive], below: Block, offline: bool
    ) -> float | None:
        devices, export = BlockDevices(self._id), Export(self._nqn)
        if order.protection is Protection.NONE:
            devices.bring_up(order, drives)
        elif not raid.Raid(below).grow(order.member_bytes):
            return 0
        if order.format is VolumeFormat.EXT4:
            if not offline:
                raise StorageError("could not be grown; that is tried again once it is detached")
            export.withdraw()
            ext4.grow(devices.map_top(order, below, order.size_bytes, writable=True))
        else:
            devices.map_top(order, below, order.size_bytes, devices.takes_writes)
            export.announce_size()
        self._record(order.size_bytes, [drives[key] for key in self.in_sync])
        return None

    def _serve(self, order: VolumeOrder, below: Block, portals: Sequence[Portal] | None) -> bool:
        devices, export = BlockDevices(self._id), Export(self._nqn)
        # Clients or the file system may already have seen the size of an interrupted resize.
        size = max(self.size, order.size_bytes if block_devices.has_room(order, below) else 0)
        if not order.writable and devices.takes_writes and order.format is VolumeFormat.EXT4:
            export.withdraw()
            ext4.replay_journal(devices.map_top(order, below, size, writable=True))
        top = devices.map_top(order, below, size, order.writable)
        if portals is not None:
            export.offer(order, top, portals)
        return portals is not None


def _present(order: VolumeOrder, array: Mapping[str, Drive]) -> dict[str, Drive]:
    return {key: array[key] for key in order.members if key and key in array and array[key].disk}


def _on_each(drives: Collection[Drive], step: Callable[[Drive], float]) -> float:
    if not drives:
        return 1
    with ThreadPoolExecutor(len(drives)) as pool:
        return min(pool.map(step, drives))
