"""Describes the hardware behind a resource block or an endpoint."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import Health
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.resource import Resource

_BY_PROCESSOR_TYPE = {"GPU": DeviceKind.GPU, "FPGA": DeviceKind.FPGA}
_BY_ENTITY_TYPE = {
    "DisplayController": DeviceKind.GPU,
    "Drive": DeviceKind.NVME,
    "NetworkController": DeviceKind.NIC,
    "AccelerationFunction": DeviceKind.FPGA,
    "Memory": DeviceKind.MEMORY,
}
_BY_PCI_CLASS = {"03": DeviceKind.GPU, "0108": DeviceKind.NVME, "02": DeviceKind.NIC}
_BLOCK_PARTS = ("Processors", "Memory", "EthernetInterfaces", "NetworkInterfaces")
_GENERATIONS = {f"Gen{number}": number for number in range(1, 8)}


class Erase(NamedTuple):
    """One request that erases a drive, or a region of memory."""

    target: str
    parameters: tuple[tuple[str, str], ...] = ()

    @property
    def key(self) -> str:
        return " ".join([self.target, *(value for _, value in self.parameters if value)])


@dataclass(frozen=True, kw_only=True)
class Hardware:
    kind: DeviceKind
    model: str
    serial: str | None
    memory_gib: float | None = None
    capacity_gib: float | None
    link_generation: int | None = None
    link_lanes: int | None = None
    health: Health
    sources: frozenset[str]
    """The URIs of the resources that describe it."""
    drives: tuple[Resource, ...] = ()
    """Every part that keeps data without power, whether or not the device itself is a drive."""
    erases: tuple[Erase, ...] = ()
    """The requests that erase all of it. Empty if a part has none: a partial erase is useless."""

    @property
    def volumes(self) -> set[str]:
        return {volume for drive in self.drives for volume in drive.links("Links", "Volumes")}


def erases_of(part: Resource) -> list[Erase]:
    """The requests that erase all of a drive or a memory module. Empty if there are none."""
    if target := part.action("Drive.SecureErase"):
        return [Erase(target)]
    erases = [erase_of_region(part, region) for region in part.parts("Regions")]
    is_whole = _total(part.parts("Regions"), "SizeMiB") >= (part.size("CapacityMiB") or 0)
    return list(filter(None, erases)) if is_whole and all(erases) else []


def erase_of_region(module: Resource, region: Resource) -> Erase | None:
    """We know no passphrase, and a wrong one counts towards locking the module."""
    target = module.action("Memory.OverwriteUnit") or module.action("Memory.SecureEraseUnit")
    number = region.text("RegionId")
    if not (target and number) or region.flag("PassphraseEnabled"):
        return None
    return Erase(target, (("Passphrase", ""), ("RegionId", number)))


def part_links(block: Resource) -> list[str]:
    return [uri for name in (*_BLOCK_PARTS, "Drives", "Storage") for uri in block.links(name)]


def why_unused(reader: Reader, owner: Resource) -> str:
    """Say why a block or an endpoint is no device."""
    linked = owner.parts("ConnectedEntities")
    parts = [*_drives_in(reader, owner), *reader.parts(owner, "Processors")]
    parts += [part for entity in linked for part in reader.parts(entity, "EntityLink")]
    if _is_absent(owner) or (parts and all(map(_is_absent, parts))):
        return "its slot is empty"
    if any(part.failure for part in parts):
        return "its kind is unknown, because a part of it cannot be read"
    kinds = {f"{kind} drives" for part in parts if (kind := part.text("Protocol"))}
    kinds |= {f"{kind} processors" for part in parts if (kind := part.text("ProcessorType"))}
    kinds |= {"SimpleStorage disks"} if owner.links("SimpleStorage") else set()
    kinds = kinds or {kind for entity in linked if (kind := entity.text("EntityType"))}
    found = ", ".join(sorted(kinds or owner.words("ResourceBlockType"))) or "nothing"
    return f"it holds no GPU, FPGA, NVMe drive, NIC or memory to give out (found: {found})"


def of_block(reader: Reader, block: Resource) -> Hardware | None:
    """Return None for hardware that Rackweave does not pool, such as SAS disks."""
    return _with_drives(reader, _describe_block(reader, block), _storage_in(reader, block))


def parts_of_block(reader: Reader, block: Resource) -> frozenset[str]:
    """The URIs of the block, of the hardware in it, and of the volumes on its drives."""
    drives = _drives_in(reader, block)
    volumes = [volume for drive in drives for volume in drive.links("Links", "Volumes")]
    others = [uri for name in _BLOCK_PARTS for uri in block.links(name)]
    return frozenset({block.uri, *(drive.uri for drive in drives), *volumes, *others})


def entities(endpoint: Resource) -> set[str]:
    """The URIs of the hardware that an endpoint stands for."""
    connected = endpoint.parts("ConnectedEntities")
    return {uri for entity in connected for uri in entity.links("EntityLink")}


def _describe_block(reader: Reader, block: Resource) -> Hardware | None:
    processors = reader.parts(block, "Processors")
    for processor_type, kind in _BY_PROCESSOR_TYPE.items():
        if found := [p for p in processors if p.text("ProcessorType") == processor_type]:
            return _describe(reader, kind, block, found)
    drives = _drives_in(reader, block)
    if any(drive.text("Protocol") == "NVMe" for drive in drives):
        return _describe(reader, DeviceKind.NVME, block, drives)
    # Some services state no type, so a block with only one sort of part is judged by that.
    types = block.words("ResourceBlockType")
    has_ports = block.links("NetworkInterfaces") or block.links("EthernetInterfaces")
    is_bare = not (processors or drives or block.links("Storage") or block.links("SimpleStorage"))
    if "Network" in types or (is_bare and has_ports and "Memory" not in types):
        interfaces = reader.parts(block, "NetworkInterfaces")
        adapters = [a for i in interfaces for a in reader.parts(i, "Links", "NetworkAdapter")]
        ports = adapters or reader.parts(block, "EthernetInterfaces")
        return _describe(reader, DeviceKind.NIC, block, ports)
    if ("Memory" in types and not processors) or (is_bare and block.links("Memory")):
        return _describe(reader, DeviceKind.MEMORY, block, reader.parts(block, "Memory"))
    return None


def of_endpoint(reader: Reader, endpoint: Resource) -> Hardware | None:
    for entity in endpoint.parts("ConnectedEntities"):
        part = _linked(reader, entity)
        if kind := _kind_of(entity, part):
            pci = entity.parts("EntityPciId") or endpoint.parts("PciId")
            ids = [id_ for p in pci for key in ("VendorId", "DeviceId") if (id_ := p.text(key))]
            found = _describe(reader, kind, endpoint, [part] if part else [], ":".join(ids))
            return _with_drives(reader, found, _storage_behind(reader, endpoint))
    return None


def of_drive(reader: Reader, drive: Resource) -> Hardware | None:
    if drive.text("Protocol") != "NVMe":
        return None
    return _with_drives(reader, _describe(reader, DeviceKind.NVME, drive, [drive]), [drive])


def _drives_in(reader: Reader, block: Resource) -> list[Resource]:
    owners = (block, *reader.parts(block, "Storage"))
    return list({d.uri: d for owner in owners for d in reader.parts(owner, "Drives")}.values())


def _storage_in(reader: Reader, block: Resource) -> list[Resource]:
    """All that stores data. Only drives can be erased, so any other part prevents an erase."""
    return [
        *_drives_in(reader, block),
        *(s for s in reader.parts(block, "Storage") if s.value("Drives") is None),
        *(disk for s in reader.parts(block, "SimpleStorage") for disk in s.parts("Devices")),
        *(s for s in reader.parts(block, "SimpleStorage") if s.failure),
        *filter(_is_persistent, reader.parts(block, "Memory")),
    ]


def _storage_behind(reader: Reader, endpoint: Resource) -> list[Resource]:
    """All that stores data. An entity with no link has no erase action, and prevents an erase."""
    drives, others = [], []
    for entity in endpoint.parts("ConnectedEntities"):
        part = _linked(reader, entity) or entity
        if entity.text("EntityType") == "Drive" or _kind_of(entity, part) is DeviceKind.NVME:
            drives.append(part)
        elif entity.text("EntityType") in ("Volume", "StorageSubsystem") or (
            (entity.text("EntityType") == "Memory" or not part.failure) and _is_persistent(part)
        ):
            others.append(part)
    # Beside a drive, a volume or a subsystem is another view of that drive.
    return drives or others


def _is_persistent(memory: Resource) -> bool:
    """Memory that we are forbidden to read may be persistent."""
    is_nvdimm = (memory.text("MemoryType") or "").startswith(("NVDIMM", "IntelOptane"))
    return is_nvdimm or bool(memory.size("NonVolatileSizeMiB")) or memory.is_forbidden


def _with_drives(
    reader: Reader, found: Hardware | None, drives: Iterable[Resource]
) -> Hardware | None:
    if found is None:
        return None
    stores = present = [drive for drive in drives if not _is_absent(drive)]
    if found.kind is DeviceKind.MEMORY:
        stores = [*present, *map(reader.part, sorted(found.sources))]
    erases = [erases_of(store) for store in stores]
    return replace(
        found,
        drives=tuple(present),
        sources=found.sources.union(drive.uri for drive in present),
        erases=tuple(dict.fromkeys(chain(*erases))) if all(erases) else (),
    )


def _linked(reader: Reader, entity: Resource) -> Resource | None:
    return next(iter(reader.parts(entity, "EntityLink")), None)


def _kind_of(entity: Resource, part: Resource | None) -> DeviceKind | None:
    if part and part.text("Protocol") in ("SAS", "SATA"):
        return None
    if part and (kind := _BY_PROCESSOR_TYPE.get(part.text("ProcessorType") or "")):
        return kind
    if kind := _BY_ENTITY_TYPE.get(entity.text("EntityType") or ""):
        return kind
    code = entity.text("EntityPciId", "ClassCode") or entity.text("PciClassCode")
    digits = (code or (part and part.text("ClassCode")) or "").lower().removeprefix("0x")
    return next((kind for start, kind in _BY_PCI_CLASS.items() if digits.startswith(start)), None)


def _describe(
    reader: Reader, kind: DeviceKind, owner: Resource, parts: Sequence[Resource], pci_id: str = ""
) -> Hardware | None:
    """Return None for an empty slot."""
    parts_present = [part for part in parts if not _is_absent(part)]
    if _is_absent(owner) or (parts and not parts_present):
        return None
    cards = [card for p in parts_present[:1] for card in reader.parts(p, "Links", "PCIeDevice")]
    sources = [*parts_present, *cards]
    is_drive = kind is DeviceKind.NVME
    lanes = next(filter(None, (s.size("PCIeInterface", "LanesInUse") for s in sources)), 0)
    mebibytes = sum(_mebibytes(reader, part) for part in parts_present)
    capacity = _total(parts_present, "CapacityBytes") if is_drive else 0
    if kind is DeviceKind.MEMORY:
        capacity = mebibytes * 2**20
    return Hardware(
        kind=kind,
        model=_first(sources, "Model") or pci_id or "unknown",
        serial=_first(sources, "SerialNumber") or _first(sources, "PermanentMACAddress"),
        memory_gib=round(mebibytes / 2**10, 2) or None,
        capacity_gib=round(capacity / 2**30, 2) or None,
        link_generation=_GENERATIONS.get(_first(sources, "PCIeInterface", "PCIeType") or ""),
        link_lanes=int(lanes) if 1 <= lanes <= 32 else None,
        health=health_of([owner, *parts_present]),
        sources=frozenset(part.uri for part in parts_present),
        drives=tuple(parts_present) if is_drive else (),
    )


def _mebibytes(reader: Reader, part: Resource) -> float:
    return (
        part.size("MemorySummary", "TotalMemorySizeMiB")
        or part.size("CapacityMiB")
        or _total(part.parts("ProcessorMemory"), "CapacityMiB")
        or _total(reader.parts(part, "Links", "Memory"), "CapacityMiB")
    )


def health_of(resources: Sequence[Resource]) -> Health:
    statuses = {
        resource.text("Status", key) for resource in resources for key in ("Health", "State")
    }
    statuses.add(resources[0].text("CompositionStatus", "CompositionState"))
    if statuses & {"Critical", "Disabled", "UnavailableOffline", "Failed", "Unavailable"}:
        return Health.FAILED
    if "Warning" in statuses or any(resource.flag("FailurePredicted") for resource in resources):
        return Health.WARNING
    return Health.OK


def _is_absent(resource: Resource) -> bool:
    return resource.text("Status", "State") == "Absent"


def _first(resources: Iterable[Resource], *path: str) -> str | None:
    return next(filter(None, (resource.text(*path) for resource in resources)), None)


def _total(resources: Iterable[Resource], key: str) -> float:
    return sum(resource.size(key) or 0 for resource in resources)
