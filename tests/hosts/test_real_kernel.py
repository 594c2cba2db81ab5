"""The real agent on a real kernel. The test is the cable: it plugs in what the fabric attaches."""

import json
import subprocess
import sys

import httpx
import pytest

from rackweave.domain.hosts.host_checks import HostTask
from tests.conftest import serving
from tests.support import guest as qemu
from tests.support.api import eventually, lines
from tests.support.fake_host import expected
from tests.support.hardware import Hardware
from tests.support.processes import ROOT
from tests.support.results import succeeded
from tests.support.samples import write_images

pytestmark = [pytest.mark.system, pytest.mark.timeout(1200)]

PATIENCE = 400


def file_system(path):
    subprocess.run(["mkfs.ext4", "-q", path, "16M"], check=True, stdout=subprocess.DEVNULL)
    return path


def test_a_hot_plugged_drive_is_verified_refused_while_mounted_and_then_removed(tmp_path):
    database_url = f"sqlite:///{tmp_path / 'rackweave.db'}"
    hardware = Hardware.of_mock(database_url)
    with (
        serving(
            database_url=database_url, retry_seconds=0.2, agent_timeout_seconds=PATIENCE
        ) as api,
        qemu.running(tmp_path, httpx.URL(api.url).port) as guest,
    ):
        api.add_fabric(real_devices=True)
        serial = api.get("devices/nvme0")["serial"]
        # The host's own drive comes first, so the fabric's nvme0 is the kernel's nvme1.
        guest.plug_drive(1, file_system(tmp_path / "own.img"), "THE-HOSTS-OWN")
        eventually(lambda: "nvme0n1" in guest.run("ls /sys/block"), PATIENCE)
        rackweave = (
            f"RACKWEAVE_URL=http://{qemu.SERVICE}:8700 RACKWEAVE_TOKEN={api.as_agent().token} "
            f"{sys.executable} -m rackweave"
        )
        guest.run(f"({rackweave} agent &)")
        eventually(lambda: api.get("hosts/host-1")["agent"], PATIENCE, 0.2)

        def until(condition):
            path = f"compositions/{node['id']}"
            return eventually(lambda: condition(now := api.get(path)) and now, PATIENCE, 0.2)

        node = api.start_composing(devices=lines(nvme=1), host="host-1")
        until(lambda now: "waiting for the host to verify" in (now["reason"] or ""))
        guest.plug_drive(2, file_system(tmp_path / "pooled.img"), serial)

        ready = until(lambda now: now["state"] != "composing")
        assert (ready["state"], ready["nodes"][0]["verified"]) == ("ready", True), ready["reason"]
        assert not any("being new" in warning for warning in ready["nodes"][0]["warnings"])

        guest.run("mkdir /run/data && mount /dev/nvme1n1 /run/data && echo hello > /run/data/file")
        api.release(wait=0)
        until(lambda now: "nvme0 is mounted at /run/data" in (now["reason"] or ""))
        assert hardware.devices_on("host-1") == {"nvme0"}
        assert guest.run("cat /run/data/file") == "hello"

        guest.run(f"{rackweave} doctor --json > /run/doctor")
        in_use = [
            found
            for found in json.loads(guest.run("cat /run/doctor"))
            if found["level"] == "in use"
        ]
        assert any(serial in f["subject"] and "/run/data" in f["message"] for f in in_use)
        assert any("default route on eth0" in found["message"] for found in in_use)

        guest.run("umount /run/data")
        until(lambda now: now["state"] == "released")
        assert guest.run("cat /sys/class/nvme/*/serial") == "THE-HOSTS-OWN"
        assert hardware.is_untouched()
    written = subprocess.check_output(
        ["debugfs", "-R", "cat /file", tmp_path / "pooled.img"], text=True
    )
    assert written == "hello\n"


