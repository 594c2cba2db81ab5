"""Verified attach and safe detach: the server and the agent's host code, on a folder for a host."""

import shutil

import pytest

from rackweave.cli.commands.hosts import doctor
from tests.support.api import SETTLE, eventually, lines, names, refused
from tests.support.fake_host import FakeHost, acs, write
from tests.support.marks import on_sqlite

MOUNT = r"40 1 259:1 / /my\040data rw - ext4 /dev/nvme7n1p1 rw"


IMPATIENT = pytest.mark.parametrize("patience", [2])


@pytest.fixture
def patience():
    return SETTLE


@pytest.fixture
def pod(serve, patience):
    api = serve(agent_timeout_seconds=patience)
    api.add_fabric(real_devices=True)
    return api


@pytest.fixture
def host(tmp_path):
    return FakeHost(tmp_path / "host")


@pytest.fixture
def start_agent(pod, host, hardware):
    serials = {device["name"]: device["serial"] for device in pod.items("devices")}
    api = pod.as_agent()

    def start(instance="first", serial=serials.get):
        return host.agent(
            api, lambda: {n: serial(n) for n in hardware.devices_on("host-1")}, instance
        )

    start.api = api
    return start


@pytest.fixture
def agent(start_agent):
    with start_agent():
        yield start_agent.api


def becomes(api, state, **fields):
    def matching():
        node = api.get("compositions/big")
        return node["state"] == state and fields.items() <= node["nodes"][0].items() and node

    return eventually(matching)


def held_up_by(api, words):
    return eventually(
        lambda: words in (reason := api.get("compositions/big")["reason"] or "") and reason
    )


def test_a_node_is_verified_and_lets_go_before_it_is_detached(pod, host, agent):
    node = pod.compose(devices=lines(gpu=2, nvme=1, nic=1))

    assert (node["state"], node["nodes"][0]["verified"], node["nodes"][0]["warnings"]) == (
        "ready",
        True,
        [],
    )
    assert pod.resize("big", lines(gpu=3))["nodes"][0]["verified"]
    assert host.removed == {"nvme0", "nic0"}
    assert pod.release()["state"] == "released"
    assert host.scanner.scan() == []


def test_a_job_sees_exactly_its_nodes_gpus_and_built_in_ones_count(
    pod, host, start_agent, hardware
):
    host.plug("gpu99", "BUILT-IN")
    with start_agent():
        built_in = pod.get("devices/host-1.gpu0")
        assert (built_in["built_in"], built_in["host"], built_in["state"]) == (
            True,
            "host-1",
            "free",
        )

        def job_gets(**spec):
            assert pod.compose(host="host-1", **spec)["state"] == "ready"
            run = pod.benchmark()
            given = start_agent.api.post("agent/work", {"instance": "i", "version": "1"})[
                "assignment"
            ]
            start_agent.api.post(
                f"agent/benchmarks/{run['id']}/reports", {"instance": "i", "error": "-"}
            )
            pod.release()
            return given["gpu_uuids"]

        assert job_gets(devices=[{"device": "gpu5"}]) == ["GPU-gpu5"]
        assert job_gets(devices=lines(gpu=2), mix_gpu_models=True) == ["GPU-gpu0", "GPU-gpu99"]
        assert job_gets(devices=lines(nvme=1)) == []

    assert [card.identity for card in host.scanner.scan()] == ["GPU-gpu99"]
    assert len(pod.items("devices", kind="gpu")) == 17


def in_a_translating_iommu(card):
    write(card / "iommu_group", type="DMA-FQ")


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (shutil.rmtree, "gpu1 did not appear"),
        (lambda card: write(card, resource="0x0 0x3fffffffff 0x2014220c"), "has no address space"),
        (lambda card: (card / "driver").unlink(), "has no driver bound"),
        (in_a_translating_iommu, "boot with iommu=pt"),
        (
            lambda card: (card.parent / "config").write_bytes(acs(0x1D)),
            "ACS redirection at 0000:01:00.0",
        ),
    ],
    ids=["absent", "no BAR", "no driver", "IOMMU", "ACS"],
)
@on_sqlite
def test_a_failed_check_never_ends_in_ready(pod, host, agent, hardware, spoil, why):
    host.spoil["gpu1"], host.may_be_surprised = spoil, spoil is shutil.rmtree

    node = pod.compose()

    assert (node["state"], why in node["reason"]) == ("failed", True), node["reason"]
    assert hardware.is_untouched()


