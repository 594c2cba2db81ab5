"""Finds the CXL memory behind an endpoint, in units that can each be granted to one host.

An endpoint for a logical device or a single chunk is one unit, since only one host can be bound to
it. Any other endpoint with memory is a pool. Each chunk of a pool is a unit, and so is each free
slice of its domains, for which a chunk is created when it is first attached.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.drivers.redfish import hardware
from rackweave.drivers.redfish.connections import Connection
from rackweave.drivers.redfish.hardware import Erase, Hardware
from rackweave.drivers.redfish.names import digest
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.resource import Resource

_MAX_SLICES = 1024


@dataclass(frozen=True, kw_only=True)
class Memory:
    """How a unit of memory is granted."""

    chunk: Resource | None
    new_chunk: tuple[str, dict[str, Any]] | None = None
    """Where to post what, to create the chunk if there is none."""
    collection: str | None = None
    """Where to create a connection. None if the fabric grants memory by zones alone."""
    connections: tuple[Connection, ...] = ()


@dataclass(frozen=True)
class Unit:
    ref: str
    hardware: Hardware
    memory: Memory | None
    """None for a logical device that has no chunks. A zone alone gives that to a host."""


def named_chunks(reader: Reader, endpoint: Resource) -> list[Resource]:
    return _entities(reader, endpoint, "MemoryChunk")


def units(reader: Reader, endpoint: Resource, slice_mib: int) -> list[Unit]:
    logical = next(iter(_entities(reader, endpoint, "CXLDevice")), None)
    chunks = named_chunks(reader, endpoint)
    if len(chunks) == 1 and (logical or not _is_ours(chunks[0])):
        return [_of_chunk(reader, endpoint.uri, endpoint, chunks[0], logical)]
    entities = [reader.part(uri) for uri in sorted(hardware.entities(endpoint))]
    linked = [d for entity in entities for d in reader.parts(entity, "Links", "MemoryDomains")]
    domains = {d.uri: d for d in (*entities, *linked) if d.link("MemoryChunks")}.values()
    in_domain = {d.uri: reader.members(d, "MemoryChunks") for d in domains}
    chunks += reader.parts(logical, "Links", "MemoryChunks") if logical else []
    chunks += [c for found in in_domain.values() for c in found if _serves(c, endpoint, logical)]
    chunks = list({chunk.uri: chunk for chunk in chunks}.values())
    growing = [domain for domain in domains if domain.flag("AllowsMemoryChunkCreation")]

    if logical and len(chunks) == 1:
        return [_of_chunk(reader, endpoint.uri, endpoint, chunks[0], logical)]
    if logical and not chunks:
        size = logical.size("MemorySizeMiB") or (growing and growing[0].size("MemorySizeMiB"))
        if not size:
            return []
        if not growing:
            return [Unit(endpoint.uri, _describe(endpoint, logical, size, logical), None)]
        links = {"CXLLogicalDevices": [logical.as_link()]}
        return [_planned(endpoint.uri, endpoint, growing[0], size, logical, Links=links)]

    found = [
        unit
        for domain in ([] if logical else growing)
        for unit in _slices(reader, endpoint, domain, in_domain[domain.uri], slice_mib)
    ]
    sliced = {unit.memory.chunk.uri for unit in found if unit.memory and unit.memory.chunk}
    return found + [_of_chunk(reader, c.uri, endpoint, c) for c in chunks if c.uri not in sliced]


def _slices(
    reader: Reader, endpoint: Resource, domain: Resource, chunks: Sequence[Resource], size: int
) -> Iterator[Unit]:
    """Each slice has a fixed address, so that a cleared one never gets another's old data."""
    by_name = {chunk.text("Name"): chunk for chunk in chunks}
    count = min(int((domain.size("MemorySizeMiB") or 0) // size), _MAX_SLICES)
    starts = {f"{domain.uri}/{n * size // 1024}G+{size // 1024}G": n * size for n in range(count)}
    made = {ref: chunk for ref in starts if (chunk := by_name.get(_chunk_name(ref)))}
    # A service may ignore the address that we ask for. Such a chunk may hold anyone's old data.
    in_place = {
        chunk.uri
        for ref, chunk in made.items()
        if chunk.value("AddressRangeOffsetMiB") in (None, starts[ref])
    }
    others = [chunk for chunk in chunks if chunk.uri not in in_place]
    for ref, start in starts.items():
        if ref in made:
            if made[ref].uri in in_place:
                yield _of_chunk(reader, ref, endpoint, made[ref])
        elif not any(_may_overlap(other, start, start + size) for other in others):
            yield _planned(ref, endpoint, domain, size, AddressRangeOffsetMiB=start)


def _may_overlap(chunk: Resource, start: int, end: int) -> bool:
    size, offset = chunk.size("MemoryChunkSizeMiB"), chunk.value("AddressRangeOffsetMiB")
    return size is None or not isinstance(offset, int) or (offset < end and start < offset + size)


def _of_chunk(
    reader: Reader, ref: str, endpoint: Resource, chunk: Resource, logical: Resource | None = None
) -> Unit:
    size = chunk.size("MemoryChunkSizeMiB")
    found = _describe(endpoint, chunk, size, logical)
    return Unit(
        ref,
        replace(found, erases=found.erases or _erases_of_regions(reader, chunk)),
        Memory(chunk=chunk),
    )


def _planned(
    ref: str,
    endpoint: Resource,
    domain: Resource,
    size: float,
    logical: Resource | None = None,
    **more: object,
) -> Unit:
    body = {"Name": _chunk_name(ref), "AddressRangeType": "Volatile"}
    new_chunk = str(domain.link("MemoryChunks")), body | {"MemoryChunkSizeMiB": int(size), **more}
    found = _describe(endpoint, domain, size, logical)
    return Unit(ref, found, Memory(chunk=None, new_chunk=new_chunk))


def _describe(
    endpoint: Resource, part: Resource, size: float | None, logical: Resource | None
) -> Hardware:
    """`part` is the unit's chunk, the domain that will hold that, or else the logical device."""
    parts = [part, *filter(None, [logical])]
    erase = logical and logical.action("CXLLogicalDevice.PassphraseSecureErase")
    if logical and set(logical.links("Links", "MemoryChunks")) - {part.uri}:
        erase = None  # It would clear the other chunks too.
    return Hardware(
        kind=DeviceKind.MEMORY,
        model="CXL memory",
        serial=_serial([*endpoint.parts("ConnectedEntities"), *parts]),
        capacity_gib=round(size / 2**10, 2) if size else None,
        health=hardware.health_of([endpoint, *parts]),
        sources=frozenset(each.uri for each in parts),
        erases=(Erase(erase, (("Passphrase", ""), ("PassphraseType", "User"))),) if erase else (),
    )


def _erases_of_regions(reader: Reader, chunk: Resource) -> tuple[Erase, ...]:
    """The erases of a chunk's regions, if it fills them: other hosts may be using the rest."""
    erases, size = [], 0.0
    for member in chunk.parts("InterleaveSets"):
        regions = [
            (module, region)
            for module in reader.parts(member, "Memory")
            for region in module.parts("Regions")
            if region.text("RegionId") and region.text("RegionId") == member.text("RegionId")
        ]
        if len(regions) != 1 or not (erase := hardware.erase_of_region(*regions[0])):
            return ()
        erases.append(erase)
        size += regions[0][1].size("SizeMiB") or 0
    return tuple(erases) if size == chunk.size("MemoryChunkSizeMiB") else ()


def _serial(holders: Sequence[Resource]) -> str | None:
    """The PCIe serial number as Linux shows it. It is the first part of a logical device's id."""
    for identifier in (each for holder in holders for each in holder.parts("Identifiers")):
        if identifier.text("DurableNameFormat") == "GCXLID":
            digits = (identifier.text("DurableName") or "").partition(":")[0].replace("-", "")
            return f"0x{digits.lower().lstrip('0')}" if digits.strip("0") else None
    return None


def _entities(reader: Reader, endpoint: Resource, kind: str) -> list[Resource]:
    typed = (e for e in endpoint.parts("ConnectedEntities") if e.text("EntityType") == kind)
    return [part for entity in typed for part in reader.parts(entity, "EntityLink")]


def _serves(chunk: Resource, endpoint: Resource, logical: Resource | None) -> bool:
    """Several endpoints may share a domain. A chunk then says which of them it belongs to."""
    endpoints = chunk.links("Links", "Endpoints")
    devices = chunk.links("Links", "CXLLogicalDevices")
    if logical and devices:
        return logical.uri in devices
    return not endpoints or endpoint.uri in endpoints


def _chunk_name(ref: str) -> str:
    return f"rackweave-{digest(ref)}"


def _is_ours(chunk: Resource) -> bool:
    return (chunk.text("Name") or "").startswith("rackweave-")
