"""Reads which hosts a fabric's `Connection` resources give access to which hardware."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rackweave.drivers.redfish.hardware import entities
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.resource import Resource

_GRANTED = ("Volume", "MemoryChunk", "MemoryRegion")


@dataclass(frozen=True)
class Connection:
    resource: Resource
    initiators: set[str]
    targets: set[str]
    chunks: set[str]
    parts: set[str]
    """The URIs of all that it grants: endpoints, their hardware, volumes, drives and chunks."""


def read(reader: Reader, fabrics: Sequence[Resource]) -> list[Connection]:
    """The link between a connection and a target endpoint may be on either side alone."""
    linking: dict[str, set[str]] = {}
    for fabric in fabrics:
        for connection in reader.members(fabric, "Connections"):
            linking.setdefault(connection.uri, set())
        for endpoint in reader.members(fabric, "Endpoints"):
            for connection in reader.each(endpoint, "Links", "Connections"):
                linking.setdefault(connection.uri, set()).add(endpoint.uri)
    return [_connection(reader, reader.get(uri), endpoints) for uri, endpoints in linking.items()]


def grants(found: Iterable[Connection]) -> dict[str, set[str]]:
    """The initiator endpoints that may use each endpoint, volume, drive or other part."""
    users: dict[str, set[str]] = defaultdict(set)
    for connection in found:
        for part in connection.parts:
            users[part] |= connection.initiators
    return dict(users)


def _connection(reader: Reader, connection: Resource, linking: set[str]) -> Connection:
    initiators = _endpoints(reader, connection, "Initiator")
    targets = (linking - initiators) | _endpoints(reader, connection, "Target")
    granted = {
        kind: {uri for info in connection.parts(f"{kind}Info") for uri in info.links(kind)}
        for kind in _GRANTED
    }
    parts = targets.union(*granted.values(), *(entities(reader.get(uri)) for uri in targets))
    for info in connection.parts("VolumeInfo"):
        for volume in reader.each(info, "Volume"):
            parts.update(_drives_behind(reader, volume, set()))
    return Connection(connection, initiators, targets, granted["MemoryChunk"], parts)


def _endpoints(reader: Reader, connection: Resource, role: str) -> set[str]:
    found = set(connection.links("Links", f"{role}Endpoints"))
    for group in reader.each(connection, "Links", f"{role}EndpointGroups"):
        found.update(group.links("Links", "Endpoints"), group.links("Endpoints"))
    return found


def _drives_behind(reader: Reader, store: Resource, seen: set[str]) -> Iterator[str]:
    """`store` is a volume or a storage pool. Either may be made from others of both kinds."""
    seen.add(store.uri)
    yield from store.links("Links", "Drives")
    for source in store.parts("CapacitySources"):
        if source.body.keys() == {"@odata.id"}:
            source = reader.get(source.link("@odata.id") or store.uri)
        yield from (drive.uri for drive in reader.members(source, "ProvidingDrives"))
        for name in ("ProvidingPools", "ProvidingVolumes"):
            for provider in reader.members(source, name):
                if provider.uri not in seen:
                    yield from _drives_behind(reader, provider, seen)
