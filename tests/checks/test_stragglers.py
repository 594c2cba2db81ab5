"""Naming the process that a run's others wait for."""

import numpy as np
import pytest

from rackweave.workloads.training import straggler
from tests.support import cli as command_line
from tests.support.checks import real_site
from tests.support.marks import on_sqlite
from tests.support.played_agent import MEASUREMENT


def ranks(computing, data_waits=0):
    """Each rank's steps, where all wait in the exchange for the last to arrive."""
    data_waits = np.zeros_like(computing) + data_waits
    steps = np.broadcast_to((computing + data_waits).max(axis=0) + 0.05, computing.shape)
    timed = np.stack([steps, data_waits, steps - computing - data_waits], axis=2)
    return [{"timed": each.tolist()} for each in timed]


def test_only_a_process_that_is_clearly_and_steadily_last_is_a_straggler():
    noisy = np.random.default_rng(0).normal(1, 0.02, (4, 50))
    third = np.array([[0], [0], [1], [0]])

    found = straggler.find(ranks(noisy + 0.3 * third))

    assert found == {"rank": 2, "slower_by": pytest.approx(0.3, abs=0.02)}
    assert straggler.find(ranks(noisy)) is None
    assert straggler.find(ranks(noisy + 0.04 * third)) is None
    assert straggler.find(ranks(noisy + 5 * third * (np.arange(50) < 5))) is None
    assert straggler.find(ranks(noisy, data_waits=third)) is None
    assert straggler.find(ranks(noisy[:1])) is None


@on_sqlite
def test_the_straggler_is_named_by_its_device(api, monkeypatch, capsys):
    with real_site(api, 2) as (site, _):
        api.compose()
        run = api.benchmark()
        site.take()
        gpus = [{"name": "A100", "memory_gib": 40, "uuid": name} for name in ("gpu1", "gpu0")]
        found = {
            "hardware": MEASUREMENT["hardware"] | {"gpus": gpus},
            "settings": {"processes": 2},
            "straggler": {"rank": 1, "slower_by": 0.3},
        }
        site.agent.report(run, measurement=MEASUREMENT | found)

    sentence = "gpu0 on host-1 computed 30"
    assert sentence in api.attempt("GET", f"benchmarks/{run['id']}/report.html").text
    cli = command_line.connected(api, monkeypatch, capsys)
    assert sentence in cli(f"benchmark show {run['id']}").out
