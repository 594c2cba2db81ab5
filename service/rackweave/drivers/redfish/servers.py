"""Joins the initiator endpoints of one server into one host."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rackweave.drivers.base import DriverContext
from rackweave.drivers.redfish.hardware import entities
from rackweave.drivers.redfish.resource import Resource


def system_of(endpoint: Resource) -> str | None:
    """The URI of the system that an initiator names, or whose processor or adapter it names."""
    found = (re.match(r".*?/Systems/[^/#?]+", uri) for uri in sorted(entities(endpoint)))
    return next((match[0] for match in found if match), None)


def host_refs(context: DriverContext, initiators: Iterable[Resource]) -> dict[str, str]:
    """Map each initiator's URI to the ref of its host, which is one of the server's initiators.

    A ref must never change. So an initiator that has been a host stays one, whichever ports are
    added to its server later.
    """
    known = set(context.recall().get("hosts", ()))
    by_server = defaultdict(list)
    for endpoint in initiators:
        by_server[system_of(endpoint) or endpoint.uri].append(endpoint.uri)
    refs: dict[str, str] = {}
    for ports in by_server.values():
        first = min(known.intersection(ports) or ports)
        refs |= {port: port if port in known else first for port in ports}
    if not known.issuperset(refs.values()):
        context.remember(context.recall() | {"hosts": sorted(known.union(refs.values()))})
    return refs