@on_sqlite
def test_what_breaks_only_peer_to_peer_does_not_stop_a_node_without_it(pod, host, agent):
    host.spoil["gpu1"] = in_a_translating_iommu

    assert pod.compose(p2p=False)["state"] == "ready"


@on_sqlite
def test_a_slow_link_anywhere_on_the_path_is_a_warning_but_an_idle_gpu_is_not(pod, host, agent):
    write(host.switch.parent, current_link_width=8)
    host.spoil["gpu0"] = host.spoil["nvme0"] = lambda card: write(
        card, current_link_speed="2.5 GT/s PCIe"
    )

    node = pod.compose(devices=lines(gpu=1, nvme=1))

    assert node["state"] == "ready"
    assert node["nodes"][0]["warnings"] == [
        "gpu0 can use x16, but the link at 0000:00:01.0 is x8",
        "nvme0 can use x16, but the link at 0000:00:01.0 is x8",
        f"nvme0 can use 16 GT/s, but the link at {host.places['nvme0'].name} has 2.5 GT/s",
    ]
    assert "composition.warning" in pod.actions()


@pytest.mark.parametrize(
    ("use", "why"),
    [
        (
            lambda h: h.process(42, "python", opens=h.device_file("gpu0")),
            "gpu0 is held open by python (pid 42)",
        ),
        (lambda h: h.process(1, "init", mountinfo=MOUNT), "nvme0 is mounted at /my data"),
        (lambda h: h.process(9, "box", mountinfo=MOUNT, namespace=2), "/my data for box (pid 9)"),
        (
            lambda h: write(h.root / "proc", swaps="/dev/nvme7n1p1 partition"),
            "nvme0 is in use as swap",
        ),
        (
            lambda h: write(h.root / "sys/class/block/nvme7n1/holders", md0=""),
            "nvme0 is part of md0",
        ),
        (
            lambda h: write(
                h.root / "proc/net", route="fabric0 00000000 0100000A 3 0 0 0 00000000"
            ),
            "nic0 carries the default route on fabric0, so it is the management NIC",
        ),
    ],
    ids=["open GPU", "mount", "container", "swap", "RAID", "management NIC"],
)
@on_sqlite
def test_a_shrink_that_would_pull_something_in_use_is_refused_by_name(
    pod, host, agent, hardware, use, why
):
    before = pod.compose(devices=lines(gpu=1, nvme=1, nic=1))
    use(host)

    after = pod.resize("big", [{"device": "gpu9"}])

    assert (after["state"], after["rolled_back"], why in after["reason"]) == (
        "ready",
        True,
        True,
    ), after["reason"]
    assert hardware.devices_on("host-1") == set(names(before))
    assert (host.removed, hardware.wiring.reprograms) == (set(), 1)


def test_a_release_waits_until_the_drive_is_unmounted(pod, host, agent):
    node = pod.compose(devices=lines(nvme=1))
    host.process(1, "init", mountinfo=MOUNT)

    pod.release(wait=0, force=True)

    held_up_by(pod, "nvme0 is mounted at /my data")
    assert pod.devices_in("attached") == ["nvme0"]
    host.process(1, "init")
    assert pod.settled(node)["state"] == "released"
    assert pod.actions().count("composition.held_up") == 1


@on_sqlite
def test_a_removal_that_hangs_leaves_the_fabric_untouched_and_the_agent_alive(
    pod, host, agent, hardware
):
    node = pod.compose()

    with host.removal_hanging("gpu0"):
        pod.release(wait=0)
        held_up_by(pod, "the host needs a reboot")
        seen = pod.get("hosts/host-1")["agent"]["seen_at"]
        eventually(lambda: pod.get("hosts/host-1")["agent"]["seen_at"] > seen)
        assert hardware.devices_on("host-1") == {"gpu0", "gpu1"}
        assert (len(host._children), host.removed) == (1, set())

    assert pod.settled(node)["state"] == "released"


