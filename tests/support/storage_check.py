"""Tests the Linux back end's edge cases. Only for a QEMU guest with five blank drives.

The guest is its own client, over its loopback. Each `restart` stands for a killed agent.
"""

import os
import subprocess
import time
import uuid
from pathlib import Path

from rackweave.agent.jobs.accounts import Accounts
from rackweave.agent.jobs.policy import Policy
from rackweave.agent.storage import ext4, raid
from rackweave.agent.storage.block_devices import BlockDevices
from rackweave.agent.storage.linux import LinuxStorage
from rackweave.agent.storage.portals import Portals
from rackweave.agent.storage.target import Export
from rackweave.agent.storage.tools import StorageError
from rackweave.domain.hosts.agents import DataRoots
from rackweave.domain.volumes.storage_orders import StorageOrders

MIB = 2**20
ACCOUNTS = Accounts(Path("/run/accounts"))
PROJECT = {"project": "vision", "project_id": "prj_1"}
BEGAN = time.monotonic()


def shell(command):
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    return done.stdout.strip() if done.returncode == 0 else None


class Host:
    def __init__(self):
        self.drives, self.volumes, self.mounts = {}, {}, {}
        self.restart()

    def restart(self):
        portals = Portals("127.0.0.1", None, "http://127.0.0.1")
        policy = Policy(DataRoots(["/run/sets"]), [], Path("/run"), ACCOUNTS)
        self._backend = LinuxStorage(Path("/run/notes"), policy, portals)

    def until(self, what, condition=None):
        """Converge until `condition` holds, or all is as ordered. Plays the server's part."""
        deadline = time.monotonic() + 200
        while True:
            array = {"drives": [*self.drives.values()], "volumes": [*self.volumes.values()]}
            orders = {"id": "o", "array": {"id": "a", **array}, "mounts": [*self.mounts.values()]}
            self.report = report = self._backend.converge(StorageOrders.model_validate(orders))
            for drive in report.drives:
                self.drives[drive.id]["joined"] |= drive.joined
            for volume in report.volumes:
                self.volumes[volume.id]["created"] |= volume.size_bytes > 0
            if (condition or self._is_settled)(report):
                print(f"{time.monotonic() - BEGAN:.0f} s: {what}", flush=True)
                return report
            assert time.monotonic() < deadline, (what, report)
            time.sleep(0.2)

    def _is_settled(self, report):
        return (
            all(drive.joined and not self.drives[drive.id]["leaving"] for drive in report.drives)
            and all(mount.mounted and not mount.problem for mount in report.mounts)
            and {mount.id for mount in report.mounts} == set(self.mounts)
            and all(
                volume.served
                and not (volume.problem or self.volumes[volume.id]["destroy"])
                and volume.size_bytes == self.volumes[volume.id]["size_bytes"]
                and volume.in_sync == [key for key in self.volumes[volume.id]["members"] if key]
                for volume in report.volumes
            )
        )

    def add_drive(self, name):
        flags = {"was_blank": True, "joined": False, "overwrite": False, "leaving": False}
        self.drives[name] = {"id": name, "name": name, "identity": f"nvme:{name}", **flags}

    def add_volume(self, name, protection, members, mib, member_mib, kind="raw"):
        self.volumes[name] = {
            **{"id": name, "uuid": str(uuid.uuid4()), "nqn": f"nqn.2025-01.test:{name}"},
            **{"protection": protection, "format": kind, "members": list(members)},
            **{"created": False, "writable": True, "hosts": [], "fencing": [], "destroy": False},
        }
        self.resize(name, mib, member_mib)

    def resize(self, name, mib, member_mib):
        self.volumes[name] |= {"size_bytes": mib * MIB, "member_bytes": member_mib * MIB}

    def attach(self, name, writable=True):
        volume, host_id = self.volumes[name], str(uuid.uuid4())
        host_nqn = f"nqn.2014-08.org.nvmexpress:uuid:{host_id}"
        volume["hosts"] = [host_nqn]
        self.mounts[name] = {
            **{key: volume[key] for key in ("id", "uuid", "nqn", "format")},
            **{"name": name, "host_nqn": host_nqn, "host_id": host_id, "fill_from": None},
            **{"portals": self.report.portals, "writable": writable, **PROJECT},
        }
        return Path("/mnt/rackweave", name)

    def detach(self, *names):
        for name in names:
            del self.mounts[name]
        self.until("detached")
        for name in names:
            self.volumes[name]["hosts"] = []


