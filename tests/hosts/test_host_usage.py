"""The rarer ways in which a card can be in use."""

import socket
import sys

import pytest

from rackweave.agent.host.detaching.usage import Usage
from tests.support.fake_host import FakeHost, expected, write


@pytest.fixture
def host(tmp_path):
    return FakeHost(tmp_path / "host")


def users(host):
    (card,) = host.scanner.scan()
    return Usage(host.root, host.programs).users(card)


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


@pytest.mark.parametrize("transport", ["rdma", "tcp"])
def test_the_nic_on_the_route_to_a_volume_is_in_use_even_while_it_reconnects(host, transport):
    nic = host.add("nic0")
    (nic / "net/fabric0").rename(nic / "net/lo")
    write(
        host.root / "sys/class/nvme/nvme3",
        transport=transport,
        address="traddr=127.0.0.1,trsvcid=4420",
        state="connecting",
    )

    problems = host.finding("quiesce", expected("nic0", leaving=True)).problems

    assert f"carries an NVMe-oF volume from 127.0.0.1 by {transport} on lo" in problems
    assert host.removed == set()


def test_the_kernels_rdma_connections_use_a_nic_and_its_management_queues_do_not(host):
    write(host.add("nic0") / "infiniband/mlx5_0")
    host.programs.queue_pairs = [
        {"ifname": "mlx5_0", "type": "GSI", "comm": "ib_core"},
        {"ifname": "mlx5_0", "type": "RC", "comm": "ib_ipoib"},
        {"ifname": "mlx5_1", "type": "RC", "comm": "rdma_cm"},
    ]
    assert users(host) == []

    host.programs.queue_pairs.append({"ifname": "mlx5_0", "type": "RC", "comm": "rdma_cm"})
    assert users(host) == ["carries an RDMA connection of the kernel on mlx5_0"]

    host.programs.failing["rdma"] = None
    assert "cannot be checked for RDMA users" in users(host)[0]


def test_a_gpu_is_in_use_by_a_process_that_only_has_it_mapped(host):
    host.add("gpu0")
    host.process(7, "python")
    write(host.root / "proc/7", maps=f"7f00-7f10 rw-s 0 00:05 9    {host.device_file('gpu0')}")

    assert users(host) == ["is held open by python (pid 7)"]


def test_a_process_does_not_become_a_monitor_by_taking_the_name_of_one(host):
    host.add("gpu0")
    host.process(7, "nv-hostengine", opens=host.device_file("gpu0"))
    (host.root / "proc/7/exe").symlink_to(sys.executable)

    assert users(host) == ["is held open by nv-hostengine (pid 7)"]
