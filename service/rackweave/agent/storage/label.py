"""The label at the start of each drive: which array owns it, and where its members lie.

There are two copies, written in turn, so that a torn write leaves the one before.
"""

import hashlib
import struct
from collections.abc import Iterator

from pydantic import Field

from rackweave.agent.storage.tools import StorageError
from rackweave.domain.common.values import View
from rackweave.domain.volumes.storage_orders import MEMBER_UNIT

COPY_BYTES = 2**18
MARGIN = MEMBER_UNIT
"""Bytes left free at both ends of the drive, where other software looks for its signatures."""
_MAGIC = b"RACKWEAVE-DRIVE1"
_HEAD = struct.Struct("<16s32sI")

Extent = tuple[int, int]
"""A start and a length, in bytes."""


class Member(View):
    """One volume's share of a drive."""

    extents: list[Extent] = Field(default_factory=list)
    zeroed: int = 0
    """How many bytes have been cleared of earlier data. Only those are ever mapped."""
    begun: bool = False
    """Whether creating the volume got as far as writing to this member."""
    volume_bytes: int = 0
    """The volume's size when it was last complete."""
    wiped: int = 0
    """How many bytes have been zeroed since the volume's deletion began."""

    @property
    def length(self) -> int:
        return sum(length for _, length in self.extents)

    def between(self, start: int, end: int) -> Iterator[Extent]:
        """Yield the extents on the drive that hold this byte range of the member."""
        position = 0
        for offset, length in self.extents:
            low, high = max(start, position), min(end, position + length)
            if low < high:
                yield offset + low - position, high - low
            position += length


class Label(View):
    array: str
    drive: str
    generation: int = 0
    members: dict[str, Member] = Field(default_factory=dict)

    @property
    def offset(self) -> int:
        return self.generation % 2 * COPY_BYTES

    def encode(self) -> bytes:
        body = self.model_dump_json().encode()
        if _HEAD.size + len(body) > COPY_BYTES:
            raise StorageError("is in too many pieces for a drive's label")
        return _HEAD.pack(_MAGIC, hashlib.sha256(body).digest(), len(body)) + body

    def extended(self, volume: str, length: int, drive_bytes: int) -> Member:
        """Return the volume's member, with free space added to bring it to this length."""
        member = self.members.get(volume, Member())
        extents, needed, position = list(member.extents), length - member.length, MARGIN
        end = drive_bytes // MEMBER_UNIT * MEMBER_UNIT - MARGIN
        taken = sorted(extent for other in self.members.values() for extent in other.extents)
        for start, size in [*taken, (end, 0)]:
            if (piece := min(needed, start - position)) > 0:
                if extents and sum(extents[-1]) == position:
                    extents[-1] = (extents[-1][0], extents[-1][1] + piece)
                else:
                    extents.append((position, piece))
                needed -= piece
            position = start + size
        if needed > 0:
            raise StorageError(f"does not fit: a drive is {needed // 2**20} MiB short")
        return member.model_copy(update={"extents": extents})


def decode(start_of_drive: bytes) -> Label | None:
    copies = []
    for offset in (0, COPY_BYTES):
        magic, digest, length = _HEAD.unpack_from(start_of_drive, offset)
        body = start_of_drive[offset + _HEAD.size :][:length]
        if magic == _MAGIC and hashlib.sha256(body).digest() == digest:
            copies.append(Label.model_validate_json(body))
    return max(copies, key=lambda label: label.generation, default=None)