def cut_short(host, owner, step):
    """The agent dies just after this step."""
    real = getattr(owner, step)

    def dying(*arguments):
        real(*arguments)
        raise StorageError("killed")

    setattr(owner, step, dying)
    host.until(f"killed after {step}", lambda now: any(v.problem == "killed" for v in now.volumes))
    setattr(owner, step, real)
    host.restart()


def device_of(serial):
    controllers = Path("/sys/class/nvme").iterdir()
    (name,) = (c.name for c in controllers if (c / "serial").read_text().strip() == serial)
    return f"/dev/{name}n1"


def contents(path):
    return subprocess.check_output(["dd", f"if={path}", "bs=1M", "iflag=direct", "status=none"])


def store(path, data):
    with Path(path).open("r+b") as device:
        device.write(data)
        device.flush()
        os.fsync(device.fileno())


def check_taking_drives(host):
    assert (
        shell(f"mkfs.ext4 -q {device_of('a')} && mkdir /run/a && mount {device_of('a')} /run/a")
        == ""
    )
    store(device_of("b"), bytes(2 * MIB) + b"someone's data")
    store(device_of("c"), bytes(range(256)) * 4096)  # As a cryptographic erase may leave it.
    for name in "abcd":
        host.add_drive(name)
    host.drives["b"]["was_blank"] = False
    host.drives["a"]["overwrite"] = True
    a, b, *_ = host.until("two drives refused", lambda now: now.drives[3].joined).drives
    assert "is mounted at /run/a" in a.problem
    assert (a.joined, b.joined, b.has_unknown_data) == (False, False, True)
    assert b"someone's data" in contents(device_of("b"))
    shell("umount /run/a")
    host.drives["b"]["overwrite"] = True
    host.until("all joined")


def check_making_and_growing(host):
    host.add_volume("six", "raid6", "abcd", 15, 8, "ext4")
    cut_short(host, raid, "create")
    host.add_volume("odd", "raid1", "abc", 6, 4)
    host.add_volume("bare", "none", "bc", 7, 4)
    host.until("made")
    six, odd, bare = map(host.attach, ("six", "odd", "bare"))
    host.until("attached")
    data = os.urandom(6 * MIB)
    assert (contents(odd), contents(bare)) == (bytes(6 * MIB), bytes(7 * MIB))
    store(odd, data)
    store(bare, data)
    write = f"setpriv --reuid={{0}} --regid={{0}} --clear-groups sh -c 'echo kept > {six}/file'"
    assert shell(write.format(1234)) is None
    assert shell(write.format(ACCOUNTS.of(**PROJECT).uid)) == ""
    host.detach("six")

    host.resize("six", 40, 20)
    cut_short(host, ext4, "grow")
    host.resize("odd", 18, 12)
    host.resize("bare", 16, 8)
    host.until("grown")
    host.attach("six")
    host.until("attached")
    assert [path.read_text() for path in six.iterdir()] == ["kept\n"]
    assert os.statvfs(six).f_blocks * 4096 > 25 * MIB
    assert (contents(odd), contents(bare)) == (data + bytes(12 * MIB), data + bytes(10 * MIB))
    return data


def check_filling(host):
    def fill(folder):
        host.mounts["six"]["fill_from"] = f"/run/sets/{folder}"

        def ended(report):
            (filling,) = (mount.filling for mount in report.mounts if mount.id == "six")
            return filling if filling and (filling.sha256 or filling.problem) else None

        return ended(host.until(f"filled from {folder}", ended))

    shell("mkdir /run/sets; cd /run/sets; mkdir small closed large; truncate -s 50M large/file")
    shell("cd /run/sets; echo one > small/file; install -m 600 small/file closed")
    first = fill("small")
    shell("echo two > /run/sets/small/file")
    host.restart()
    assert (fill("small"), shell("cat /mnt/rackweave/six/file")) == (first, "one")
    assert fill("closed").problem.endswith("closed/file: Permission denied")
    assert fill("large").problem.endswith("large/file: the volume is full")


