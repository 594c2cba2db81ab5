"""Choosing a volume's storage host and its drives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rackweave import store
from rackweave.control.drives import hints
from rackweave.control.scheduling import admission
from rackweave.domain.compositions.plans import Shortage
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.inventory.inventory import Capabilities, DeviceKind, HostRole
from rackweave.domain.states import HostState
from rackweave.domain.volumes.storage_orders import DRIVE_OVERHEAD, MEMBER_OVERHEAD, Protection
from rackweave.domain.volumes.volumes import FEWEST_DRIVES, GIB, MOST_DRIVES
from rackweave.placement import striping
from rackweave.store.records.arrays import ArrayRecord
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.records.volumes import VolumeRecord
from rackweave.store.transaction import Tx

_MOST_VOLUMES = 128


class Request(NamedTuple):
    protection: Protection
    size: int
    width: int | None


class Layout(NamedTuple):
    host: HostRecord
    array: ArrayRecord | None
    members: Sequence[str]
    member_bytes: int
    new_drives: list[DeviceRecord]
    """The members' drives that the array does not have yet."""


@dataclass(frozen=True)
class DeviceCandidate:
    """A possible storage host, with its array if it has one, and the free drives it could get."""

    host: HostRecord
    fabric: Capabilities
    array: ArrayRecord | None
    extra: Sequence[DeviceRecord]

    def free_bytes(self, extra_count: int) -> dict[str, int]:
        added = {d.id: _usable_bytes(d, self.fabric.simulated) for d in self.extra[:extra_count]}
        return (free_bytes(self.array) if self.array else {}) | added

    def lay_out(self, request: Request) -> Layout | None:
        """Lay a volume out on the host's built-in drives and as few pooled ones as will do."""
        for count in range(sum(drive.built_in for drive in self.extra), len(self.extra) + 1):
            free = self.free_bytes(count)
            if stripe := striping.widest(request.protection, request.size, free, request.width):
                new = [drive for drive in self.extra if drive.id in stripe.members]
                return Layout(self.host, self.array, stripe.members, stripe.member_bytes, new)
        return None


def free_bytes(array: ArrayRecord) -> dict[str, int]:
    """For each sound drive that is staying, the size of the largest new member that fits."""
    overhead = 0 if array.simulated else MEMBER_OVERHEAD
    return {
        key: _usable_bytes(array.devices[key], array.simulated)
        - sum(volume.member_bytes + overhead for volume in array.volumes_on(key))
        for key, state in array.drives.items()
        if not (state.leaving or state.lost or array.trouble(key))
    }


def _usable_bytes(drive: DeviceRecord, simulated: bool) -> int:
    overhead = 0 if simulated else DRIVE_OVERHEAD + MEMBER_OVERHEAD
    return int(_gib(drive) * GIB) - overhead


def _gib(drive: DeviceRecord) -> float:
    return drive.capacity_gib or 0


def choose(
    tx: Tx, fabric: FabricRecord, request: Request, host: HostRecord | None, for_admin: bool
) -> Layout:
    """Choose a volume's storage host and drives, or refuse. The caller has locked the fabric."""
    found = [c for c in _candidates(tx, fabric) if host is None or c.host.id == host.id]
    if not for_admin and store.arrays.ids(tx, fabric.id):
        # Volumes count against no quota of hosts, so a member's could otherwise take them all.
        found = [c for c in found if c.array or c.host.effective_role is HostRole.STORAGE]
    for candidate in found:
        if layout := candidate.lay_out(request):
            return layout
    if not found:
        shortage = Shortage(
            fabric=fabric.name, constraint="free_hosts", what="host", wanted=1, free=0
        )
        message = f"{fabric.name}: a volume needs a storage host, and {_why_none(tx, fabric, host)}"
        raise Refusal(Code.INSUFFICIENT_CAPACITY, message, shortages=[shortage])
    raise _too_small(fabric, request, found, hints.about_fabric(tx, fabric, DeviceKind.NVME))


def candidate_for(tx: Tx, array: ArrayRecord, *, is_repair: bool = False) -> DeviceCandidate:
    withheld = admission.kept_from_arrays(tx, array.fabric_id, is_repair=is_repair)
    free = [d for d in store.devices.free_in(tx, array.fabric_id) if d.id not in withheld]
    return _candidate(array.node.host, array.node.capabilities, array, free)


