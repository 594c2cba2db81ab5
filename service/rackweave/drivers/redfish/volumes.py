"""The drives behind an NVMe-oF fabric. Hosts get volumes there, so we only list the drives."""

from collections import defaultdict
from collections.abc import Sequence

from rackweave.drivers.redfish import connections, hardware
from rackweave.drivers.redfish.reader import Reader
from rackweave.drivers.redfish.resource import Resource
from rackweave.drivers.redfish.state import Device


def read_drives(reader: Reader, fabrics: Sequence[Resource]) -> dict[str, Device]:
    users = connections.grants(connections.read(reader, fabrics))
    subsystems = reader.members(reader.root(), "Storage")
    for system in reader.members(reader.root(), "Systems"):
        subsystems += reader.members(system, "Storage")
    drives = [drive for subsystem in subsystems for drive in reader.each(subsystem, "Drives")]
    volumes = [volume for s in subsystems for volume in reader.members(s, "Volumes")]
    volumes_on = defaultdict(set)
    for connection in (c for fabric in fabrics for c in reader.members(fabric, "Connections")):
        volumes += [
            v for info in connection.parts("VolumeInfo") for v in reader.each(info, "Volume")
        ]
    for volume in volumes:
        for drive in reader.each(volume, "Links", "Drives"):
            drives.append(drive)
            volumes_on[drive.uri].add(volume.uri)

    devices = {}
    for drive in drives:
        if found := hardware.of_drive(reader, drive):
            backed = volumes_on[drive.uri].union(drive.links("Links", "Volumes"))
            hosts = frozenset(host for volume in backed for host in users.get(volume, ()))
            # A volume holds someone's data, whether or not a host is connected to it now.
            devices[drive.uri] = Device(
                ref=drive.uri,
                resource=drive,
                hardware=found,
                parts=frozenset({drive.uri, *backed}),
                hosts=hosts,
                foreign=bool(backed),
                reachable_from=hosts,
            )
    return devices