def check_that_the_host_sees_no_clients_marks(host):
    assert shell("mkswap -q /mnt/rackweave/bare && blkid -p /mnt/rackweave/bare")
    for block in [*Path("/dev").glob("dm-*"), *Path("/dev").glob("md[0-9]*")]:
        assert "TYPE" not in (shell(f"blkid -p {block}") or ""), block


def check_undoing(host):
    with subprocess.Popen(
        ["unshare", "-m", "sh", "-c", "echo; exec cat"], stdin=-1, stdout=-1
    ) as it:
        it.stdout.readline()
        with Path("/mnt/rackweave/bare").open("rb"):
            del host.mounts["six"], host.mounts["bare"]
            host.restart()
            report = host.until(
                "refused", lambda now: sum(bool(m.problem) for m in now.mounts) == 2
            )
    problems = {mount.id: mount.problem for mount in report.mounts}
    assert f"(pid {it.pid})" in problems["six"]
    own_name = Path("/proc/self/comm").read_text().strip()
    assert f"held open by {own_name} (pid {os.getpid()})" in problems["bare"]
    host.detach("odd")


def check_losing_drives(host, data):
    assert shell("echo 1 > " + f"/sys/block/{Path(device_of('b')).name}/device/device/remove") == ""
    report = host.until("lost", lambda now: now.drives[1].failed and now.volumes[2].problem)
    assert "lost more drives" in report.volumes[2].problem
    host.volumes["bare"]["hosts"] = []
    host.until("a lost volume's writer is fenced", lambda now: now.volumes[2].served)
    host.volumes["bare"]["destroy"] = True
    host.until("and it is destroyed", lambda now: len(now.volumes) == 2)
    del host.volumes["bare"]
    host.drives["b"]["leaving"] = True
    for volume in host.volumes.values():
        volume["members"][1] = None
    host.until("degraded")
    del host.drives["b"]
    for name, volume in host.volumes.items():  # As after a reboot.
        Export(volume["nqn"]).withdraw()
        BlockDevices(name).take_down()
    host.restart()
    host.add_drive("e")
    for volume in host.volumes.values():
        volume["members"][1] = "e"
    host.until("assembled degraded, and rebuilt")
    host.drives["a"]["leaving"] = True
    for volume in host.volumes.values():
        volume["members"][0] = None
    host.volumes["odd"]["writable"] = False
    odd = host.attach("odd")  # This client tries to write all the same.
    host.until("degraded again")
    assert contents(odd)[: len(data)] == data
    assert shell(f"dd if=/dev/zero of={odd} bs=4k count=1 oflag=direct") is None
    assert shell(f"blkdiscard -f {odd}") is None
    assert contents(odd)[: len(data)] == data
    host.detach("odd")


def check_destroying(host):
    for volume in host.volumes.values():
        volume["destroy"] = True
    host.until("destroyed")
    host.volumes.clear()
    for drive in host.drives.values():
        drive["leaving"] = True
    host.until("let go")
    for name in "cde":
        assert not any(contents(device_of(name)).strip(b"\0")), name
    assert not (left := shell("ls /sys/block | grep dm-; grep ^md /proc/mdstat; true")), left
    assert not shell("find /sys/kernel/config/nvmet -mindepth 2")


if __name__ == "__main__":
    assert "QEMU" in Path("/sys/class/dmi/id/sys_vendor").read_text()
    assert device_of("e")
    host = Host()
    check_taking_drives(host)
    written = check_making_and_growing(host)
    check_filling(host)
    check_that_the_host_sees_no_clients_marks(host)
    check_undoing(host)
    check_losing_drives(host, written)
    check_destroying(host)
