"""A real Linux kernel under QEMU, with this machine's programs on a read-only share."""

import compileall
import itertools
import json
import lzma
import os
import re
import shlex
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.api import eventually
from tests.support.processes import ROOT, STARTUP

SERVICE = "10.0.2.100"
"""Where the guest finds the one loopback port that it is allowed to reach."""
NETWORK = "192.168.77"
MODULES = ["virtio_pci", "9pnet_virtio", "9p", "virtio_net", "nvme", "crc32c_generic", "ext4"]
CPU = "Nehalem"
"""The oldest that NumPy takes. Emulating wide vectors and five levels of paging only costs time."""
SHORT_CUTS = "mitigations=off norandmaps nokaslr init_on_alloc=0 cryptomgr.notests lsm= audit=0"
TRUST_THE_CLOCKS = "no_timer_check tsc=reliable"
"""On a busy machine the kernel's checks of them fail, and it falls back on slow ones or panics."""
UNITS = "/run/systemd/system"
SHELL_UNIT = (
    *("[Unit]", "DefaultDependencies=no", "[Service]", "StandardInput=tty"),
    "ExecStart=/bin/sh -c 'stty -echo; echo systemd-is-up; exec sh +i'",
)
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
for module in $(cat /modules); do insmod /$module; done
mount -t 9p -o trans=virtio,version=9p2000.L,ro,cache=loose,msize=512000 host /host
for tree in proc sys dev; do mount -o bind /$tree /host/$tree; done
mount -t tmpfs tmp /host/run; mount -t tmpfs tmp /host/mnt
ip link set lo up; ip link set eth0 up
ip addr add 10.0.2.15/24 dev eth0; ip route add default via 10.0.2.2
stty -echo
echo guest-is-up
# As the real root, not by chroot, so that a process can make a mount namespace of its own.
exec switch_root /host /bin/sh +i
"""


def _boot_files(folder):
    kernel = Path(os.environ.get("TEST_KERNEL", "/nowhere"))
    if not (kernel.is_dir() and all(map(shutil.which, ("qemu-system-x86_64", "busybox", "cpio")))):
        pytest.skip("needs QEMU, a static busybox, cpio, and TEST_KERNEL")
    for sources in (ROOT / "service", STARTUP):  # A guest would be slow at it, and keep nothing.
        compileall.compile_dir(sources, quiet=1)
    (image,) = kernel.glob("boot/vmlinuz-*")
    tree = folder / "initramfs"
    for name in ("bin", "proc", "sys", "dev", "host"):
        (tree / name).mkdir(parents=True, exist_ok=True)
    shutil.copy(shutil.which("busybox"), tree / "bin")
    version = image.name.removeprefix("vmlinuz-")
    listed = subprocess.check_output(
        ["modprobe", "-d", kernel, "-S", version, "-aD", *MODULES], text=True
    )
    modules = [Path(path) for path in dict.fromkeys(re.findall(r"insmod (\S+)", listed))]
    for module in modules:
        shutil.copy(module, tree)
    (tree / "modules").write_text(" ".join(module.name for module in modules))
    (tree / "init").write_text(INIT)
    (tree / "init").chmod(0o755)
    subprocess.run("find . | cpio --quiet -o -H newc > ../initrd", shell=True, cwd=tree, check=True)
    return _unpacked(image, folder), folder / "initrd"


def _unpacked(image, folder):
    """QEMU boots the kernel that is inside as well, and the guest is slow to unpack it."""
    packed = image.read_bytes()
    if (start := packed.find(b"\xfd7zXZ\0\0")) < 0:
        return image
    if not (plain := folder / "vmlinux").exists():
        plain.write_bytes(lzma.LZMADecompressor().decompress(packed[start:]))
    return plain


class Guest:
    def __init__(self, process, console, monitor):
        self._process = process
        self._console = console
        self._monitor = monitor
        self._commands = 0
        self._disks = itertools.count()

    @property
    def console(self):
        return self._console.read_text(errors="replace")

    def run(self, command, seconds=400):
        """Return what a shell command printed. It must succeed."""
        self._commands += 1
        tag = f"command-{self._commands}"
        self._process.stdin.write(f"echo {tag}-begins; {command}; echo {tag}-ends=$?\n".encode())
        self._process.stdin.flush()
        pattern = re.compile(rf"{tag}-begins(.*){tag}-ends=(\d+)\s", re.S)
        output, status = eventually(lambda: pattern.search(self.console), seconds, 0.1).groups()
        assert status == "0", output
        return output.strip()

    def start_systemd(self):
        """Make systemd the first process, with no service but the shell that `run` talks to."""
        self.run(
            f"mkdir -p {UNITS}; printf '%s\\n' {shlex.join(SHELL_UNIT)} > {UNITS}/shell.service"
        )
        systemd = "/lib/systemd/systemd --unit=shell.service --show-status=no"
        self._process.stdin.write(f"SYSTEMD_GENERATOR_PATH=/nowhere exec {systemd}\n".encode())
        self._process.stdin.flush()
        eventually(lambda: "systemd-is-up" in self.console, 200, 0.1)

    def ask(self, command, **arguments):
        self._monitor.write(json.dumps({"execute": command, "arguments": arguments}) + "\n")
        self._monitor.flush()
        while "return" not in (reply := json.loads(self._monitor.readline())):
            assert "error" not in reply, reply
        return reply["return"]

    def pull_drive(self, port):
        self.ask("device_del", id=f"drive{port}")

    def plug_drive(self, port, image, serial, sector=512):
        file = {"driver": "file", "filename": str(image), "locking": "off"}  # It may come again.
        node = f"disk{next(self._disks)}"
        self.ask("blockdev-add", driver="raw", file=file, **{"node-name": node})
        place = {"id": f"drive{port}", "bus": f"port{port}", "drive": node}
        sizes = {"logical_block_size": sector, "physical_block_size": sector}
        self.ask("device_add", driver="nvme", serial=serial, **place, **sizes)


class Switch:
    """An Ethernet between guests. It is made of socket pairs, so nothing else can reach it."""

    def __init__(self):
        self._ends = {}

    def cable(self, number):
        ours, theirs = socket.socketpair()
        self._ends[number] = ours, threading.Lock()
        threading.Thread(target=self._carry, args=(number, ours), daemon=True).start()
        return theirs

    def _carry(self, sender, end):
        with suppress(OSError), end, end.makefile("rb") as frames:
            while length := frames.read(4):
                frame = frames.read(int.from_bytes(length))
                for number, (other, lock) in list(self._ends.items()):
                    # A guest's address ends in its number. An odd first byte means everyone.
                    if number != sender and (frame[0] & 1 or frame[5] == number):
                        with suppress(OSError), lock:
                            other.sendall(length + frame)


@contextmanager
def running(folder, service_port, ports=2, switch=None, number=1, options=(), boot=""):
    """On a switch, its eth1 has the address `NETWORK`.`number`. Leaving cuts its power.

    `options` are added to QEMU's command line, and `boot` to the kernel's.
    """
    folder.mkdir(exist_ok=True)
    kernel, initrd = _boot_files(folder)
    forward = f",guestfwd=tcp:{SERVICE}:8700-cmd:busybox nc 127.0.0.1 {service_port}"
    ours, theirs = socket.socketpair()
    command = [
        *(
            "qemu-system-x86_64",
            "-M",
            "q35",
            "-cpu",
            CPU,
            "-m",
            "1024",
            "-nodefaults",
            "-no-reboot",
        ),
        *("-display", "none", "-serial", "stdio", "-kernel", kernel, "-initrd", initrd),
        *("-append", f"console=ttyS0 quiet panic=-1 {SHORT_CUTS} {TRUST_THE_CLOCKS} {boot}"),
        *("-chardev", f"socket,id=monitor,fd={theirs.fileno()}", "-mon", "monitor,mode=control"),
        *("-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"),
        *(
            "-netdev",
            f"user,id=net,restrict=on{forward if service_port else ''}",
            "-device",
            "virtio-net-pci,netdev=net,romfile=",
        ),
        *options,
    ]
    for port in range(1, ports + 1):
        command += ["-device", f"pcie-root-port,id=port{port},chassis={port}"]
    passed = [theirs]
    if switch:
        passed.append(switch.cable(number))
        card = f"virtio-net-pci,netdev=lan,romfile=,mac=52:54:00:00:00:{number:02x}"
        command += ["-netdev", f"socket,id=lan,fd={passed[1].fileno()}", "-device", card]
    console = folder / "console.log"
    with console.open("wb") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=[end.fileno() for end in passed],
        )
    for end in passed:
        end.close()
    with ours, ours.makefile("rw") as monitor:
        guest = Guest(process, console, monitor)
        try:
            guest.ask("qmp_capabilities")
            eventually(
                lambda: "guest-is-up" in guest.console or process.poll() is not None, 200, 0.1
            )
            assert process.poll() is None
            modules = shlex.quote(f"-d {os.environ['TEST_KERNEL']}")
            guest.run(f"export MODPROBE_OPTIONS={modules} PATH=/usr/sbin:/usr/bin HOME=/run")
            guest.run(f"export TMPDIR=/run PYTHONPATH={shlex.quote(str(STARTUP))}")
            if switch:
                guest.run(f"ip addr add {NETWORK}.{number}/24 dev eth1 && ip link set eth1 up")
            yield guest
        finally:
            process.kill()
            process.wait()
            print(guest.console)  # Shown if the test failed.
