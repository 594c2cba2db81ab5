"""Each card's health in the host's reports, and whether the card or the host is at fault."""

import os
import shutil
from types import SimpleNamespace

import pynvml
import pytest

from rackweave.agent.host.health import nvml
from rackweave.cli.commands.hosts import doctor
from tests.support.fake_host import LINK, FakeHost, acs, expected, write

SLOW = "2.5 GT/s PCIe"


@pytest.fixture
def host(tmp_path):
    return FakeHost(tmp_path / "host")


def test_a_gpu_that_stops_answering_keeps_its_identity_and_has_a_problem(host):
    card = host.add("gpu0")
    assert host.reported("gpu0").problems == []

    del host.nvml[card.name]
    write(host.root / "proc/driver/nvidia/gpus" / card.name, information="GPU UUID: GPU-????")

    dead = host.reported("gpu0")
    assert (dead.identity, dead.serial) == ("GPU-gpu0", "gpu0")
    assert "does not answer through NVML" in dead.problems[0]


def test_one_failed_query_or_a_drives_reset_reports_no_problem(host):
    host.add("gpu0")
    (controller,) = host.add("nvme0").glob("nvme/*")
    write(controller, state="resetting")
    answers = iter([None, host.nvml])
    host._ask_nvml = lambda: next(answers)
    host.restart_agent()

    assert [device.problems for device in host.manager.report("i").devices] == [[], []]


def silence(host, *gpus):
    for gpu in gpus:
        del host.nvml[host.places[gpu].name]


@pytest.mark.parametrize(
    ("spoil", "faulty"),
    [
        (lambda host, card: (card / "config").write_bytes(b"\xff" * 64), True),
        (lambda host, card: silence(host, "gpu0"), True),
        (lambda host, card: silence(host, "gpu0", "gpu1"), False),
        (lambda host, card: setattr(host, "nvml_loads", False), False),
        (lambda host, card: (card / "driver").unlink(), False),
        (lambda host, card: write(card, resource="0x0 0x3fffffffff 0x2014220c"), False),
        (lambda host, card: write(card / "iommu_group", type="DMA"), False),
        (lambda host, card: shutil.rmtree(card), False),
    ],
    ids=[
        "off the bus",
        "silent",
        "all silent",
        "no NVML",
        "no driver",
        "no BAR",
        "IOMMU",
        "absent",
    ],
)
def test_only_a_fault_of_the_device_itself_calls_for_a_spare(host, spoil, faulty):
    card = host.add("gpu0")
    host.add("gpu1")
    spoil(host, card)

    found = host.finding("verify", expected("gpu0", identities=["GPU-gpu0"]), p2p=True)

    assert (bool(found.problems), found.faulty) == (True, faulty)


def test_a_link_that_slows_later_is_in_the_next_report(host):
    host.add("gpu0")
    assert host.reported("gpu0").warnings == []

    write(host.switch.parent, current_link_speed=SLOW)

    assert host.reported("gpu0").warnings == [
        "can use 16 GT/s, but the link at 0000:00:01.0 has 2.5 GT/s"
    ]


def test_a_gpus_own_link_is_judged_by_its_speed_when_it_was_last_busy(host):
    host.add("gpu0")
    host.settings("gpu0")["link_generation_under_load"] = 3
    busy = host.reported("gpu0").warnings
    del host.settings("gpu0")["link_generation_under_load"]

    assert busy == ["can use 16 GT/s, but the link at 0000:c8:00.0 has 8 GT/s"]
    assert host.reported("gpu0").warnings == busy


def test_an_idle_amd_gpu_behind_its_own_two_bridges_is_not_slow(host):
    port = host.switch / "0000:02:00.0"
    upper = port / "0000:03:00.0"
    host.places["gpu0"] = upper / "0000:04:00.0/0000:05:00.0"
    host.spoil["gpu0"] = lambda card: write(card, vendor="0x1002")
    card = host.add("gpu0")
    write(card.parent, **LINK, vendor="0x1002")
    write(upper, **LINK | {"current_link_speed": SLOW}, vendor="0x1002")
    write(port, **LINK | {"current_link_speed": SLOW}, vendor="0x1000")
    assert host.reported("gpu0").warnings == []

    write(upper, current_link_width=1)
    assert host.reported("gpu0").warnings == ["can use x16, but the link at 0000:03:00.0 is x1"]

    write(card, pp_dpm_pcie="0: 2.5GT/s, x1 310Mhz *\n1: 16.0GT/s, x16 619Mhz")
    assert host.reported("gpu0").warnings == []


