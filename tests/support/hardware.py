"""Looking at the simulated fabric itself, behind the service's back."""

from contextlib import closing

import sqlalchemy as sa

from rackweave.simulator.director import Wiring, compute_device
from rackweave.store import tables
from rackweave.store.database import Database


class Hardware:
    def __init__(self, read_wiring):
        self._read_wiring = read_wiring

    @classmethod
    def of_mock(cls, database_url, fabric="pod"):
        query = sa.select(tables.driver_states.c.state).join(tables.fabrics)

        def read():
            with closing(Database(database_url)) as database:
                row = database.read(lambda tx: tx.one(query.where(tables.fabrics.c.name == fabric)))
            return row.state.get("wiring", {})

        return cls(read)

    @property
    def wiring(self):
        return Wiring.model_validate(self._read_wiring())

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
