"""Resume and suspend against a real service, in the corners that real Slurm is too slow for."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from rackweave.integrations.slurm.errors import SlurmError
from rackweave.integrations.slurm.programs import for_each
from rackweave.integrations.slurm.resume import resume
from rackweave.integrations.slurm.suspend import suspend
from rackweave.integrations.slurm.tidy import tidy
from tests.conftest import serving
from tests.support.api import chassis, eventually, lines
from tests.support.played_slurm import PlayedSlurm
from tests.support.reservations import reserve


@pytest.fixture
def api():
    """Two hosts and six GPUs."""
    with serving() as api:
        api.add_fabric(topology=chassis(6))
        for gpus in (2, 4, 6):
            api.post("profiles", {"name": f"g{gpus}", "devices": lines(gpu=gpus)})
        yield api


@pytest.fixture
def member(api):
    return api.as_member("slurm")


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", str(tmp_path / "slurm.conf"))
    return PlayedSlurm(tmp_path)


def held(api):
    return sorted(composition["name"] for composition in api.items("compositions"))


def test_resumes_that_race_or_follow_a_crash_make_one_node(api, member, slurm):
    site, node = slurm.site(member), slurm.allocate("rw-g2-1", 2)
    half_done = member.post("compositions", {"name": slurm.allocate("rw-g4-1", 4), "profile": "g4"})

    assert for_each(site, resume, [node] * 3)
    assert tidy(site)

    assert held(api) == ["rw-g2-1", "rw-g4-1"]
    assert member.get("compositions/rw-g4-1")["id"] == half_done["id"]
    assert (slurm.slurmds(node), slurm.slurmds("rw-g4-1")) == (["host-2"], ["host-1"])

    suspend(site, node)  # One that comes late.
    assert held(api) == ["rw-g2-1", "rw-g4-1"]

    api.configure(failed_devices=[half_done["nodes"][0]["devices"][0]["name"]])
    assert tidy(site)
    assert [name for name, node in slurm.nodes().items() if node.retiring] == ["rw-g4-1"]


def test_slurmd_does_not_start_in_the_second_in_which_slurm_asked_for_the_node(member, slurm):
    """Slurm could take its boot for an earlier one, and go on waiting."""
    site, node = slurm.site(member), slurm.allocate("rw-g2-1", 2)
    time.sleep(1.01 - time.time() % 1)  # A resume is quick enough to end in this second.
    asked = int(time.time())

    resume(site, node)

    assert int((slurm.folder / f"{node}.slurmd").stat().st_mtime) > asked


def test_a_small_job_does_not_take_the_room_that_an_older_one_waits_for(api, member, slurm, caplog):
    caplog.set_level("INFO", "rackweave.slurm")
    site = slurm.site(member, wait_seconds=30)
    resume(site, busy := slurm.allocate("rw-g4-1", 4))

    with ThreadPoolExecutor() as threads:
        big = threads.submit(resume, site, slurm.allocate("rw-g6-1", 6, job=2))
        eventually(lambda: slurm.node(busy).retiring)
        small = threads.submit(resume, site, slurm.allocate("rw-g2-1", 2, job=3))
        eventually(lambda: "rw-g6-1 is first in line" in caplog.text)
        slurm.power_down(busy)
        suspend(site, busy)
        big.result()
        del slurm.jobs["rw-g2-1"]  # Cancelled.
        small.result()

    assert held(api) == ["rw-g6-1"]
    assert slurm.node("rw-g2-1").off
    assert "POWERED_DOWN" in slurm.node(busy).state
    assert not slurm.slurmds(busy)
    assert not slurm.failures


def test_a_leftover_makes_room_but_other_peoples_compositions_never_do(api, member, slurm):
    site = slurm.site(member, wait_seconds=1)
    resume(site, leftover := slurm.allocate("rw-g4-1", 4))
    slurm.set(leftover, "IDLE", "POWERED_DOWN")
    api.compose("rw-g2-9", project="slurm")

    resume(site, slurm.allocate("rw-g4-2", 4, job=2))
    with pytest.raises(SlurmError, match="no room within 1 s"):
        resume(site, slurm.allocate("rw-g6-1", 6, job=3))

    assert held(api) == ["rw-g2-9", "rw-g4-2"]
    assert not slurm.node("rw-g4-2").retiring  # It would not have been enough.
    assert slurm.node("rw-g6-1").off


def test_a_reservation_is_no_leftover_even_with_slurms_token_and_a_nodes_name(api, member, slurm):
    site = slurm.site(member)
    reserve(member, slurm.allocate("rw-g2-1", 2), 2)
    slurm.power_down("rw-g2-1")

    assert tidy(site)
    suspend(site, "rw-g2-1")

    assert member.get("compositions/rw-g2-1")["state"] == "reserved"


def test_a_node_that_cannot_come_up_holds_nothing_and_says_why(api, member, slurm):
    site = slurm.site(member)

    def failure(name, gpus):
        assert not for_each(site, resume, [slurm.allocate(name, gpus)])
        suspend(site, name)
        assert slurm.node(name).state == {"IDLE", "POWERED_DOWN"}
        assert api.everything_is_free()
        return slurm.failures.pop()

    assert "has 2 GPUs, but slurm.conf says 3" in failure("rw-g2-1", 3)
    assert "profile no longer exists" in failure("rw-gone-1", 2)
    (slurm.folder / "broken-host-1").touch()
    assert failure("rw-g2-1", 2) == "start_command for host-1 ended with 255: no route"
    resume(site, slurm.allocate("rw-g2-1", 2))
    assert slurm.slurmds("rw-g2-1") == ["host-2"]

    slurm.power_down("rw-g2-1")
    suspend(slurm.site(member, stop_command=["false"]), "rw-g2-1")
    api.call("PATCH", "projects/slurm", {"longest_lease_seconds": 3600})
    assert "has a longest lease" in failure("rw-g2-2", 2)


@pytest.fixture
def with_drive(api):
    topology = chassis(6)
    topology["devices"].append({"kind": "nvme", "model": "drive", "switch": "tor"})
    api.configure(topology=topology)
    api.post("profiles", {"name": "data", "devices": lines(gpu=2, nvme=1)})
    return "rw-data-1"


def test_a_drive_that_a_failed_suspend_left_is_erased_before_its_node_is_used_again(
    api, member, slurm, with_drive
):
    site = slurm.site(member)
    resume(site, slurm.allocate(with_drive, 2))
    assert slurm.node(with_drive).retiring
    (slurm.folder / f"{with_drive}.slurmd").unlink()

    resume(site, slurm.allocate(with_drive, 2, job=2))

    assert api.actions(subject="nvme0").count("device.erased") == 1
    assert held(api) == [with_drive]


def test_a_node_with_drives_does_not_start_for_two_users(api, member, slurm, with_drive):
    slurm.users = {"1000", "1001"}

    with pytest.raises(SlurmError, match="ExclusiveUser=YES"):
        resume(slurm.site(member), slurm.allocate(with_drive, 2))

    assert (slurm.slurmds(with_drive), held(api)) == ([], [])


def test_a_host_is_not_used_for_a_node_that_would_leave_some_of_its_own_gpus_over(
    api, member, slurm
):
    topology = chassis(6)
    topology["devices"].append({"kind": "gpu", "model": "A100", "host": "host-1", "count": 4})
    api.configure(topology=topology)
    site = slurm.site(member)

    for name, gpus in (("rw-g2-1", 2), ("rw-g4-1", 4)):
        resume(site, slurm.allocate(name, gpus))

    assert (slurm.slurmds("rw-g2-1"), slurm.slurmds("rw-g4-1")) == (["host-2"], ["host-1"])


@pytest.mark.system
def test_drives_that_are_kept_after_a_lease_never_reach_another_job(api, member, slurm, with_drive):
    site = slurm.site(member, wait_seconds=1)
    resume(site, slurm.allocate(with_drive, 2))
    api.post(f"compositions/{with_drive}/renew", {"lease_seconds": 1}, project="slurm")
    eventually(lambda: api.devices_in("kept") == ["nvme0"] and not held(api))

    with pytest.raises(SlurmError, match="1 kept with a project's data"):
        resume(site, slurm.allocate("rw-data-2", 2, job=2))

    assert api.devices_in("kept") == ["nvme0"]


def test_a_job_that_waits_for_a_held_drive_says_so_and_powers_no_node_down(
    api, member, slurm, with_drive
):
    site = slurm.site(member, wait_seconds=1)
    api.configure(faults=[{"call": "erase"}])
    api.compose(devices=lines(nvme=1))
    api.release()
    resume(site, other := slurm.allocate("rw-g2-1", 2))

    with pytest.raises(SlurmError, match="rackweave device erase"):
        resume(site, slurm.allocate(with_drive, 2, job=2))

    assert not slurm.node(other).retiring


@pytest.mark.parametrize("hosts", [{}, {"host-1": "host-1", "host-2": "host-2"}])
def test_a_host_with_no_agent_is_passed_over_and_is_not_counted_as_room(api, member, slurm, hosts):
    api.call("PATCH", "hosts/host-1", {"agentless": False})
    site = slurm.site(member, wait_seconds=1, hosts=hosts)

    resume(site, first := slurm.allocate("rw-g2-1", 2))
    assert slurm.slurmds(first) == ["host-2"]

    api.call("PATCH", "hosts/host-2", {"in_service": False})
    with pytest.raises(SlurmError, match="host-1 has no agent"):
        resume(site, slurm.allocate("rw-g2-2", 2, job=2))
