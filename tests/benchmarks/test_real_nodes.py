"""What the server lets a job do with a real node, and what a result says of that node."""

from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from rackweave.store import tables
from tests.support import cli as command_line
from tests.support.api import lines, with_drives
from tests.support.marks import on_sqlite
from tests.support.played_agent import MEASUREMENT, STOP, Crew, PlayedAgent
from tests.support.played_storage import PlayedHost

SLOW = "gpu0 has a slow link: x4 of x16"
HOT = "gpu1 is throttled <by heat>"


@pytest.fixture
def record(database_url):
    """Sets a column in every row of a table, as the reconciler would from a host's reports."""
    engine = sa.create_engine(database_url.replace("postgresql:", "postgresql+psycopg:"))

    def update(table, **values):
        with engine.begin() as connection:
            connection.execute(table.update().values(**values))

    yield update
    engine.dispose()


@contextmanager
def real_host(api):
    api.add_fabric(topology=with_drives(3, hosts=2), real_devices=True)
    with PlayedHost(api, "host-1").running() as host:
        yield host


@pytest.mark.system
def test_a_result_has_the_warnings_of_its_start_its_middle_and_its_end(
    pod, record, monkeypatch, capsys
):
    pod.compose()
    record(tables.nodes, warnings=[SLOW])
    run, agent = pod.benchmark(), PlayedAgent(pod.as_agent())
    agent.take()

    record(tables.nodes, warnings=[HOT])
    agent.report(run)
    record(tables.nodes, warnings=["gpu2 has a slow link"])
    agent.report(run, measurement=MEASUREMENT)

    warnings = [f"host-1: {text}" for text in (SLOW, HOT, "gpu2 has a slow link")]
    assert pod.outcome(run)["result"]["warnings"] == warnings
    shown = command_line.connected(pod, monkeypatch, capsys)(f"benchmark show {run['id']}").out
    assert all(warning in shown for warning in warnings)
    page = pod.attempt("GET", f"benchmarks/{run['id']}/report.html").text
    assert SLOW in page
    assert "is throttled &lt;by heat&gt;" in page


@on_sqlite
def test_a_queued_job_does_not_start_on_a_node_that_has_since_lost_a_gpu(pod):
    pod.compose(devices=lines(gpu=2))
    run = pod.benchmark()

    pod.configure(failed_devices=["gpu0"])
    pod.until("compositions/big", "degraded")

    assert PlayedAgent(pod.as_agent()).take() is None
    assert "it is degraded" in pod.get(f"benchmarks/{run['id']}")["reason"]


@pytest.mark.system
@on_sqlite
@pytest.mark.parametrize("checked", [True, False])
def test_real_gpus_use_peer_to_peer_only_where_the_host_checked_it(api, record, checked):
    with real_host(api) as host:
        api.compose(devices=lines(gpu=2), host="host-1")
        record(tables.nodes, p2p_checked=checked)
        run, agent = api.benchmark(), PlayedAgent(host.api)

        job = agent.take()["job"]
        agent.report(run, measurement=MEASUREMENT)

    assert job.get("p2p_off", False) is not checked
    assert api.outcome(run)["result"]["p2p_off"] is not checked


@pytest.mark.system
@on_sqlite
@pytest.mark.parametrize("was_blank", [True, False])
def test_a_job_may_format_only_a_drive_that_is_on_record_as_blank(api, record, was_blank):
    with real_host(api) as host:
        api.compose(devices=lines(nvme=1), host="host-1")
        record(tables.claims, was_blank=was_blank)
        api.benchmark(workload="storage", drive_as_scratch=True)

        assert PlayedAgent(host.api).take()["drives"] == ["nvme0"] * was_blank


@on_sqlite
@pytest.mark.parametrize("is_old", [False, True])
def test_the_key_of_a_run_goes_only_to_its_nodes_and_all_must_take_it(pod, is_old):
    pod.compose(node_count=2, devices=lines(gpu=1))
    crew, run = Crew(pod, "host-1", "host-2"), pod.benchmark()
    first, second = crew.agents.values()
    assert all([first.take(), second.take()])
    place = {"address": "127.0.0.1", "port": 4000, "key": "the-key"}
    first.report(run, prepared=place)

    theirs = {"address": "127.0.0.1"} | ({} if is_old else {"key": "unused"})
    receipt = second.report(run, prepared=theirs)

    assert receipt == (STOP if is_old else {"stop": False, "meeting": place})
    shown = pod.get(f"benchmarks/{run['id']}")
    assert ("agent on host-2 is too old" in (shown["reason"] or "")) is is_old
    assert "the-key" not in str([shown, pod.items("events")])
