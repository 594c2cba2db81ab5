"""Volumes on real kernels."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import serving
from tests.support import guest as qemu
from tests.support.api import eventually, with_drives
from tests.support.hardware import Hardware
from tests.support.processes import ROOT
from tests.support.rack import PATIENCE, Rack, blank
from tests.support.results import succeeded

pytestmark = [pytest.mark.system, pytest.mark.thorough, pytest.mark.timeout(1200)]

STORAGE_HOST = "host-3"
SOURCE = "/run/sets/one"
DRIVE_MIB = 96
DATA = "/mnt/rackweave/data"
ADDRESS = f"{qemu.NETWORK}.3"
SOFT_ROCE = "modprobe -a crc32_generic rdma_rxe && rdma link add rxe0 type rxe netdev eth1"
AS_A_USER = "setpriv --reuid=1234 --regid=1234 --clear-groups"


def checksum(guest, folder):
    """The checksum that the manual's command gives, read from the device and not from a cache."""
    manual = (ROOT / "docs/guides/storage-hosts.md").read_text()
    (command,) = re.findall(r"^find -L .*", manual, re.M)
    printed = guest.run(f"(echo 1 > /proc/sys/vm/drop_caches; cd {folder} && {command})")
    return re.search(r"[0-9a-f]{64}", printed)[0]


def connections(guest):
    return guest.run("cat /sys/class/nvme/*/subsysnqn 2>/dev/null; true").count(":volume:")


@pytest.fixture
def api(tmp_path):
    url = f"sqlite:///{tmp_path / 'rackweave.db'}"
    with serving(database_url=url, retry_seconds=0.2, agent_timeout_seconds=PATIENCE) as api:
        topology = with_drives(5, hosts=3)
        drives = {**topology["devices"][-1], "capacity_gib": DRIVE_MIB / 1024}
        # A composition needs some device. These are too small to be spares.
        topology["devices"] = [
            drives,
            {**drives, "model": "Tiny", "capacity_gib": 0.01, "count": 2},
        ]
        api.add_fabric(topology=topology, real_devices=True)
        yield api


@pytest.fixture
def rack(api, tmp_path):
    images = {f"nvme{n}": blank(tmp_path / f"nvme{n}.img", DRIVE_MIB) for n in range(5)}
    for image in images.values():  # Recorded as blank but not zeroed, as after a secure erase.
        with image.open("r+b") as drive:
            drive.seek(2**20)
            drive.write(b"old!" * 2**18 * (DRIVE_MIB - 2))
    images |= {f"nvme{n}": blank(tmp_path / f"nvme{n}.img", 10) for n in (5, 6)}
    files = (
        f"mkdir -p {SOURCE}/a && head -c 5M /dev/urandom > {SOURCE}/a/big.jpg && "
        f"echo small > '{SOURCE}/a b' && ln -s a/big.jpg {SOURCE}/link"
    )
    options = {
        "host-1": (files, "--data-root /run/sets"),
        "host-2": (SOFT_ROCE, ""),
        STORAGE_HOST: (SOFT_ROCE, f"--storage-address {ADDRESS}"),
    }
    hardware = Hardware.of_mock(f"sqlite:///{tmp_path / 'rackweave.db'}")
    with Rack(api, hardware, tmp_path, images, options) as rack:
        rack.boot(*options)
        eventually(lambda: all(host["agent"] for host in api.items("hosts")), PATIENCE, 0.5)
        yield rack


