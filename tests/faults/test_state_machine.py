"""`EXAMPLES` and `SEED` make it longer and different; see docs/guides/replicas.md."""

import itertools
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from rackweave.control.scheduling import planning
from rackweave.control.scheduling.quotas import Limit
from rackweave.drivers.tenant import Tenant
from rackweave.placement import Pool
from rackweave.simulator.director import SimulatedDirector
from rackweave.store.records.compositions import NodeRecord
from tests.conftest import migrated
from tests.faults import invariants, machine

SEED = int(os.environ.get("SEED", "7"))
EXAMPLES = int(os.environ.get("EXAMPLES", "0"))
STEPS = 30

pytestmark = pytest.mark.system


@pytest.fixture
def copies(tmp_path):
    numbers = itertools.count()

    def new_database(engine=None, script=""):
        if engine:
            return engine.new_database(like=migrated(engine))
        file = shutil.copy(migrated(None), tmp_path / f"{next(numbers)}.db")
        with closing(sqlite3.connect(file)) as database:
            database.executescript(script)
        return f"sqlite:///{file}"

    return new_database


@pytest.mark.timeout(180 + 20 * EXAMPLES)
def test_random_requests_faults_and_restarts_break_no_invariant(engine, copies):
    machine.run(lambda: copies(engine), EXAMPLES or 3, STEPS, SEED)


def stale_pool(patch):
    """The planner is offered what was free at first, unchecked, and the database has no keys."""
    first, make, claim = {}, Pool.__init__, NodeRecord.claim

    def claiming_anew(node, device, composition):
        device.stored = device.stored | {"node_id": None}
        claim(node, device, composition)

    def remembering(pool, *arguments, **more):
        make(pool, *arguments, **more)
        devices = first.setdefault(pool.fabric, pool.devices)
        object.__setattr__(pool, "devices", devices)

    patch(Pool, "__init__", remembering)
    patch(planning, "_is_free", lambda node: True)
    patch(NodeRecord, "claim", claiming_anew)
    return """
        DROP INDEX uq_holdings_open;
        PRAGMA legacy_alter_table = ON;
        CREATE TABLE keyless AS SELECT * FROM claims;
        DROP TABLE claims;
        ALTER TABLE keyless RENAME TO claims;
    """


def claims_are_never_dropped(patch):
    return "CREATE TRIGGER bug BEFORE DELETE ON claims BEGIN SELECT RAISE(IGNORE); END"


def quota_forgets_what_is_held(patch):
    patch(Limit, "room", property(lambda limit: limit.quota.count))


def release_tidies_up_for_others(patch):
    apply = Tenant.apply

    def tidily(tenant, change, compute):
        apply(tenant, change, compute)
        for found in tenant.director.survey().machines:
            if change.release and found.name.startswith("others"):
                tenant.director.delete_machine(found.id)

    patch(Tenant, "apply", tidily)


def release_leaves_its_machine(patch):
    patch(SimulatedDirector, "delete_machine", lambda director, machine: None)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("plant", "violation"),
    [
        (stale_pool, invariants.DeviceShared),
        (claims_are_never_dropped, invariants.DeviceLost),
        (quota_forgets_what_is_held, invariants.QuotaBroken),
        (release_tidies_up_for_others, invariants.ForeignTouched),
        (release_leaves_its_machine, invariants.FabricDiffers),
    ],
)
def test_it_catches_a_planted_bug(plant, violation, copies):
    """A plant whose seam has moved fails: either it cannot be made, or nothing is caught."""

    def planted():
        patches.undo()
        return copies(script=plant(patches.setattr) or "")

    with pytest.MonkeyPatch.context() as patches, pytest.raises(violation):
        machine.run(planted, 20, STEPS, SEED, patience=5)
