"""Nothing on a GPU or on a built-in drive passes from one project to the next."""

import threading

import pytest

from rackweave.agent.host.loop import HostLoop
from rackweave.domain.hosts.host_checks import HostTask
from tests.support.fake_host import GPU_SETTINGS, FakeHost, expected, write

ARRIVING = expected("gpu0", arriving=True)
LEAVING = expected("gpu0", leaving=True)
BUILT_IN = ["GPU-gpu0"]
DATA = b"secret, " * 2**14


@pytest.fixture
def host(tmp_path):
    host = FakeHost(tmp_path / "host")
    host.add("gpu0")
    return host


def tune(host):
    host.settings("gpu0").update(mig=[1, 1], ecc=[0, 0], compute_mode=3, power_limit_mw=150_000)
    host.programs.mig_instances.add("GPU-gpu0")
    host.programs.locked_clocks.add("GPU-gpu0")


@pytest.mark.parametrize(("action", "gpu"), [("verify", ARRIVING), ("clean", LEAVING)])
def test_a_gpu_that_changes_hands_gets_its_default_settings(host, action, gpu):
    host.finding("verify", ARRIVING, baseline=BUILT_IN)
    tune(host)
    host.programs.load_drm("570.172.08")
    host.programs.add_service("nvidia-dcgm.service", 60, "nv-hostengine", "gpu0")
    host.programs.turn_persistence_on("gpu0")

    assert host.finding(action, gpu, baseline=BUILT_IN).problems == []

    assert (GPU_SETTINGS | {"persistent": 1}).items() <= host.settings("gpu0").items()
    assert (host.programs.locked_clocks, host.programs.running) == (set(), {"nvidia-dcgm.service"})


def test_the_power_limit_that_the_site_set_on_a_built_in_gpu_is_what_a_reset_returns_to(host):
    for cap in (200_000, 250_000):
        host.settings("gpu0").update(power_limit_mw=cap)
        assert host.finding("verify", ARRIVING, baseline=BUILT_IN).problems == []
        assert host.settings("gpu0")["power_limit_mw"] == cap

        host.settings("gpu0").update(power_limit_mw=300_000)
        assert host.finding("clean", LEAVING, baseline=BUILT_IN).problems == []
        assert host.settings("gpu0")["power_limit_mw"] == cap


def test_a_pooled_gpu_arrives_with_its_default_power_limit(host):
    host.settings("gpu0").update(power_limit_mw=150_000)

    assert host.finding("verify", ARRIVING).problems == []
    assert host.settings("gpu0")["power_limit_mw"] == 300_000


def test_checking_a_running_node_again_touches_nothing(host):
    tune(host)
    host.process(42, "python", opens=host.device_file("gpu0"))

    assert host.finding("verify", expected("gpu0")).problems == []
    assert host.programs.calls == []


def test_a_gpu_that_might_be_one_already_in_the_node_is_not_reset(host):
    host.add("gpu1")
    tune(host)

    host.answer("verify", expected("gpu7"), expected("gpu8", arriving=True))

    assert host.programs.calls == []


@pytest.mark.parametrize(("action", "gpu"), [("verify", ARRIVING), ("clean", LEAVING)])
def test_a_built_in_gpu_is_not_handed_on_while_a_process_uses_it(host, action, gpu):
    host.process(42, "python", opens=host.device_file("gpu0"))

    found = host.finding(action, gpu, baseline=BUILT_IN)

    assert (found.problems, found.faulty) == (["is held open by python (pid 42)"], False)
    assert host.programs.calls == []


def test_a_growing_node_may_open_its_new_gpu_before_it_is_verified(host):
    host.process(42, "nvtop", opens=host.device_file("gpu0"))

    assert host.finding("verify", ARRIVING).problems == []


