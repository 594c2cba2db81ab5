"""All that a site could give out, now or once its present compositions have ended."""

from collections import defaultdict
from collections.abc import Mapping

from rackweave.control import candidates, device_states
from rackweave.domain.inventory import Capabilities, DeviceKind
from rackweave.domain.shapes import Wish
from rackweave.placement import Candidate, Fitter, Pool, Site, Switch
from rackweave.store import inventory
from rackweave.store.transaction import Row, Tx


class Stock:
    def __init__(self, tx: Tx) -> None:
        self._tx = tx
        self._sites: dict[str, Site] = {}
        self._fabrics = inventory.all_fabrics(tx)
        hosts = inventory.hosts_in_stock(tx)
        devices = [d for d in inventory.devices_in_stock(tx) if not device_states.is_taken(d)]
        paused = {fabric.id for fabric in self._fabrics if fabric.paused}
        self.holders: Mapping[str, str | None] = {
            row.id: row.fabric_id if row.fabric_id in paused else row.composition_id
            for row in (*hosts, *devices)
        }
        """For each host and device, the id of its composition or its paused fabric, or None."""
        self.devices: Mapping[str, Candidate] = {d.id: candidates.candidate(d) for d in devices}
        self._hosts: dict[str, list[Row]] = defaultdict(list)
        self._devices: dict[str, list[Candidate]] = defaultdict(list)
        self._switches: dict[str, list[Switch]] = defaultdict(list)
        for row in hosts:
            self._hosts[row.fabric_id].append(row)
        for row in devices:
            self._devices[row.fabric_id].append(self.devices[row.id])
        for row in inventory.all_switches(tx):
            self._switches[row.fabric_id].append(candidates.switch(row))

    def fitter(self, wish: Wish) -> Fitter:
        """For a wish that `planning.resolve` has been over."""
        among, pools = candidates.host_ids(wish), []
        for fabric in self._fabrics:
            if wish.fabric not in (None, fabric.id):
                continue
            can = Capabilities(**fabric.capabilities)
            rows = [row for row in self._hosts[fabric.id] if among is None or row.id in among]
            unfit = {row.id: candidates.why_unfit(wish, row, can) for row in rows}
            hosts = [self._site(row) for row in rows if not unfit[row.id]]
            devices, switches = self._devices[fabric.id], self._switches[fabric.id]
            absent = list(filter(None, unfit.values()))
            pools.append(Pool(hosts, devices, switches, fabric.name, can.p2p, absent))
        return Fitter(candidates.need(wish.shape, wish.node_count, self._exact), pools)

    def _site(self, host: Row) -> Site:
        if host.id not in self._sites:
            self._sites[host.id] = candidates.site(host)
        return self._sites[host.id]

    def _exact(self, device_id: str) -> Candidate:
        """One that is not in stock still makes a line, which nothing meets."""
        if device_id in self.devices:
            return self.devices[device_id]
        for row in inventory.devices_by_id(self._tx, [device_id]):
            return candidates.candidate(row)
        return Candidate(device_id, device_id, DeviceKind.GPU, "")
