"""Allocating a drive's space, and which members a RAID can lose."""

from itertools import combinations, pairwise

import pytest

from rackweave.agent.storage import label as labels
from rackweave.agent.storage.label import COPY_BYTES, MARGIN, Label, Member
from rackweave.agent.storage.raid import survives
from rackweave.agent.storage.tools import StorageError
from rackweave.domain.volumes.storage_orders import DRIVE_OVERHEAD, MEMBER_UNIT, Protection

DRIVE = 10 * MEMBER_UNIT + 2 * MARGIN + 512


def given(label, volume, units):
    member = label.extended(volume, units * MEMBER_UNIT, DRIVE)
    return label.model_copy(update={"members": {**label.members, volume: member}})


def test_members_grow_into_gaps_and_fill_a_drive_without_overlap():
    label = given(given(given(Label(array="a", drive="d"), "x", 2), "y", 3), "z", 1)
    first = label.members["z"].extents[0]
    del label.members["x"]

    label = given(given(label, "z", 4), "y", 6)

    assert label.members["z"].extents[0] == first
    assert [member.length // MEMBER_UNIT for member in label.members.values()] == [6, 4]
    extents = sorted(extent for member in label.members.values() for extent in member.extents)
    assert all(sum(one) == other[0] for one, other in pairwise(extents))
    assert (extents[0][0], sum(extents[-1])) == (MARGIN, DRIVE - 512 - MARGIN)
    assert 2 * MARGIN + MEMBER_UNIT <= DRIVE_OVERHEAD
    with pytest.raises(StorageError, match="4 MiB short"):
        given(label, "x", 1)


def test_part_of_a_member_is_found_across_its_extents():
    member = Member(extents=[(500, 10), (100, 20), (900, 5)])

    assert list(member.between(5, 32)) == [(505, 5), (100, 20), (900, 2)]


def test_after_a_torn_write_the_previous_label_is_used():
    drive = bytearray(2 * COPY_BYTES)
    assert labels.decode(bytes(drive)) is None
    old, new = (Label(array="a", drive="d", generation=n) for n in (7, 8))
    for label in (old, new):
        drive[label.offset : label.offset + len(label.encode())] = label.encode()
    assert labels.decode(bytes(drive)) == new

    drive[new.offset + len(new.encode()) - 3] ^= 1

    assert labels.decode(bytes(drive)) == old


@pytest.mark.parametrize(
    ("protection", "width", "bearable"),
    [
        (Protection.RAID1, 3, []),
        (Protection.RAID1, 4, [(0, 2), (0, 3), (1, 2), (1, 3)]),
        (Protection.RAID1, 5, [(0, 2), (0, 3), (1, 3), (1, 4), (2, 4)]),
        (Protection.RAID5, 4, []),
        (Protection.RAID6, 4, list(combinations(range(4), 2))),
    ],
)
def test_which_two_members_may_be_lost(protection, width, bearable):
    slots = set(range(width))

    pairs = [p for p in combinations(slots, 2) if survives(protection, width, slots - set(p))]

    assert pairs == bearable