@pytest.mark.parametrize(
    ("word", "status", "faulty"),
    [("--gpu-reset", 255, True), ("nvidia-smi", None, False), ("--reset-gpu-clocks", 4, False)],
)
def test_a_failed_reset_is_the_gpus_fault_unless_a_spare_would_fail_too(host, word, status, faulty):
    tune(host)
    host.programs.failing[word] = status

    found = host.finding("verify", ARRIVING)

    assert ("cannot have its settings reset" in found.problems[0], found.faulty) == (True, faulty)


def test_a_reset_that_changes_nothing_is_found_out(host):
    tune(host)
    host.restart_agent(run=lambda *command: "")

    found = host.finding("verify", ARRIVING)

    assert (found.problems[0].startswith("still has MIG mode on and ECC off"), found.faulty) == (
        True,
        True,
    )


def test_a_gpu_may_lack_a_kind_of_clock(host):
    host.programs.failing["--reset-memory-clocks"] = 3

    assert host.finding("verify", ARRIVING).problems == []


def test_a_dead_built_in_gpu_does_not_keep_its_host_from_being_freed(host):
    host.scanner.scan()
    host.nvml.clear()

    found = host.finding("clean", LEAVING)

    assert (found.problems, found.warnings) == (
        [],
        ["does not answer, so its settings were not reset"],
    )


def test_what_jobs_left_is_cleaned_up_only_at_a_release(host):
    host.restart_agent(clean_up=lambda: ["cannot remove /scratch/x"])

    assert host.answer("clean").problems == []
    assert host.answer("clean", release=True).problems == ["cannot remove /scratch/x"]


def erase(host, **fields):
    drive = expected("nvme99", leaving=True, erase=True, **fields)
    return host.finding("clean", drive, baseline=None)


def test_a_built_in_drive_is_erased_only_when_asked_and_never_while_the_host_uses_it(host):
    disk = host.add_built_in_drive(DATA)
    host.finding("clean", expected("nvme99", leaving=True))
    write(host.root / "proc", swaps="/dev/nvme9n1 partition")

    assert host.reported("nvme99").used_by_host == "is in use as swap"
    assert erase(host).problems == ["was not erased, because it is in use as swap"]
    assert disk.read_bytes() == DATA

    write(host.root / "proc", swaps="Filename")
    assert host.reported("nvme99").used_by_host is None
    assert (erase(host).problems, disk.read_bytes()) == ([], bytes(len(DATA)))


@pytest.mark.parametrize(
    "fields",
    [
        {"serial": None},
        {"serial": "NVME-99"},
        {"serial": None, "identities": ["pci:0000:c7:00.0"]},
        {"identities": ["nvme:other"]},
    ],
    ids=["the only one", "a near match", "an address", "a contradiction"],
)
def test_a_drive_is_not_erased_on_an_uncertain_match(host, fields):
    disk = host.add_built_in_drive(DATA)

    assert erase(host, **fields).problems == ["was not erased, because no drive has its serial"]
    assert disk.read_bytes() == DATA


def test_neither_of_two_drives_with_one_serial_is_erased(host):
    disk = host.add_built_in_drive(DATA)
    host.plug("nvme0", "nvme99")

    assert erase(host).problems == ["was not erased, because several drives have its serial"]
    assert disk.read_bytes() == DATA


def test_reports_go_on_during_a_long_task(host):
    reports, thrice = [], threading.Event()
    task = HostTask(id="t", action="clean", devices=[], baseline=None, p2p=False, release=True)

    class Server:
        def call(self, *path, body, wait):
            reports.append(body)
            if len(reports) > 3:
                thrice.set()
            return {"task": task}

    host.restart_agent(clean_up=lambda: [] if thrice.wait(30) else ["the agent was silent"])

    answer = HostLoop(Server(), "i", host.manager, pause_seconds=0.01).exchange(None, wait=0)

    assert answer.problems == []
    assert all(
        report["devices"] == reports[0]["devices"] and report["cleans"] for report in reports
    )