def test_a_volume_is_filled_sealed_and_read_elsewhere_through_every_mishap(api, rack, tmp_path):
    one, two = rack.guests["host-1"], rack.guests["host-2"]

    def compose(name, host, **spec):
        api.start_composing(
            name, [{"kind": "nvme", "count": 1, "model": "Tiny"}], host=host, **spec
        )
        return rack.until(f"compositions/{name}", "ready")

    def attach(volume, composition, access, **spec):
        made = api.attach(composition, access, volume, wait=0, **spec)
        return f"volumes/{volume}/attachments/{made['id']}"

    # A drive that is recorded as blank, but on which blkid finds data, is not used.
    subprocess.run(["mkswap", "-q", tmp_path / "nvme0.img"], check=True)
    before = (tmp_path / "nvme0.img").read_bytes()
    api.volume("data", 32 / 1024, "raid5", drives=3, host=STORAGE_HOST, wait=0)
    compose("first", "host-1")
    volume = rack.until("volumes/data", "ready")
    assert "nvme0" not in volume["drives"]

    # Fill the volume on one host, over TCP.
    filled = rack.until(attach("data", "first", "read_write", fill_from=SOURCE), "attached")
    digest = filled["fill"]["sha256"]
    assert (filled["fill"]["files"], filled["mounts"][0]["transport"]) == (3, "tcp")
    assert checksum(one, SOURCE) == digest

    # Other users of the host get neither the files nor the secret that admits the host.
    owner, mode = one.run(f"stat -c '%u %a' {DATA}").split()
    assert (int(owner) > 2 * 10**9, mode) == (True, "775")
    one.run(f"! {AS_A_USER} ls {DATA}")
    secret = one.run("cat /sys/class/nvme/*/hostnqn")[-36:]
    assert secret not in one.run(f"cat /sys/class/nvme/*/hostid; {AS_A_USER} dmesg; true")
    one.run(f"! {AS_A_USER} grep -qs {secret} /sys/class/nvme/*/*")
    assert "_netdev" in one.run(f"findmnt --mtab -no OPTIONS {DATA}")

    # A disconnect that fails is not taken for one that worked.
    holder = one.run(f"(cd {DATA}/a && {{ sleep 999 & echo $!; }})")
    api.call("PATCH", "volumes/data", {"sealed": True})
    writer = f"volumes/data/attachments/{filled['id']}"
    rack.until(writer, "detaching", f"in use by sleep (pid {holder})")
    assert (api.get("volumes/data")["state"], connections(one)) == ("sealing", 1)
    host_nqn = one.run("cat /sys/class/nvme/*/hostnqn")
    nqn = one.run("grep -h :volume: /sys/class/nvme/*/subsysnqn")
    one.run(f"kill {holder}")
    rack.until("volumes/data", "ready")
    assert connections(one) == 0

    # Read it on another host, over RDMA.
    compose("second", "host-2", volumes=[{"volume": "data"}])
    reader = "volumes/data/attachments/second"
    assert api.get(reader)["mounts"][0]["transport"] == "rdma"
    assert checksum(two, DATA) == digest
    assert "ro,nosuid,nodev" in two.run(f"grep {DATA} /proc/mounts")

    job = api.benchmark("second", "storage", data={"volume": "data"}, seconds=0.1)
    result = succeeded(api, job, PATIENCE)
    assert result["dataset"]["read_from"].startswith("/dev/nvme")
    assert (result["volume"]["simulated"], result["volume"]["transport"]) == (False, "rdma")

    # A host that is no longer attached cannot connect, by its old name or by its own.
    for name in (f",hostnqn={host_nqn},hostid={host_nqn[-36:]}", ""):
        words = f"transport=tcp,traddr={ADDRESS},trsvcid=4420,nqn={nqn}{name}"
        one.run(f"! echo {words} > /dev/nvme-fabrics")
    assert one.run("dmesg").count("is not allowed") == 2

    # A drive is pulled out.
    rack.pull(lost := volume["drives"][1])
    rack.until("volumes/data", "degraded")
    assert checksum(two, DATA) == digest
    rebuilt = rack.until("volumes/data", "ready")
    assert len({*rebuilt["drives"]} - {lost, None}) == 3

    # A second volume on the same drives shows nothing of what they held.
    api.volume("raw", 17 / 1024, "raid1", drives=3, format="raw", wait=0)
    assert {*rack.until("volumes/raw", "ready")["drives"]} == {*rebuilt["drives"]}
    raw = attach("raw", "first", "read_write")
    size = round(rack.until(raw, "attached") and api.get("volumes/raw")["size_gib"] * 2**30)
    device = one.run("realpath /mnt/rackweave/raw")
    assert one.run(f"blockdev --getsize64 {device}") == str(size)
    one.run(f"cmp -n {size} {device} /dev/zero")

    # The storage host loses power. The reader's mount survives that.
    rack.boot(STORAGE_HOST)
    assert checksum(two, DATA) == digest
    assert volume["uuid"] in two.run("cat /sys/block/nvme*/uuid")
    assert rack.until("volumes/data", "ready")["drives"] == rebuilt["drives"]

    # A writer that has gone silent is fenced. What it had synced is there for the next host.
    api.volume("notes", 16 / 1024, "none", drives=2, wait=0)
    rack.until(notes := attach("notes", "first", "read_write"), "attached")
    write = "dd if=/dev/urandom of=/mnt/rackweave/notes/{} bs=4k count=1 conv=fsync status=none"
    one.run(f"setpriv --reuid={owner} --regid={owner} --clear-groups {write.format('synced')}")
    agent = one.run(f"busybox pidof {Path(sys.executable).name}")
    one.run(f"kill -STOP {agent}")
    api.detach("first", "notes", fence=True, wait=0)
    rack.until(notes, "detached")
    one.run(f"({write.format('late')} 2>/dev/null; echo $? > /run/late) & true")
    rack.until(attach("notes", "second", "read_only"), "attached")
    assert two.run("ls /mnt/rackweave/notes") == "synced"
    one.run(f"test ! -e /run/late && kill -CONT {agent}")
    eventually(lambda: connections(one) == 1, PATIENCE, 1)
    assert eventually(lambda: one.run("cat /run/late 2>/dev/null; true"), PATIENCE, 1) != "0"

    # All the hosts and drives are given back.
    for name in ("first", "second"):
        released = api.release(name, wait=0)
        rack.until(f"compositions/{released['id']}", "released")
    assert (connections(one), connections(two)) == (0, 0)
    api.call("PATCH", "volumes/data", {"sealed": False})
    for deleted in [api.call("DELETE", f"volumes/{name}") for name in ("data", "raw", "notes")]:
        rack.until(f"volumes/{deleted['id']}", "deleted")
    assert (tmp_path / "nvme0.img").read_bytes() == before


def test_the_back_end_makes_grows_mends_and_destroys_every_kind_of_volume(tmp_path):
    with qemu.running(tmp_path, service_port=None, ports=5) as guest:
        for port, serial in enumerate("abcde", 1):
            guest.plug_drive(port, blank(tmp_path / f"{serial}.img", 80), serial, sector=4096)
        eventually(lambda: guest.run("ls /sys/block").count("nvme") == 5, PATIENCE, 0.5)

        check = Path(qemu.__file__).with_name("storage_check.py")
        guest.run(f"{sys.executable} {check}", seconds=1000)