@pytest.mark.system
@IMPATIENT
def test_a_silent_agent_blocks_a_detach_until_an_admin_ignores_it(pod, start_agent, hardware):
    member = pod.as_member("lab")
    with start_agent():
        member.compose()

    member.release(wait=0, force=True)

    held_up_by(member, "its agent is silent")
    refused(member.attempt("DELETE", "compositions/big", ignore_agent=True), 403, "forbidden")
    assert hardware.devices_on("host-1") == {"gpu0", "gpu1"}
    assert pod.release(ignore_agent=True)["state"] == "released"


@pytest.mark.system
@IMPATIENT
def test_nothing_is_attached_while_the_agent_is_silent_unless_it_is_forgotten(
    pod, start_agent, hardware
):
    with start_agent():
        pass
    eventually(lambda: not pod.get("hosts/host-1")["agent"]["online"])

    pod.start_composing()

    held_up_by(pod, "its agent is silent")
    assert hardware.is_untouched()
    pod.call("DELETE", "hosts/host-1/agent")
    assert becomes(pod, "ready", verified=False)


def test_an_agent_that_comes_later_verifies_and_then_notices_a_loss(
    pod, host, start_agent, hardware
):
    assert not pod.compose()["nodes"][0]["verified"]

    with start_agent():
        becomes(pod, "ready", verified=True)
        host.may_be_surprised = True
        shutil.rmtree(host.places["gpu1"])

        assert "gpu1 did not appear" in becomes(pod, "degraded", verified=False)["reason"]
        assert hardware.wiring.reprograms == 1
        assert names(pod.post("compositions/big/repair", wait=SETTLE)) == ["gpu0", "gpu2"]


@on_sqlite
def test_devices_with_no_serial_are_known_by_being_new_and_the_boot_disk_is_safe(
    pod, host, start_agent
):
    host.plug("nvme99", "BOOT")
    with start_agent(serial=lambda name: None if "gpu" in name else f"OTHER-{name}"):
        node = pod.compose(devices=lines(gpu=3, nvme=1))
        assert (node["state"], "recognised by being new" in node["nodes"][0]["warnings"][0]) == (
            "ready",
            True,
        )

        shrunk = pod.resize("big", lines(gpu=1))

        assert (shrunk["rolled_back"], shrunk["nodes"][0]["verified"]) == (False, True)
        assert {card.identity for card in host.scanner.scan()} == {"GPU-gpu0", "nvme:BOOT"}
        assert len(pod.items("devices", kind="gpu")) == 16


@on_sqlite
def test_a_drive_that_cannot_be_told_from_the_boot_disk_is_not_removed(pod, host, start_agent):
    host.plug("nvme99", "BOOT")
    pod.compose(devices=lines(nvme=1))

    with start_agent(serial=lambda name: "OTHER"):
        becomes(pod, "degraded")
        pod.release(wait=0)

        held_up_by(pod, "cannot let go: nvme0 cannot be told from the host's other nvme devices")
        assert host.removed == set()


@on_sqlite
def test_a_device_handed_to_a_virtual_machine_does_not_pass_for_gone(pod, host, agent, hardware):
    pod.compose(devices=lines(nvme=1))
    card = host.places["nvme0"]
    (card / "driver").unlink()
    (card / "driver").symlink_to("../../drivers/vfio-pci")
    shutil.rmtree(card / "nvme")

    pod.release(wait=0)

    held_up_by(pod, "which vfio-pci has but does not identify")
    assert (hardware.devices_on("host-1"), hardware.wiring.erasures) == ({"nvme0"}, {})


