"""All that a site could give out, now or once its present compositions have ended."""

from collections import defaultdict
from collections.abc import Mapping

from rackweave.control import candidates, device_states
from rackweave.control.host_states import can_hot_plug
from rackweave.domain.inventory import Capabilities, DeviceKind
from rackweave.domain.shapes import Wish
from rackweave.placement import Candidate, Fitter, Line, Need, Pool, Switch
from rackweave.store import inventory
from rackweave.store.transaction import Row, Tx


class Stock:
    def __init__(self, tx: Tx) -> None:
        self._fabrics = inventory.all_fabrics(tx)
        hosts = inventory.hosts_in_stock(tx)
        devices = [d for d in inventory.devices_in_stock(tx) if not device_states.is_taken(d)]
        self.holders: Mapping[str, str | None] = {
            row.id: row.composition_id for row in (*hosts, *devices)
        }
        """The id of the composition that holds each host and device, or None."""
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
        lines = []
        for asked in wish.shape.devices:
            if asked.device is None:
                lines.append(Line(**asked.model_dump(exclude={"device"})))
                continue
            gone = Candidate(asked.device, asked.device, DeviceKind.GPU, "")
            exact = self.devices.get(asked.device, gone)
            lines.append(Line(exact.kind, 1, exact=exact))
        need = Need(tuple(lines), wish.node_count, wish.shape.mix_gpu_models)
        among = wish.among if wish.host is None else [wish.host]
        pools = []
        for fabric in self._fabrics:
            can = Capabilities(**fabric.capabilities)
            lacks_p2p = wish.shape.p2p and need.per_node(DeviceKind.GPU) >= 2 and not can.p2p
            if wish.fabric not in (None, fabric.id) or lacks_p2p:
                continue
            hosts = [
                candidates.site(host)
                for host in self._hosts[fabric.id]
                if (among is None or host.id in among)
                and (can_hot_plug(host, can) or (wish.allow_power_cycle and can.power))
            ]
            pools.append(
                Pool(hosts, self._devices[fabric.id], self._switches[fabric.id], fabric.name)
            )
        return Fitter(need, pools)
