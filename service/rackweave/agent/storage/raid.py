"""The md array of a protected volume."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rackweave.agent.host.discovery.pci import read
from rackweave.agent.retry import poll
from rackweave.agent.storage.disk import BLOCK, peek
from rackweave.agent.storage.mapper import CHUNK, Block
from rackweave.agent.storage.tools import StorageError, modprobe, run, write
from rackweave.domain.volumes.storage_orders import MEMBER_UNIT, Protection

_LEVELS = {Protection.RAID1: "10", Protection.RAID5: "5", Protection.RAID6: "6"}
_COMMON_OPTIONS = ("--config=none", "--homehost=rackweave", "--run")
_MAGIC = bytes.fromhex("fc4e2ba9")
_EJECT_SECONDS = 5
_SLACK = 3 * 2**20
"""Extra bytes on each member, for the margins around the volume."""


def survives(protection: Protection, width: int, slots: Collection[int]) -> bool:
    """Whether the members in these slots hold all of the data."""
    if protection is Protection.RAID1:
        # A chunk's two copies are on neighbours. With an odd width the pairs wrap around.
        pairs = ((first % width, (first + 1) % width) for first in range(0, 2 * width, 2))
        return all(one in slots or other in slots for one, other in pairs)
    return width - len(slots) <= {Protection.RAID5: 1, Protection.RAID6: 2}.get(protection, 0)


def _mdadm(*arguments: str | Path) -> None:
    run("mdadm", *arguments)


def _load(protection: Protection) -> None:
    modprobe("raid10" if protection is Protection.RAID1 else "raid456")


def _kib(member_bytes: int) -> int:
    return (member_bytes + _SLACK) // 1024


@dataclass(frozen=True)
class Raid:
    block: Block

    def _attribute(self, name: str) -> str:
        return read(self.block.folder / "md" / name)

    @property
    def is_running(self) -> bool:
        return self._attribute("array_state") not in ("", "clear", "inactive")

    def state(self, member: Block) -> set[str]:
        """Return md's state flags for the member, or nothing if it is not in the array."""
        return set(self._attribute(f"dev-{member.name}/state").split(",")) - {""}

    def slot(self, member: Block) -> int | None:
        """Return the member's slot in the array, or None unless it is in sync."""
        slot, state = self._attribute(f"dev-{member.name}/slot"), self.state(member)
        return int(slot) if slot.isdigit() and "in_sync" in state else None

    @property
    def progress(self) -> float | None:
        if self._attribute("sync_action") not in ("recover", "resync"):
            return None
        done, _, total = self._attribute("sync_completed").partition(" / ")
        return min(1, int(done) / int(total)) if total and int(total) else 0

    def add(self, member: Block) -> None:
        _mdadm("--manage", self.block.node, "--add", member.node)

    def eject(self, member: Block) -> None:
        state = self.block.folder / f"md/dev-{member.name}/state"

        def remove() -> bool:
            with suppress(OSError):
                write(state, "faulty")
                write(state, "remove")
                return True
            return False

        # md releases the member a moment after the fault, once its own I/O has ended.
        if not poll(lambda: not state.exists() or remove(), _EJECT_SECONDS):
            raise StorageError(f"is held up: {self.block.name} does not let go of a lost member")

    def grow(self, member_bytes: int) -> bool:
        """Grow the array into zeroed space, which needs no resync. False while md is syncing."""
        if int(self._attribute("component_size")) < _kib(member_bytes):
            if self._attribute("sync_action") != "idle":
                return False
            _mdadm("--grow", self.block.node, f"--size={_kib(member_bytes)}", "--assume-clean")
        return True

    def stop(self) -> None:
        _mdadm("--stop", self.block.node)


def over(members: Iterable[Block]) -> Raid | None:
    holders = (holder for member in members for holder in member.folder.glob("holders/md*"))
    return next((Raid(Block(holder.name)) for holder in holders), None)


def create(name: str, protection: Protection, members: Sequence[Block], member_bytes: int) -> None:
    """Create the array. The members must be zeroed, so that no initial sync is needed."""
    _load(protection)
    _mdadm(
        *("--create", f"/dev/md/{name}", *_COMMON_OPTIONS),
        *("--metadata=1.2", "--assume-clean", "--bitmap=internal", "--bitmap-chunk=64M"),
        f"--level={_LEVELS[protection]}",
        f"--raid-devices={len(members)}",
        f"--chunk={CHUNK // 1024}",
        f"--data-offset={MEMBER_UNIT // 1024}K",
        f"--size={_kib(member_bytes)}",
        *(member.node for member in members),
    )


def assemble(name: str, protection: Protection, members: Sequence[Block]) -> None:
    """Assemble the array, never with --force: if md doubts the data, we do not serve it."""
    _load(protection)
    # A spare that was being zeroed has no superblock yet, and would make mdadm give up.
    nodes = [member.node for member in members if peek(member.node, BLOCK).startswith(_MAGIC)]
    if not nodes:
        raise StorageError("has lost all of its members")
    try:
        _mdadm("--assemble", f"/dev/md/{name}", *_COMMON_OPTIONS, *nodes)
    except StorageError:
        if half_made := over(members):
            half_made.stop()
        raise
