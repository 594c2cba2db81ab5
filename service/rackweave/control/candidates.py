"""Stored rows, as the planner's values."""

from collections.abc import Sequence

from rackweave.control.host_states import device_limit, links_of
from rackweave.domain.inventory import DeviceKind
from rackweave.placement import Candidate, Site, Switch
from rackweave.store.transaction import Row


def site(host: Row, held: Sequence[Candidate] = ()) -> Site:
    links = links_of(host)
    return Site(
        host.id,
        host.name,
        device_limit(host),
        tuple(held),
        links.network,
        links.edge_switch,
        links.blocking_factor,
        host.switch,
    )


def switch(row: Row) -> Switch:
    return Switch(row.name, row.parent, row.uplink_gbytes_per_s)


def candidate(row: Row) -> Candidate:
    hosts = [row.attached_host_id] if row.built_in else row.reachable_from
    return Candidate(
        row.id,
        row.name,
        DeviceKind(row.kind),
        row.model,
        row.switch,
        row.memory_gib,
        row.capacity_gib,
        hosts=None if hosts is None else frozenset(hosts),
        built_in=row.built_in,
    )
