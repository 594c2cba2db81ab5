"""The parts of the agent's storage that need no kernel."""

import threading

import pytest

from rackweave.agent.storage.linux import LinuxStorage
from rackweave.agent.storage.loop import poll_seconds
from rackweave.agent.storage.portals import Portals
from rackweave.agent.storage.workers import Worker
from rackweave.domain.errors import Refusal
from rackweave.domain.volumes.storage_orders import MountStatus, StorageOrders, StorageReport
from rackweave.settings import AgentSettings
from tests.support.policies import policy_for


def test_an_idle_host_says_where_it_could_serve_and_makes_nothing(tmp_path):
    portals = Portals(None, None, "http://127.0.0.1:8700")
    orders = StorageOrders(id="none", leaving=["never-mounted"])

    report = LinuxStorage(tmp_path / "notes", policy_for(tmp_path), portals).converge(orders)

    assert [(p.transport, p.address) for p in report.portals] == [("tcp", "127.0.0.1")]
    assert (report.orders_id, report.mounts, poll_seconds(orders, report)) == ("none", [], 20)
    assert not (tmp_path / "notes").exists()
    assert poll_seconds(orders, StorageReport(mounts=[MountStatus(id="stray")])) == 1


def test_an_answer_to_an_earlier_order_is_not_passed_off_as_current():
    worker, hang = Worker("volume"), threading.Event()
    worker.start("two hosts", lambda: hang.wait() and "served")
    worker.start("one host", lambda: pytest.fail("two passes at once"))
    hang.set()
    worker.wait()
    assert worker.outcome() == (None, None)

    worker.start("one host", lambda: "served")
    worker.wait()
    assert worker.outcome() == ("served", None)


def test_a_hosts_nqn_is_kept_out_of_problems_and_the_log(tmp_path, caplog):
    worker = Worker("volume")

    worker.start("order", (tmp_path / "allowed_hosts/nqn.2026-01.test:s3cret").unlink)
    worker.wait()

    assert "No such file" in caplog.text
    assert "s3cret" not in worker.outcome()[1] + caplog.text


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "storage.example"])
def test_a_storage_address_must_be_one_that_clients_can_call(address):
    with pytest.raises(Refusal, match="RACKWEAVE_STORAGE_ADDRESS"):
        AgentSettings.load(storage_address=address)


def test_an_agent_that_cannot_see_its_mounts_does_not_call_them_undone(tmp_path, monkeypatch):
    def closed(folder):
        raise PermissionError(folder)

    monkeypatch.setattr("pathlib.Path.iterdir", closed)  # File modes would not stop root.
    storage = LinuxStorage(tmp_path, policy_for(tmp_path), list)

    (mount,) = storage.converge(StorageOrders(id="leave", leaving=["mounted"])).mounts

    assert (mount.id, "root" in mount.problem) == ("mounted", True)
