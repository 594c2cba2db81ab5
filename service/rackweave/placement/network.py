"""Keeping the nodes of a composition close together on the network."""

from collections.abc import Iterator, Sequence

from rackweave.placement.model import Site

# Each costs a whole try at placing, with the fabric locked.
_MOST_EDGE_SWITCHES_TRIED = 64
_MOST_NETWORKS_TRIED = 8


def neighbourhoods(hosts: Sequence[Site], count: int) -> Iterator[list[Site]]:
    """Groups of at least `count` hosts: those of an edge switch, then those of a network."""
    if count == 1:
        return
    switches: dict[tuple[str | None, str], list[Site]] = {}
    networks: dict[str, list[Site]] = {}
    for host in hosts:
        if host.edge_switch is not None:
            switches.setdefault((host.network, host.edge_switch), []).append(host)
    yield from [group for group in switches.values() if len(group) >= count][
        :_MOST_EDGE_SWITCHES_TRIED
    ]
    # The fullest switches first, so that few are spanned.
    fullest = sorted(switches.values(), key=len, reverse=True)
    for group in (*fullest, [host for host in hosts if host.edge_switch is None]):
        for host in group:
            if host.network is not None:
                networks.setdefault(host.network, []).append(host)
    yield from [group for group in networks.values() if len(group) >= count][:_MOST_NETWORKS_TRIED]


def reasons(hosts: Sequence[Site]) -> Iterator[str]:
    networks = sorted({host.network for host in hosts if host.network is not None})
    switches = {host.edge_switch for host in hosts}
    if len(networks) > 1:
        yield f"no single network has enough hosts; these are on {' and '.join(networks)}"
    elif len(hosts) > 1 and None not in switches:
        one = len(switches) == 1
        yield "the hosts are under " + (
            f"one edge switch, {hosts[0].edge_switch}" if one else f"{len(switches)} edge switches"
        )
