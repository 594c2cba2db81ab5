"""One drive of the array: finding it, labelling it, allocating its space, and releasing it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rackweave.agent.host.cleaning import contents
from rackweave.agent.host.detaching.usage import Usage
from rackweave.agent.host.discovery.cards import Card, Scanner
from rackweave.agent.storage import label as labels
from rackweave.agent.storage import mapper
from rackweave.agent.storage.disk import BLOCK, Disk
from rackweave.agent.storage.label import COPY_BYTES, MARGIN, Label, Member
from rackweave.agent.storage.tools import StorageError, checked, run
from rackweave.domain.volumes.storage_orders import DriveOrder, DriveStatus

GRACE_SECONDS = 60
"""How long a drive may take to appear, as after a reboot."""
_SLICE_BYTES = 4 * 2**30
"""How much is zeroed in one pass, so that the volume's other work is not kept waiting."""
_ROOT = Path("/")


class Drive:
    def __init__(self, array_id: str, drive_id: str) -> None:
        self.id = drive_id
        self._array = array_id
        self.disk: Disk | None = None
        """The open device, while the drive is present and has our label."""
        self._label = Label(array=array_id, drive=drive_id)
        self._lock = threading.Lock()
        self._appear_by = time.monotonic() + GRACE_SECONDS
        self._scanned = False
        self.fault: str | None = None

    @property
    def is_awaited(self) -> bool:
        return self.disk is None and time.monotonic() < self._appear_by

    @property
    def is_unknown(self) -> bool:
        return self.is_awaited and not self._scanned

    def converge(self, order: DriveOrder) -> DriveStatus | None:
        """Bring the drive to the ordered state. Returns None once it has left the array."""
        checked("an id", self.id, r"\w{1,40}")
        if self.disk is not None and not self.disk.is_there:
            self.disk, self.fault, self._appear_by = None, None, 0
        if order.leaving:
            return self._leave(order)
        try:
            if self.disk is not None:
                self.disk.read(0, BLOCK)  # Without a read, an idle array would not notice a fault.
            elif refusal := self._join(order):
                return refusal
        except OSError as error:
            if not order.joined:
                raise
            self.fault = f"gives errors: {error.strerror}"
        finally:
            self._scanned = True
        return DriveStatus(id=self.id, joined=True, failed=bool(self.fault), problem=self.fault)

    def _join(self, order: DriveOrder) -> DriveStatus | None:
        """Open and label the drive. Returns None on success, or a status that says why not."""
        card = _card(order.identity)
        if card is None or (device := card.largest_disk) is None:
            late = self.is_awaited
            problem = "has not appeared on its host yet" if late else "is gone from its host"
            return DriveStatus(id=self.id, joined=order.joined, failed=not late, problem=problem)
        users = [] if order.joined else Usage(_ROOT).users(card)
        if users:
            raise StorageError(f"{users[0]}, so it was left alone")
        disk = Disk(Path("/dev", device[0]))
        found = labels.decode(disk.read(0, 2 * COPY_BYTES))
        if order.joined:
            if found is None or (found.array, found.drive) != (self._array, self.id):
                problem = "has lost its label: something else has written to it"
                return DriveStatus(id=self.id, joined=True, failed=True, problem=problem)
        else:
            if what := _data_on(disk, found, order.was_blank):
                if not order.overwrite:
                    problem = f"is not blank ({what} data), so it was left alone"
                    return DriveStatus(id=self.id, has_unknown_data=True, problem=problem)
                run("wipefs", "--all", disk.path)
            disk.zero(disk.size - MARGIN, MARGIN)
            disk.zero(0, MARGIN)
            found = Label(array=self._array, drive=self.id)
            disk.write(found.offset, found.encode())
        self._label, self.fault, self.disk = found, None, disk
        return None

    def _leave(self, order: DriveOrder) -> DriveStatus | None:
        if any(name.endswith(f"-{self.id}") for name in mapper.names()):
            return DriveStatus(id=self.id, joined=order.joined, failed=self.disk is None)
        try:
            if self.disk is None and order.joined and not self._scanned:
                self._join(order)
            # Keep the label while it has members, so that their data is not taken for free space.
            if self.disk is not None and not self._label.members:
                self.disk.zero(0, MARGIN)
        except OSError:
            pass  # A drive may leave even if it is dead.
        self.disk, self._scanned = None, True
        return None

    def member(self, volume: str) -> Member | None:
        return self._label.members.get(volume) if self.disk else None

    def update_member(self, volume: str, **changes: object) -> None:
        with self._lock:
            member = self._label.members[volume]
            if (changed := member.model_copy(update=changes)) != member:
                self._store(volume, changed)

    def allocate(self, volume: str, length: int) -> float:
        """Allocate the volume's member and zero its next slice. Returns the fraction done."""
        with self._lock:
            member = self._label.members.get(volume, Member())
            if member.length < length:
                member = self._label.extended(volume, length, self._present().size)
                self._store(volume, member)
        end = self._zero_from(member, member.zeroed)
        self.update_member(volume, zeroed=end)
        return end / member.length

    def wipe(self, volume: str) -> float:
        """Zero the member's next slice, and free it after the last. Returns the fraction done."""
        if (member := self._label.members.get(volume)) is None:
            return 1
        try:
            end = self._zero_from(member, member.wiped)
            with self._lock:
                rest = member.model_copy(update={"wiped": end})
                self._store(volume, rest if end < member.length else None)
        except OSError:
            return 1  # The drive is now reported as failed, and its label still lists the data.
        return end / member.length

    def _zero_from(self, member: Member, start: int) -> int:
        end = min(start + _SLICE_BYTES, member.length)
        for extent in member.between(start, end):
            with self._recording_faults():
                self._present().zero(*extent)
        return end

    def _present(self) -> Disk:
        if (disk := self.disk) is None:
            raise StorageError("is held up: one of its drives has gone")
        return disk

    def _store(self, volume: str, member: Member | None) -> None:
        members = {key: value for key, value in self._label.members.items() if key != volume}
        members |= {volume: member} if member else {}
        label = self._label.model_copy(
            update={"members": members, "generation": self._label.generation + 1}
        )
        with self._recording_faults():
            self._present().write(label.offset, label.encode())
        self._label = label

    @contextmanager
    def _recording_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.fault = f"gives errors: {error.strerror}"
            raise


def _card(identity: str) -> Card | None:
    found = [card for card in Scanner(_ROOT, ask_nvml=dict).scan() if card.identity == identity]
    if len(found) > 1:
        raise StorageError("cannot be told from another drive with the same serial")
    return found[0] if found else None


def _data_on(disk: Disk, found: Label | None, was_blank: bool) -> str | None:
    """The kind of data that the drive may hold, or None if it is blank."""
    marks = contents.marks(run("blkid", *contents.PROBE, disk.path, allowed=contents.PROBED))
    if marks:
        return contents.kind_of_data(marks)
    if found is not None and found.members:  # blkid does not know our label.
        return "Rackweave volume"
    return None if was_blank else "unknown"