@on_sqlite
def test_a_disk_that_came_up_late_is_not_taken_for_the_fabrics(pod, host, start_agent):
    own = host.plug("nvme99", "BOOT")
    (own / "nvme").rename(own / "not-yet")
    host.spoil["nvme0"] = lambda card: (shutil.rmtree(card), (own / "not-yet").rename(own / "nvme"))
    host.may_be_surprised = True

    with start_agent():
        assert "nvme0 did not appear" in pod.compose(devices=lines(nvme=1))["reason"]

    assert host.removed == set()


def test_an_admin_can_say_which_card_a_device_is(pod, host, start_agent):
    host.plug("nvme99", "BOOT")
    pod.compose(devices=lines(nvme=1))
    pod.call("PATCH", "devices/nvme0", {"labels": {"host_identity": "nvme:OTHER"}})

    with start_agent(serial=lambda name: "OTHER"):
        becomes(pod, "ready", verified=True)
        assert pod.release()["state"] == "released"

    assert host.removed == {"nvme0"}


@pytest.mark.system
def test_a_fault_outlasts_a_change_that_the_host_never_checked(serve, host, hardware):
    api = serve(agent_timeout_seconds=2, compose_timeout_seconds=4)
    api.add_fabric(real_devices=True)
    api.compose(devices=lines(gpu=1))
    host.spoil["gpu0"] = lambda card: (card / "driver").unlink()
    with host.agent(api.as_agent(), lambda: {"gpu0": api.get("devices/gpu0")["serial"]}):
        becomes(api, "degraded")

    after = api.call("PATCH", "compositions/big", {"p2p": False}, wait=SETTLE)

    assert (after["state"], "no driver bound" in after["reason"]) == ("degraded", True)


def test_a_device_detached_by_hand_is_not_taken_back_when_the_host_misses_it(api, host, simulate):
    director = simulate(real_devices=True)
    director.register(api).raise_for_status()
    serials = {device["name"]: device["serial"] for device in api.items("devices")}
    host.may_be_surprised = True

    with host.agent(
        api.as_agent(), lambda: {n: serials[n] for n in director.hardware.devices_on("host-1")}
    ):
        api.compose()
        director.server.fabric.wiring.take_out({"gpu1"})

        assert becomes(api, "degraded")["reason"] == "gpu1 was detached by someone else"

    assert director.hardware.wiring.reprograms == 1


@on_sqlite
def test_a_gpu_that_fails_the_check_is_taken_out_of_service_and_a_spare_is_used(pod, host, agent):
    host.spoil["gpu1"] = lambda card: host.nvml.pop(card.name)

    node = pod.compose()

    assert (node["state"], names(node)) == ("ready", ["gpu0", "gpu2"]), node["reason"]
    bad = pod.get("devices/gpu1")
    assert (bad["in_service"], "does not answer through NVML" in bad["note"]) == (False, True)


@on_sqlite
def test_a_ready_node_follows_the_health_of_its_gpus_and_links(pod, host, agent):
    pod.compose(devices=lines(gpu=1))

    write(host.switch.parent, current_link_width=8)
    becomes(pod, "ready", warnings=["gpu0 can use x16, but the link at 0000:00:01.0 is x8"])
    (host.places["gpu0"] / "config").write_bytes(b"\xff" * 64)

    assert "has fallen off the bus" in becomes(pod, "degraded", verified=False)["reason"]
    assert names(pod.post("compositions/big/repair", wait=SETTLE)) == ["gpu1"]
    assert not pod.get("devices/gpu0")["in_service"]


@on_sqlite
def test_a_broken_driver_degrades_a_node_but_takes_no_gpu_out_of_service(pod, host, agent):
    pod.compose()

    host.nvml_loads = False

    becomes(pod, "degraded")
    assert pod.release()["state"] == "released"
    assert pod.everything_is_free()


@on_sqlite
def test_a_gpu_is_reset_when_it_joins_a_node_and_not_when_the_node_grows(pod, host, agent):
    host.spoil["gpu0"] = host.spoil["gpu1"] = lambda card: host.nvml[card.name].update(mig=[1, 1])
    pod.compose(devices=lines(gpu=1))
    assert host.settings("gpu0")["mig"] == [0, 0]
    host.settings("gpu0")["mig"] = [1, 1]

    assert pod.resize("big", lines(gpu=2))["state"] == "ready"

    assert [host.settings(gpu)["mig"] for gpu in ("gpu0", "gpu1")] == [[1, 1], [0, 0]]