def test_a_drive_is_erased_only_when_free_and_a_nic_is_kept_by_its_rdma_volume(tmp_path):
    """Two matters in one test, since a guest is slow to boot. The tasks come without a server."""
    images = [tmp_path / f"{name}.img" for name in ("own", "lent")]
    for image in images:
        image.write_bytes(b"secret, " * 2**21)
        subprocess.run(["mkfs.ext4", "-qF", "-Enodiscard", image], check=True)
    own = images[0].read_bytes()
    with qemu.running(tmp_path, None, switch=qemu.Switch()) as guest:
        for port, serial in enumerate(("OWN", "LENT")):
            guest.plug_drive(port + 1, images[port], serial)
            eventually(lambda n=port: f"nvme{n}n1" in guest.run("ls /sys/block"), PATIENCE)
        guest.run("mkfifo /run/tasks /run/answers")
        guest.run(f"(cd {ROOT} && {sys.executable} -m tests.support.guest_tasks &)")

        def problems(action, device):
            task = HostTask(id="t", action=action, devices=[device], baseline=None, p2p=False)
            answer = guest.run(f"echo '{task.model_dump_json()}' > /run/tasks; cat /run/answers")
            return " | ".join(json.loads(answer.splitlines()[-1])["findings"][0]["problems"])

        drive = expected("nvme1", serial="LENT", leaving=True, erase=True)
        guest.run("mkdir /run/data && mount /dev/nvme1n1 /run/data")
        assert "not erased, because it is mounted at /run/data" in problems("clean", drive)
        guest.run("cd /run/data && umount -l /run/data")
        assert "not erased, because it is in use by the kernel" in problems("clean", drive)
        assert b"secret" in images[1].read_bytes()
        guest.run("cd /")
        assert problems("clean", drive) == ""
        assert (images[0].read_bytes() == own, any(images[1].read_bytes())) == (True, False)

        nic = expected("nic0", serial="52:54:00:00:00:01", leaving=True)
        guest.run(f"sh {ROOT}/tests/support/rdma_volume.sh {qemu.NETWORK}.1 /dev/nvme1n1")
        said = problems("quiesce", nic)
        assert f"carries an NVMe-oF volume from {qemu.NETWORK}.1 by rdma on eth1" in said
        assert "carries an RDMA connection of the kernel on rxe0" in said
        assert "serves NVMe-oF volumes on eth1" in said
        guest.run("echo 1 > /sys/class/nvme/nvme2/delete_controller")
        guest.run("rm /sys/kernel/config/nvmet/ports/1/subsystems/volume")
        eventually(lambda: problems("quiesce", nic) == "", PATIENCE, 0.5)
        assert "eth1" not in guest.run("ls /sys/class/net")


@pytest.mark.thorough
def test_a_blank_pooled_drive_becomes_scratch_space_and_a_used_one_is_left_alone(tmp_path):
    images = write_images(tmp_path / "images", each=2)
    with (
        serving(retry_seconds=0.2, agent_timeout_seconds=PATIENCE) as api,
        qemu.running(tmp_path, httpx.URL(api.url).port) as guest,
    ):
        api.add_fabric(real_devices=True)
        settings = (
            f"RACKWEAVE_URL=http://{qemu.SERVICE}:8700 RACKWEAVE_TOKEN={api.as_agent().token}"
        )
        agent = f"{sys.executable} -m rackweave agent --data-root {images}"
        guest.run(f"({settings} {agent} &)")
        eventually(lambda: api.get("hosts/host-1")["agent"], PATIENCE, 0.2)
        path = f"compositions/{api.start_composing(devices=lines(nvme=1), host='host-1')['id']}"
        eventually(lambda: "to verify" in (api.get(path)["reason"] or ""), PATIENCE, 0.2)
        guest.plug_drive(
            1, file_system(tmp_path / "pooled.img"), api.get("devices/nvme0")["serial"]
        )
        eventually(lambda: api.get(path)["state"] == "ready", PATIENCE, 0.2)
        job = {"data": {"images": str(images)}, "staging": "staged", "drive_as_scratch": True}

        def stage():
            return api.benchmark(workload="storage", seconds=0.1, **job)

        assert "is not blank (ext4 data), so it was left alone" in api.outcome(stage())["reason"]
        guest.run("/usr/sbin/wipefs -aq /dev/nvme0n1")
        first, second = (succeeded(api, stage(), PATIENCE)["dataset"] for _ in range(2))

        assert first["read_from"].startswith("/dev/nvme0n1 (ext4")
        assert (first["staged_files"], second["reused_files"]) == (6, 6)
        api.release(wait=0)
        eventually(lambda: api.get(path)["state"] == "released", PATIENCE, 0.2)
