"""Looking at the simulated fabric itself, behind the service's back."""

import sqlalchemy as sa

from rackweave.simulator.director import Wiring, compute_device
from rackweave.store import tables
from rackweave.store.database import Database


class Hardware:
    def __init__(self, database_url, fabric="pod"):
        self._url = database_url
        self._fabric = fabric

    @property
    def wiring(self):
        query = (
            sa.select(tables.driver_states.c.state)
            .join(tables.fabrics)
            .where(tables.fabrics.c.name == self._fabric)
        )
        database = Database(self._url)
        try:
            return Wiring.model_validate(database.read(lambda tx: tx.one(query)).state["wiring"])
        finally:
            database.close()

    def machine(self, host):
        machines = self.wiring.machines.values()
        return next((m for m in machines if compute_device(host) in m.devices), None)

    def devices_on(self, host):
        machine = self.machine(host)
        return machine.devices - {compute_device(host)} if machine else set()

    def is_untouched(self):
        """No machine, no open edit, and everything in the system pool."""
        wiring = self.wiring
        idle = [group.free for group in wiring.groups.values() if group.free]
        return not wiring.machines and wiring.edit is None and not idle
