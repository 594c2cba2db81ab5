"""The agent's host code, `cxl` and `daxctl` on a real kernel, with an emulated CXL card.

In QEMU 7.2 the card has only persistent memory, on which Linux puts no dax device. The
test then sets aside a NUMA node of ordinary RAM, which does get one, and covers four sysfs files
so that the card appears to be at those addresses. docs/guides/memory.md says what that leaves
untried.
"""

import json
import re
import subprocess
import sys

import pytest

from rackweave.domain.hosts.host_checks import HostTask
from tests.support import guest as qemu
from tests.support.api import eventually
from tests.support.fake_host import expected
from tests.support.processes import ROOT

pytestmark = [pytest.mark.system, pytest.mark.timeout(1200)]

CARD = "/sys/bus/cxl/devices/mem0"
DECODER = "/sys/bus/cxl/devices/endpoint*/decoder*.0"
# It fills 8 MiB, says so, and later says whether they are unchanged.
PROGRAM = """
import os, signal
data = bytearray(b"a secret" * 2**20)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
print(os.getpid(), flush=True)
signal.sigwait([signal.SIGUSR1])
print("intact" if data.count(b"a secret") == 2**20 else "damaged")
"""


def machine(contents, is_volatile):
    card = "cxl-type3,bus=cxlport,sn=0xabc123,"
    options = f"""
        -M cxl=on,cxl-fmw.0.targets.0=cxl,cxl-fmw.0.size=4G
        -device pxb-cxl,bus_nr=12,bus=pcie.0,id=cxl -device cxl-rp,bus=cxl,id=cxlport,chassis=9
        -object memory-backend-file,id=lent,size=256M,share=on,mem-path={contents}
        -object memory-backend-ram,id=own,size=1G -numa node,memdev=own,cpus=0
    """
    if is_volatile:
        # QEMU copies all DMA into such a card. Linux makes no region if it knows of a hypervisor.
        share = ("x-max-bounce-buffer-size=268435456", "iommu_platform=on", "disable-legacy=on")
        options += " ".join(f"-global virtio-9p-pci.{setting}" for setting in share)
        return f"{options} -cpu {qemu.CPU},-hypervisor -device {card}volatile-memdev=lent", ""
    # Firmware takes the top of RAM, so a third node goes above the one that is set aside.
    options += f"""
        -m 1408 -numa node,memdev=lent -object memory-backend-ram,id=top,size=128M
        -numa node,memdev=top -device {card}memdev=unused,lsa=labels
        -object memory-backend-ram,id=unused,size=256M -object memory-backend-ram,id=labels,size=1M
    """
    return options, "memmap=256M%1G-1+0xefffffff"  # The type of "soft reserved" memory.


def stand_in_for_volatile_memory(guest):
    guest.run("cxl create-region --type=pmem --decoder=decoder0.0 --memdevs mem0")
    files = {"ram/size": hex(2**28), "pmem/size": "0x0"}
    covered = {f"{CARD}/{name}": value for name, value in files.items()}
    covered |= {f"{DECODER}/start": hex(2**30), f"{DECODER}/mode": "ram"}
    for n, (path, value) in enumerate(covered.items()):
        guest.run(f"echo {value} > /run/cover{n} && mount --bind /run/cover{n} {path}")


def test_cxl_memory_comes_online_is_refused_while_needed_and_leaves_zeroed(tmp_path):
    contents = tmp_path / "lent.img"
    (tmp_path / "program.py").write_text(PROGRAM)
    about = subprocess.getoutput("qemu-system-x86_64 -device cxl-type3,help")
    options, boot = machine(contents, is_volatile := "volatile-memdev" in about)
    with qemu.running(tmp_path, None, ports=0, options=options.split(), boot=boot) as guest:
        guest.run("modprobe -a cxl_acpi cxl_pci cxl_mem dax_hmem device_dax kmem")
        guest.run("modprobe -q dax_cxl; mkfifo /run/tasks /run/answers")
        guest.run(f"(cd {ROOT} && {sys.executable} -m tests.support.guest_tasks &)")
        eventually(lambda: "endpoint" in guest.run("ls /sys/bus/cxl/devices"), 200)
        if not is_volatile:
            stand_in_for_volatile_memory(guest)
        guest.run("echo online > /sys/devices/system/memory/auto_online_blocks")  # As on Ubuntu.

        def ask(text):
            said = guest.run(f"echo '{text}' > /run/tasks; cat /run/answers")
            return json.loads(said.splitlines()[-1])

        def carry_out(action, **fields):
            device = expected("memory0", serial="0000000000ABC123", capacity_gib=0.25, **fields)
            task = HostTask(id="t", action=action, devices=[device], baseline=None, p2p=False)
            return ask(task.model_dump_json())["findings"][0]

        def reported():
            (card,) = (d for d in ask("report")["devices"] if d["kind"] == "memory")
            return card["capacity_gib"], card["numa_nodes"]

        arrived = carry_out("verify", arriving=True)
        assert (arrived["problems"], arrived["warnings"], reported()) == ([], [], (0.25, [1]))
        assert '"movable":true' in guest.run("daxctl list")

        guest.run(f"(numactl --membind=1 {sys.executable} -S {tmp_path}/program.py > /run/said &)")
        program = eventually(lambda: guest.run("cat /run/said"), 200, 0.5)
        assert b"a secret" in contents.read_bytes()
        guest.run("mount -t tmpfs -o size=2G big /mnt")
        guest.run("fallocate -l $(awk '/MemAv/ {print $2 - 200000}' /proc/meminfo)K /mnt/big")
        assert "short of memory" in carry_out("quiesce", leaving=True)["problems"][0]
        assert reported() == (0.25, [1])
        guest.run("rm /mnt/big")

        left = carry_out("quiesce", leaving=True)
        assert (left["problems"], left["zeroed"]) == ([], True)
        assert contents.read_bytes() == bytes(2**28)
        assert not re.search("mem0|region", guest.run("ls /sys/bus/cxl/devices"))
        assert guest.run("cat /sys/devices/system/memory/auto_online_blocks") == "online"
        guest.run(f"kill -USR1 {program}")
        eventually(lambda: "intact" in guest.run("cat /run/said"), 200, 0.5)
