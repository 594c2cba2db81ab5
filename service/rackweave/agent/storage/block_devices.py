"""A volume's block devices, from the bottom: members, RAID or stripes, and the exported device."""

from collections.abc import Mapping
from pathlib import Path

from rackweave.agent.storage import mapper, raid
from rackweave.agent.storage.drive import Drive
from rackweave.agent.storage.mapper import Block
from rackweave.agent.storage.tools import StorageError, checked
from rackweave.domain.volumes.storage_orders import Protection, VolumeOrder


class TooManyDrivesLost(StorageError):
    def __init__(self) -> None:
        super().__init__("has lost more drives than its protection covers")


class BlockDevices:
    """One volume's block devices. `drives` arguments are its present drives, in member order."""

    def __init__(self, volume_id: str) -> None:
        self._id = checked("an id", volume_id, r"\w{1,32}")
        self._top = f"{mapper.PREFIX}{volume_id}"
        self._stripes = f"{self._top}.stripes"

    def _members(self) -> dict[str, Block]:
        prefix = f"{self._top}-"
        found = mapper.names().items()
        return {name.removeprefix(prefix): b for name, b in found if name.startswith(prefix)}

    @property
    def is_up(self) -> bool:
        return mapper.find(self._top) is not None

    @property
    def takes_writes(self) -> bool:
        top = mapper.find(self._top)
        return top is None or "error_writes" not in top[1]

    def _map(self, drive: Drive) -> Block:
        disk, member = drive.disk, drive.member(self._id)
        if disk is None or member is None:
            raise StorageError("is held up: one of its drives has gone")
        table = mapper.joined(disk.number, member.between(0, member.zeroed))
        return mapper.ensure(f"{self._top}-{drive.id}", table)

    def _is_on(self, drive: Drive | None) -> bool:
        """Whether the member's mapping points to this drive. False if its device number changed."""
        disk = drive.disk if drive else None
        found = mapper.find(f"{self._top}-{drive.id}") if drive else None
        return disk is not None and found is not None and f" {disk.number} " in found[1]

    def create(self, order: VolumeOrder, drives: Mapping[str, Drive]) -> Block:
        members = [self._map(drive) for drive in drives.values()]
        if order.protection is not Protection.NONE:
            raid.create(self._id, order.protection, members, order.member_bytes)
        return self.bring_up(order, drives)[0]

    def bring_up(self, order: VolumeOrder, drives: Mapping[str, Drive]) -> tuple[Block, list[str]]:
        """Assemble the members. Return the combined device, and the ids of the in-sync drives."""
        holding = {key: d for key, d in drives.items() if (m := d.member(self._id)) and m.zeroed}
        mapped = self._members()
        lost = [key for key in mapped if not self._is_on(holding.get(key))]
        if order.protection is Protection.NONE:
            if lost or len(holding) < len(order.members):
                raise TooManyDrivesLost
            members = [self._map(drive) for drive in holding.values()]
            return mapper.ensure(self._stripes, mapper.striped(members)), list(holding)
        array = raid.over(mapped.values())
        if array is None or not array.is_running:
            self.take_down()
            raid.assemble(self._id, order.protection, [self._map(d) for d in holding.values()])
            mapped, lost = self._members(), []
            if (array := raid.over(mapped.values())) is None:
                raise TooManyDrivesLost
        slots = {key: array.slot(block) for key, block in mapped.items() if key not in lost}
        for key in slots:
            if "faulty" in array.state(mapped[key]):
                drives[key].fault = "gives errors: its RAID has given up on it"
        whole = {key: slot for key, slot in slots.items() if slot is not None}
        if not raid.survives(order.protection, len(order.members), set(whole.values())):
            raise TooManyDrivesLost
        for key in lost:
            array.eject(mapped[key])
            mapper.remove(f"{self._top}-{key}")
        return array.block, [key for key in holding if key in whole]

    def add_member(self, array: Block, drive: Drive) -> None:
        """Map the zeroed part of the member, and add it to the RAID if it is not there yet."""
        member = self._map(drive)
        if not raid.Raid(array).state(member):
            raid.Raid(array).add(member)

    def map_top(self, order: VolumeOrder, below: Block, size: int, writable: bool) -> Path:
        return mapper.ensure(self._top, mapper.window(below, _margin(order), size, writable)).node

    def take_down(self) -> None:
        """Remove the block devices. The data on the drives is unchanged."""
        mapper.remove(self._top)
        mapper.remove(self._stripes)
        members = self._members()
        if array := raid.over(members.values()):
            array.stop()
        for key in members:
            mapper.remove(f"{self._top}-{key}")


def _margin(order: VolumeOrder) -> int:
    """The bytes of padding before the volume: whole stripes that hide client signatures from md."""
    parity = {Protection.RAID5: 1, Protection.RAID6: 2}.get(order.protection, 0)
    return (len(order.members) - parity) * 2**20


def has_room(order: VolumeOrder, below: Block) -> bool:
    return below.size >= _margin(order) + order.size_bytes
