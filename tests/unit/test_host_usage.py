"""The rarer ways in which a card can be in use."""

import os
import socket

import pytest

from rackweave.agent.host import usage
from rackweave.domain.host_checks import ExpectedDevice, HostTask
from tests.support.fake_host import FakeHost, write


@pytest.fixture
def host(tmp_path):
    return FakeHost(tmp_path / "host")


def users(host):
    (card,) = host.scanner.scan()
    return usage.users(host.root, card)


def test_a_nic_is_in_use_by_bonds_virtual_functions_and_rdma(host):
    nic = host.plug("nic0", "02:00:00:00:00:01")
    assert users(host) == []

    write(nic / "net/fabric0", upper_bond0="")
    write(nic, sriov_numvfs=4)
    write(nic / "infiniband_verbs/uverbs0")
    host.process(7, "mpirun", opens="/dev/infiniband/uverbs0")

    assert users(host) == [
        "carries bond0 on fabric0",
        "has SR-IOV functions enabled",
        "is held open by mpirun (pid 7)",
    ]


@pytest.mark.skipif("lo" not in dict(socket.if_nameindex()).values(), reason="needs Linux")
def test_the_nic_that_carries_our_own_connection_is_the_management_nic(host):
    nic = host.plug("nic0", "02:00:00:00:00:01")
    (nic / "net/fabric0").rename(nic / "net/lo")

    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()),
    ):
        assert "carries the agent's own connection on lo: the management NIC" in users(host)


def test_an_fpga_is_in_use_while_one_of_its_device_files_is_open(host):
    card = host.plug("nic0", "-")
    write(card, **{"class": "0x120000"})
    write(card / "xdma/xdma0_user", uevent="MAJOR=240\nDEVNAME=xdma0_user")
    assert users(host) == []

    host.process(7, "solver", opens="/dev/xdma0_user")

    assert users(host) == ["is held open by solver (pid 7)"]


def test_a_memory_device_is_in_use_while_its_driver_is_bound(host):
    card = host.plug("nic0", "-")
    write(card, **{"class": "0x050210"})
    assert "take it offline" in users(host)[0]

    (card / "driver").unlink()

    assert users(host) == []


def test_a_gpu_that_only_the_persistence_daemon_holds_is_released_from_it(
    host, tmp_path, monkeypatch
):
    host.plug("gpu0", "S0")
    host.process(7, "nvidia-persiste", opens=host.device_file("gpu0"))
    script = f'#!/bin/sh\necho "$@" > {tmp_path}/asked; rm -r {host.root}/proc/7'
    write(tmp_path / "bin", **{"nvidia-smi": script})
    (tmp_path / "bin/nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    gpu = ExpectedDevice(id="d", name="gpu0", kind="gpu", serial="S0", identities=[], leaving=True)

    host.operator.carry_out(
        HostTask(id="t", action="quiesce", devices=[gpu], baseline=[], p2p=False)
    )

    assert (tmp_path / "asked").read_text() == "--id GPU-gpu0 --persistence-mode 0\n"
    assert host.removed == {"gpu0"}