def test_an_infiniband_card_needs_no_interface_and_keeps_its_identity_with_one(host):
    card = host.add("nic0")
    write(card / "infiniband/mlx5_0", node_guid="b8ce:f603:0001:0203")
    write(card / "infiniband/mlx5_0/ports/1", link_layer="InfiniBand")
    with_ipoib = host.reported("nic0").identity
    shutil.rmtree(card / "net")

    found = host.finding("verify", expected("nic0"))

    assert (found.problems, found.identities) == ([], [with_ipoib])
    assert with_ipoib == "guid:b8ce:f603:0001:0203"


def test_a_placeholder_is_no_serial_on_the_host_or_from_the_fabric(host):
    host.plug("gpu99", "[N/A]")

    found = host.finding("verify", expected("gpu0", serial="[N/A]"), baseline=["GPU-gpu99"])

    assert (host.reported("gpu99").serial, found.identities) == (None, [])


class OneGpu:
    """pynvml with a GPU that gives this error for every field but its UUID and its address."""

    def __init__(self, error):
        self._error = error
        self.nvmlInit = self.nvmlDeviceGetHandleByIndex = lambda *_: None
        self.nvmlDeviceGetCount = lambda: 1
        self.nvmlDeviceGetUUID = lambda gpu: "GPU-1"
        self.nvmlDeviceGetPciInfo = lambda gpu: SimpleNamespace(domain=15, bus=1, device=0)

    def __getattr__(self, name):
        def fail(*_):
            raise pynvml.NVMLError(self._error)

        real = getattr(pynvml, name)
        return fail if name.startswith("nvmlDevice") else real


def test_a_field_that_a_gpu_lacks_is_left_out_and_a_lost_gpu_altogether():
    sparse = nvml.ask(OneGpu(pynvml.NVML_ERROR_NOT_SUPPORTED))

    assert sparse == {"000f:01:00.0": {"uuid": "GPU-1", "nvlink_peers": []}}
    assert nvml.ask(OneGpu(pynvml.NVML_ERROR_GPU_IS_LOST)) == {}


def test_a_gpu_with_no_optional_field_is_handed_over_and_reported(host):
    host.nvml[host.add("gpu0").name] = {"uuid": "GPU-gpu0"}

    assert host.finding("verify", expected("gpu0", arriving=True)).problems == []
    assert host.reported("gpu0").memory_gib is None


@pytest.mark.parametrize(
    ("iommu", "acs_controls", "said"),
    [
        ("DMA-FQ", [0x1D, 0x1D], "iommu=pt and also pci=disable_acs_redir=pci:1000:c010"),
        ("identity", [0x1D, 0x1D], "ACS redirection at 0000:02:00.0, 0000:02:01.0"),
        ("identity", [0x1D, 0], None),
        ("", [0, 0], None),
    ],
)
def test_what_would_break_peer_to_peer_is_known_before_any_attach(host, iommu, acs_controls, said):
    host.add_empty_ports(iommu, acs_controls)

    problem = host.manager.report("i").p2p_problem

    assert said in problem if said else problem is None


def test_peer_to_peer_is_reported_as_working_only_if_it_was_checked_or_goes_over_nvlink(host):
    first, second = host.add("gpu0"), host.add("gpu1")

    def verify():
        answer = host.answer("verify", expected("gpu0"), expected("gpu1"))
        assert not any(found.problems or found.warnings for found in answer.findings)
        return answer.p2p_works

    assert verify() is True
    (host.switch / "config").write_bytes(acs(0)[:64])
    assert verify() is False
    (host.switch / "config").write_bytes(acs(0x1D))
    assert verify() is False
    host.settings("gpu0")["nvlink_peers"] = [second.name]
    host.settings("gpu1")["nvlink_peers"] = [first.name]
    assert verify() is True


@pytest.mark.parametrize(
    ("driver", "error", "level", "message"),
    [
        ("570.172.08", "RuntimeError", "problem", "driver 580 or later, but this host has 570.172"),
        ("580.105.08", "RuntimeError", "problem", "cannot compute on the GPU: no luck"),
        ("580.105.08", "OutOfMemoryError", "warning", "cannot compute on the GPU: no luck"),
        ("570.172.08", "DeviceBusy", "warning", "cannot compute on the GPU: no luck"),
    ],
)
def test_the_doctor_tells_an_old_driver_from_a_busy_gpu_whatever_the_errors_text(
    host, tmp_path, monkeypatch, driver, error, level, message
):
    torch = f"""
from types import SimpleNamespace
__version__, version = "2.13.0", SimpleNamespace(cuda="13.0")
class OutOfMemoryError(RuntimeError): pass
class DeviceBusy(RuntimeError): error_code = 46
def ones(*_, device):
    raise {error}("no luck")
"""
    write(tmp_path / "site", **{"torch.py": torch})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    write(host.root / "sys/module/nvidia", version=driver)
    assert list(doctor.pytorch(host.scanner)) == []
    host.add("gpu0")

    (finding,) = doctor.pytorch(host.scanner)

    assert finding["level"] == level
    assert message in finding["message"]
