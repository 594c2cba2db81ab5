"""One volume on its storage host. Each pass starts from what the drives and the kernel show."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from rackweave.agent.storage import ext4, raid, stack, tools
from rackweave.agent.storage.drive import Drive
from rackweave.agent.storage.mapper import Block
from rackweave.agent.storage.stack import Stack, TooMuchLost
from rackweave.agent.storage.target import Export
from rackweave.agent.storage.tools import StorageError
from rackweave.domain.storage_orders import (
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
        """These two hold whatever the order, so they are reported when a pass fails, too."""
        self.is_tried = False
        """It has been brought up since the agent started, or has failed to be."""
        self.cleared_for: VolumeOrder | None = None
        """The last order whose strangers are known to be cut off."""

    def retire(self) -> bool:
        """Stop serving it, and leave its data."""
        Export(self._nqn).withdraw()
        Stack(self._id).take_down()
        return True

    def destroy(self, order: VolumeOrder, array: Mapping[str, Drive]) -> VolumeStatus | None:
        """None once nothing is left."""
        self.is_tried = True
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
        """With `portals` None, it is made ready but not yet exported."""
        devices, export = Stack(self._id), Export(self._nqn)
        export.cut_off_all_but(order.hosts)
        self.cleared_for = order
        ordered = [array[key] for key in order.members if key and key in array]
        # Started without a drive that is only late, an array would have to be rebuilt.
        if any(d.is_unknown or (d.is_awaited and not devices.is_up) for d in ordered):
            raise StorageError("is waiting for its drives")
        drives = _present(order, array)
        members = [member for drive in drives.values() if (member := drive.member(self._id))]
        self.size = max([self.size, *(member.volume_bytes for member in members)])
        try:
            if not self.size and not order.created:
                self.is_tried = True
                if (done := self._make(order, drives)) < 1:
                    return VolumeStatus(id=self._id, progress=done)
            if not self.size:
                raise TooMuchLost
            below, self.in_sync = devices.bring_up(order, drives)
            # A file system is grown offline. If that fails, its users may still come for the data,
            # and it must not then change under them.
            offline = self.size < order.size_bytes and order.format is VolumeFormat.EXT4
            offline = offline and not order.hosts
            served = not offline and self._serve(order, below, portals)
        except TooMuchLost:
            self.in_sync = [key for key in self.in_sync if key in drives and not drives[key].fault]
            self.retire()  # So that the drives can leave, or be assembled anew if they return.
            raise
        finally:
            self.is_tried = True

        progress, problem = None, None
        try:
            progress = self._mend(order, drives, below)
            if progress is None and self.size < order.size_bytes:
                progress = self._grow(order, drives, below, offline)
                if progress is None:
                    served = self._serve(order, below, portals)
        except (StorageError, OSError) as error:
            if not served:
                raise
            problem = tools.sentence(error)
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
                drive.note(self._id, zeroed=0, begun=False)
        if (done := self._provide(order, drives.values())) < 1:
            return done
        for drive in drives.values():
            drive.note(self._id, begun=True)
        devices = Stack(self._id)
        front = devices.front(order, devices.create(order, drives), order.size_bytes, True)
        if order.format is VolumeFormat.EXT4:
            ext4.make(front, order.uuid)
        self._record(order.size_bytes, drives.values())
        return 1

    def _provide(self, order: VolumeOrder, drives: Collection[Drive]) -> float:
        length = order.member_bytes + MEMBER_OVERHEAD
        short = [d for d in drives if not (m := d.member(self._id)) or m.zeroed < length]
        return _on_each(short, lambda drive: drive.provide(self._id, length))

    def _record(self, size: int, drives: Collection[Drive]) -> None:
        for drive in drives:
            drive.note(self._id, volume_bytes=size)
        self.size = size

    def _mend(self, order: VolumeOrder, drives: Mapping[str, Drive], below: Block) -> float | None:
        """Zero new space, and rebuild onto new members. Returns the progress while that lasts."""
        sound = [d for d in drives.values() if not d.fault or d.id in self.in_sync]
        if (done := self._provide(order, sound)) < 1:
            return done
        self._record(self.size, sound)
        if order.protection is Protection.NONE:
            return None
        for drive in sound:
            Stack(self._id).enlist(below, drive)
        progress = raid.Raid(below).progress
        return 0 if progress is None and len(self.in_sync) < len(sound) else progress

    def _grow(
        self, order: VolumeOrder, drives: Mapping[str, Drive], below: Block, offline: bool
    ) -> float | None:
        devices, export = Stack(self._id), Export(self._nqn)
        if order.protection is Protection.NONE:
            devices.bring_up(order, drives)
        elif not raid.Raid(below).grow(order.member_bytes):
            return 0
        if order.format is VolumeFormat.EXT4:
            if not offline:
                raise StorageError("could not be grown; that is tried again once it is detached")
            export.withdraw()
            ext4.grow(devices.front(order, below, order.size_bytes, writable=True))
        else:
            devices.front(order, below, order.size_bytes, devices.takes_writes)
            export.announce_size()
        self._record(order.size_bytes, [drives[key] for key in self.in_sync])
        return None

    def _serve(self, order: VolumeOrder, below: Block, portals: Sequence[Portal] | None) -> bool:
        devices, export = Stack(self._id), Export(self._nqn)
        # A growth that was cut short may have been seen by clients, or by the file system.
        size = max(self.size, order.size_bytes if stack.has_room(order, below) else 0)
        if not order.writable and devices.takes_writes and order.format is VolumeFormat.EXT4:
            export.withdraw()
            ext4.replay_journal(devices.front(order, below, size, writable=True))
        front = devices.front(order, below, size, order.writable)
        if portals is not None:
            export.offer(order, front, portals)
        return portals is not None


def _present(order: VolumeOrder, array: Mapping[str, Drive]) -> dict[str, Drive]:
    return {key: array[key] for key in order.members if key and key in array and array[key].disk}


def _on_each(drives: Collection[Drive], step: Callable[[Drive], float]) -> float:
    if not drives:
        return 1
    with ThreadPoolExecutor(len(drives)) as pool:
        return min(pool.map(step, drives))
