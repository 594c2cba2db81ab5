"""Volumes on real kernels. The test is the cable: it plugs in what the fabric attaches."""

import sys
from pathlib import Path

import pytest

from tests.support import guest as qemu
from tests.support.api import eventually

pytestmark = [pytest.mark.system, pytest.mark.timeout(1200)]

PATIENCE = 400
MIB = 2**20


def blank(path, mib):
    with path.open("wb") as image:
        image.truncate(mib * MIB)
    return path


def test_the_back_end_makes_grows_mends_and_destroys_every_kind_of_volume(tmp_path):
    with qemu.running(tmp_path, service_port=None, ports=5) as guest:
        for port, serial in enumerate("abcde", 1):
            guest.plug_drive(port, blank(tmp_path / f"{serial}.img", 80), serial)
        eventually(lambda: guest.run("ls /sys/block").count("nvme") == 5, PATIENCE, 0.5)

        guest.run(f"{sys.executable} {Path(qemu.__file__).with_name('storage_check.py')}")