def find_spare(tx: Tx, array: ArrayRecord, volume: VolumeRecord) -> DeviceRecord | None:
    """A drive on which to rebuild a lost member: one of the array's, or else a free one."""
    free = {key: left for key, left in free_bytes(array).items() if key not in volume.members}
    if free and max(free.values()) >= volume.member_bytes:
        return array.devices[max(free, key=free.__getitem__)]
    for is_repair in (False, True):  # A drive that is booked is the last resort.
        extra = candidate_for(tx, array, is_repair=is_repair).extra
        fitting = [d for d in extra if _usable_bytes(d, array.simulated) >= volume.member_bytes]
        if fitting:
            break
    # Prefer a drive as large as the others, which can also take the other volumes' members.
    usual = max(map(_gib, array.devices.values()))
    return min(fitting, key=lambda d: (_gib(d) < usual, abs(_gib(d) - usual)), default=None)


def _can_serve(tx: Tx, fabric: FabricRecord, host: HostRecord) -> bool:
    has_agent = host.agent_inventory is not None and host.agent_is_online(tx.now)
    return has_agent or fabric.capabilities.simulated


def _why_none(tx: Tx, fabric: FabricRecord, host: HostRecord | None) -> str:
    if host is None:
        return "no host is free" if fabric.capabilities.simulated else "no free host has an agent"
    if host.state is not HostState.FREE:
        return f"{host.name} is {host.state}"
    why = "is booked" if _can_serve(tx, fabric, host) else "has no agent"
    return f"{host.name} {why}"


def _candidates(tx: Tx, fabric: FabricRecord) -> Iterator[DeviceCandidate]:
    """Yield possible hosts: those with arrays, then free `storage` hosts, then other free ones."""
    kept = admission.kept_from_arrays(tx, fabric.id)
    free = [d for d in store.devices.free_in(tx, fabric.id) if d.id not in kept]
    for array_id in store.arrays.ids(tx, fabric.id):
        array = store.arrays.load(tx, array_id)
        is_closed = array.is_ending or array.composition.ignore_agent
        if not is_closed and array.node.host.in_service and len(array.volumes) < _MOST_VOLUMES:
            yield _candidate(array.node.host, fabric.capabilities, array, free)
    with_gpus = {d.attached_host_id for d in free if d.built_in and d.kind is DeviceKind.GPU}
    # Compositions take hosts from the front of the list, so volumes take them from the back.
    hosts = store.hosts.of_fabric(tx, fabric.id)[::-1]
    hosts.sort(key=lambda host: (host.effective_role is not HostRole.STORAGE, host.id in with_gpus))
    for host in hosts:
        if host.state is HostState.FREE and host.id not in kept and _can_serve(tx, fabric, host):
            yield _candidate(host, fabric.capabilities, None, free)


def _candidate(
    host: HostRecord, fabric: Capabilities, array: ArrayRecord | None, free: Sequence[DeviceRecord]
) -> DeviceCandidate:
    """List the drives that a host could add: built-in ones first, then the largest pooled ones."""
    drives = [d for d in free if d.kind is DeviceKind.NVME and d.capacity_gib]
    own = [d for d in drives if d.built_in and d.attached_host_id == host.id]
    reachable = (d for d in drives if d.reachable_from is None or host.id in d.reachable_from)
    pooled = sorted((d for d in reachable if not d.built_in), key=_gib, reverse=True)
    held = array.node.devices if array else []
    if not host.can_hot_plug(fabric):
        pooled = []
    elif limit := host.effective_device_limit:
        pooled = pooled[: max(limit - sum(not d.built_in for d in held), 0)]
    extra = [*(own if host.effective_role is HostRole.STORAGE else ()), *pooled]
    return DeviceCandidate(host, fabric, array, extra[: max(MOST_DRIVES - len(held), 0)])


def _too_small(
    fabric: FabricRecord, request: Request, candidates: Sequence[DeviceCandidate], notes: list[str]
) -> Refusal:
    protection, size, width = request
    spaces = [candidate.free_bytes(len(candidate.extra)) for candidate in candidates]
    most = max(striping.largest(protection, space, width) for space in spaces)
    drives = max(sum(left > 0 for left in space.values()) for space in spaces)
    if drives < (fewest := width or FEWEST_DRIVES[protection]):
        what, wanted, free = f"nvme with room, for {protection}", fewest, drives
    else:
        what, wanted, free = f"GiB of {protection}", -(-size // GIB), most // GIB
    shortage = Shortage(
        fabric=fabric.name, constraint="free_devices", what=what, wanted=wanted, free=free
    )
    message = f"{fabric.name}: wanted {wanted:,} {what}, {free:,} free"
    others = [p for p in Protection if any(striping.largest(p, space) >= size for space in spaces)]
    if others and protection not in others:
        message += f"; it would fit as {' or '.join(reversed(others))}"
    return Refusal(Code.INSUFFICIENT_CAPACITY, "; ".join([message, *notes]), shortages=[shortage])
