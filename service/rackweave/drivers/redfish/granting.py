"""The writes that grant memory to a host and take it back: chunks and connections."""

from collections.abc import Iterable

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.drivers.base import DriverContext
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.replies import Stale
from rackweave.drivers.redfish.resource import Resource
from rackweave.drivers.redfish.state import Device, Host, machine_name
from rackweave.drivers.redfish.writer import Outcome, Writer


def is_ungranted(device: Device) -> bool:
    """Whether the device's memory still needs a chunk or a connection."""
    memory = device.memory
    return memory is not None and not (
        memory.chunk and (memory.connections or not memory.collection)
    )


def is_connectable(device: Device) -> bool:
    """Whether a connection alone can give the device to a host."""
    is_memory = device.hardware.kind is DeviceKind.MEMORY
    return is_memory and bool(device.memory and device.memory.collection)


def create_chunks(writer: Writer, devices: Iterable[Device]) -> list[Outcome]:
    """A chunk is never deleted, so that a unit always stands for the same addresses."""
    missing = (d.memory.new_chunk for d in devices if d.memory and d.memory.new_chunk)
    return [writer.write("POST", collection, body) for collection, body in missing]


def connect(writer: Writer, context: DriverContext, host: Host, device: Device) -> list[Outcome]:
    memory = device.memory
    if not (memory and memory.chunk and memory.collection) or memory.connections:
        return []
    chunk = {"MemoryChunk": memory.chunk.as_link(), "AccessCapabilities": ["Read", "Write"]}
    initiator = host.port_for(device).resource
    body = {
        "Name": machine_name(context, initiator.uri),
        "ConnectionType": "Memory",
        "MemoryChunkInfo": [chunk],
        "Links": {
            "InitiatorEndpoints": [initiator.as_link()],
            "TargetEndpoints": [device.resource.as_link()],
        },
    }
    return [writer.write("POST", memory.collection, body)]


def disconnect(reader: Reader, writer: Writer, devices: Iterable[Device]) -> list[Outcome]:
    """Delete each connection, after reading it again for its ETag, which `$expand` leaves out."""
    outcomes = []
    for before in (c.resource for d in devices if d.memory for c in d.memory.connections):
        now = reader.fresh(before.uri)
        if _named_by(now) != _named_by(before):
            raise Stale(f"someone else is changing {now.uri}")
        outcomes.append(writer.write("DELETE", now.uri, etag=now.etag))
    return outcomes


def _named_by(connection: Resource) -> set[str]:
    chunks = (uri for i in connection.parts("MemoryChunkInfo") for uri in i.links("MemoryChunk"))
    return {*connection.links("Links", "InitiatorEndpoints"), *chunks}


def unfinished(context: DriverContext, host: str) -> list[str]:
    """The memory that an interrupted call was attaching. It may be zoned but not yet connected."""
    return list(context.recall().get("granting", {}).get(host, ()))


def note_unfinished(context: DriverContext, host: str, devices: list[str]) -> None:
    if devices != unfinished(context, host):
        state = context.recall()
        notes = state.get("granting", {}) | {host: devices}
        context.remember(state | {"granting": {key: refs for key, refs in notes.items() if refs}})
