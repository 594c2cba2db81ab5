"""A real Linux kernel under QEMU, with this machine's programs on a read-only share."""

import json
import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.api import eventually

SERVICE = "10.0.2.100"
"""Where the guest finds the one loopback port that it is allowed to reach."""
MODULES = ["virtio_pci", "9pnet_virtio", "9p", "virtio_net", "nvme", "crc32c_generic", "ext4"]
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
for module in $(cat /modules); do insmod /$module; done
mount -t 9p -o trans=virtio,version=9p2000.L,ro,cache=loose,msize=512000 host /host
for tree in proc sys dev; do mount -o bind /$tree /host/$tree; done
mount -t tmpfs tmp /host/run
ip link set lo up; ip link set eth0 up
ip addr add 10.0.2.15/24 dev eth0; ip route add default via 10.0.2.2
stty -echo
echo guest-is-up
exec chroot /host /bin/sh +i
"""


def _boot_files(folder):
    kernel = Path(os.environ.get("TEST_KERNEL", "/nowhere"))
    if not (kernel.is_dir() and all(map(shutil.which, ("qemu-system-x86_64", "busybox", "cpio")))):
        pytest.skip("needs QEMU, a static busybox, cpio, and TEST_KERNEL")
    (image,) = kernel.glob("boot/vmlinuz-*")
    tree = folder / "initramfs"
    for name in ("bin", "proc", "sys", "dev", "host"):
        (tree / name).mkdir(parents=True)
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
    return image, folder / "initrd"


class Guest:
    def __init__(self, process, console, monitor):
        self._process = process
        self._console = console
        self._monitor = monitor
        self._commands = 0

    @property
    def console(self):
        return self._console.read_text(errors="replace")

    def run(self, command):
        """Return what a shell command printed. It must succeed."""
        self._commands += 1
        tag = f"command-{self._commands}"
        self._process.stdin.write(f"echo {tag}-begins; {command}; echo {tag}-ends=$?\n".encode())
        self._process.stdin.flush()
        pattern = re.compile(rf"{tag}-begins(.*){tag}-ends=(\d+)\s", re.S)
        output, status = eventually(lambda: pattern.search(self.console), 400, 0.1).groups()
        assert status == "0", output
        return output.strip()

    def ask(self, command, **arguments):
        self._monitor.write(json.dumps({"execute": command, "arguments": arguments}) + "\n")
        self._monitor.flush()
        while "return" not in (reply := json.loads(self._monitor.readline())):
            assert "error" not in reply, reply
        return reply["return"]

    def plug_drive(self, port, image, serial):
        file = {"driver": "file", "filename": str(image)}
        self.ask("blockdev-add", driver="raw", file=file, **{"node-name": f"disk{port}"})
        self.ask("device_add", driver="nvme", bus=f"port{port}", drive=f"disk{port}", serial=serial)


@contextmanager
def running(folder, service_port):
    kernel, initrd = _boot_files(folder)
    forward = f"guestfwd=tcp:{SERVICE}:8700-cmd:busybox nc 127.0.0.1 {service_port}"
    ours, theirs = socket.socketpair()
    command = [
        *(
            "qemu-system-x86_64",
            "-M",
            "q35",
            "-cpu",
            "max",
            "-m",
            "1024",
            "-nodefaults",
            "-no-reboot",
        ),
        *("-display", "none", "-serial", "stdio", "-kernel", kernel, "-initrd", initrd),
        *("-append", "console=ttyS0 quiet panic=-1 mitigations=off"),
        *("-chardev", f"socket,id=monitor,fd={theirs.fileno()}", "-mon", "monitor,mode=control"),
        *("-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"),
        *(
            "-netdev",
            f"user,id=net,restrict=on,{forward}",
            "-device",
            "virtio-net-pci,netdev=net,romfile=",
        ),
        *(
            "-device",
            "pcie-root-port,id=port1,chassis=1",
            "-device",
            "pcie-root-port,id=port2,chassis=2",
        ),
    ]
    console = folder / "console.log"
    with console.open("wb") as output, theirs:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=output, pass_fds=[theirs.fileno()]
        )
    with ours, ours.makefile("rw") as monitor:
        guest = Guest(process, console, monitor)
        try:
            guest.ask("qmp_capabilities")
            eventually(
                lambda: "guest-is-up" in guest.console or process.poll() is not None, 200, 0.1
            )
            assert process.poll() is None
            yield guest
        finally:
            process.kill()
            process.wait()
            print(guest.console)  # Shown if the test failed.