@on_sqlite
def test_a_host_is_free_only_when_its_built_in_gpu_is_idle_and_its_files_are_gone(
    pod, host, start_agent
):
    host.plug("gpu99", "BUILT-IN")
    left = ["cannot remove /scratch/x"]
    host.restart_agent(clean_up=left.copy)
    with start_agent():
        node = pod.compose(host="host-1", devices=lines(gpu=1))
        host.settings("gpu99")["compute_mode"] = 2
        host.process(42, "python", opens=host.device_file("gpu99"))

        pod.release(wait=0)

        held_up_by(pod, "cannot remove /scratch/x; host-1.gpu0 is held open by python (pid 42)")
        left.clear()
        host.process(42, "python")
        assert pod.settled(node)["state"] == "released"
    assert host.settings("gpu99")["compute_mode"] == 0


@on_sqlite
def test_a_built_in_drive_is_erased_only_once_an_admin_asks_and_the_host_does_not_use_it(
    pod, host, start_agent
):
    data = b"secret, " * 2**14
    disk = host.add_built_in_drive(data)
    write(host.root / "proc", swaps="/dev/nvme9n1 partition")
    pod.call("PATCH", "hosts/host-1", {"role": "storage"})
    erase = "devices/host-1.nvme0/erase"
    with start_agent():
        reply = pod.attempt("POST", erase)
        assert (reply.status_code, "is in use as swap" in reply.text) == (409, True)
        assert disk.read_bytes() == data

        write(host.root / "proc", swaps="Filename")
        eventually(lambda: pod.attempt("POST", erase).is_success)

        eventually(lambda: pod.get("devices/host-1.nvme0")["state"] == "free")
    assert disk.read_bytes() == bytes(len(data))


@on_sqlite
def test_a_host_that_would_break_peer_to_peer_is_refused_before_any_attach(
    pod, host, start_agent, hardware
):
    host.add_empty_ports("DMA-FQ", [0x1D, 0x1D])
    with start_agent():
        node = pod.compose(host="host-1")

    assert (node["state"], "pci=disable_acs_redir=" in node["reason"]) == ("failed", True)
    assert hardware.wiring.reprograms == 0


def test_the_doctor_says_what_is_wrong(host):
    host.spoil["gpu0"] = lambda card: (card / "driver").unlink()
    for name in ("gpu0", "nvme0"):
        host.plug(name, name)
    host.process(1, "init", mountinfo=MOUNT)

    said = [(found["level"], found["message"]) for found in doctor.examine(host.scanner)]

    assert said == [
        ("ok", "works, at 0000:c7:00.0"),
        ("in use", "is mounted at /my data"),
        ("problem", "at 0000:c8:00.0 has no driver bound; install or load its driver"),
    ]


@pytest.mark.system
def test_a_node_is_idle_only_while_its_agent_sees_nothing_use_it(pod, host, start_agent):
    def outlives_its_idle_time():
        """A simulated node with a longer one is the clock."""
        clock = pod.compose("clock", fabric="mock", idle_seconds=3)
        eventually(lambda: pod.get(f"compositions/{clock['id']}")["state"] == "released")
        return pod.get("compositions/big")["state"] == "ready"

    pod.add_fabric("mock")
    big = pod.compose(devices=lines(gpu=1), fabric="pod", idle_seconds=1)
    assert outlives_its_idle_time(), "with no agent, nobody can tell"

    pod.call("PATCH", "compositions/big", {"idle_seconds": 0})
    with start_agent():
        becomes(pod, "ready", verified=True)
        host.process(4242, "python", opens=host.device_file(names(big)[0]))
        pod.call("PATCH", "compositions/big", {"idle_seconds": 1})
        assert outlives_its_idle_time()

        host.process(4242, "nvidia-persiste", opens="/dev/null")
        eventually(lambda: pod.get(f"compositions/{big['id']}")["state"] == "released")
