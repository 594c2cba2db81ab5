"""Loading and saving a locked fabric with its hosts, devices and compositions."""

from typing import NamedTuple

import sqlalchemy as sa

from rackweave.store import tables
from rackweave.store.queries.compositions import compositions
from rackweave.store.queries.inventory import devices, fabrics, hosts
from rackweave.store.queries.reconciler.fabric_leases import IS_HELD, Lease
from rackweave.store.queries.scheduling import free_counts
from rackweave.store.records.inventory import FabricRecord
from rackweave.store.records.reconciler import FabricState
from rackweave.store.transaction import Tx


class LockedFabric(NamedTuple):
    changing: FabricState
    """The fabric with only those compositions that have an unsettled node on it."""
    has_other_erasures: bool
    """Whether the driver is to erase a drive that is not in `changing`."""
    wants_repair: bool


_FABRIC_ID = sa.bindparam("fabric_id", type_=sa.Text)
_ERASURES = sa.select(sa.func.count()).where(
    tables.devices.c.erase_due_at.is_not(None), tables.devices.c.fabric_id == _FABRIC_ID
)
_WANTS_REPAIR = (
    sa.exists()
    .select_from(tables.nodes.join(tables.compositions))
    .where(tables.nodes.c.fabric_id == _FABRIC_ID, compositions.WANTS_REPAIR)
)
# The subqueries miss what is committed while this waits for its lock. The dispatcher finds that.
_LOCK_WITH_LEASE = (
    sa.select(_ERASURES.scalar_subquery(), _WANTS_REPAIR, *fabrics.FABRIC.columns)
    .join_from(tables.fabrics, tables.fabric_leases)
    .where(IS_HELD)
    .with_for_update(key_share=True, of=(tables.fabrics, tables.fabric_leases))
)


def lock_with_lease(tx: Tx, lease: Lease) -> LockedFabric | None:
    """Lock the fabric, its lease and its changing compositions. None if the lease was lost."""
    queries = compositions.queries_on_fabric(only_unsettled=True, lock=True)
    held, *rows = tx.all_of(_LOCK_WITH_LEASE, *queries, fabric_id=lease.fabric_id, **lease.held)
    if not held:
        return None
    erasures, wants_repair, *columns = held[0]
    fabric, found = fabrics.FABRIC.record(columns), compositions.assemble(tx, *rows)
    state = FabricState(fabric=fabric, is_whole=False, compositions=found)
    _index_nodes(state)
    known_erasures = sum(device.erase_due_at is not None for device in state.devices.values())
    return LockedFabric(state, erasures > known_erasures, wants_repair)


def load_whole(tx: Tx, fabric: FabricRecord, *, lock: bool = True) -> FabricState:
    queries = compositions.queries_on_fabric(only_unsettled=False, lock=lock)
    found = compositions.assemble(tx, *tx.all_of(*queries, fabric_id=fabric.id))
    state = FabricState(
        fabric=fabric,
        is_whole=True,
        compositions=found,
        hosts={host.ref: host for host in hosts.of_fabric(tx, fabric.id)},
        devices={device.ref: device for device in devices.of_fabric(tx, fabric.id)},
        switches={switch.name: switch for switch in fabrics.switches_of(tx, fabric.id)},
    )
    _index_nodes(state)
    return state


def _index_nodes(state: FabricState) -> None:
    for _, node in state.nodes():
        state.hosts[node.host.ref] = node.host
        state.devices.update({device.ref: device for device in node.devices})


def save(tx: Tx, state: FabricState) -> None:
    fabrics.save(tx, state.fabric)
    fabrics.SWITCH.save(tx, *state.switches.values())
    fabrics.SWITCH.delete(tx, *state.removed_switches)
    state.removed_switches = []
    to_recount = hosts.write(tx, list(state.hosts.values()))
    to_recount |= compositions.write(tx, state.compositions)
    to_recount |= devices.write(tx, list(state.devices.values()))
    if others := to_recount - {state.fabric.id}:  # A composition on several fabrics has ended.
        tx.run(fabrics.LOCK, ids=list(others))
    free_counts.refresh(tx, to_recount)
