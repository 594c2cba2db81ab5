"""`make chaos` is the long form; see docs/guides/replicas.md."""

import os

import pytest

from tests.faults import cluster
from tests.faults.chaos import Chaos

SEED = int(os.environ.get("SEED", "7"))
OPERATIONS = int(os.environ.get("OPERATIONS", "40"))
FAULTS = int(os.environ.get("FAULTS", "8"))


@pytest.mark.system
@pytest.mark.timeout(400 + 3 * OPERATIONS + 10 * FAULTS)
def test_all_that_was_acknowledged_settles_and_the_fabric_agrees(tmp_path):
    print(f"\nmake chaos SEED={SEED} OPERATIONS={OPERATIONS} FAULTS={FAULTS}\nlogs: {tmp_path}")
    with cluster.running(tmp_path) as running:
        chaos = Chaos(running, SEED)
        try:
            chaos.run(OPERATIONS, FAULTS)
            outcomes = chaos.reckon()
        except BaseException:
            print(chaos.evidence())
            raise

    for name, count in sorted((chaos.struck + outcomes).items()):
        print(f"{count:6} {name}")
    assert outcomes["composition.ready"] > outcomes["composition.failed"]
