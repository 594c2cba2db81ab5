"""The agent's care of CXL memory, on a folder laid out like sysfs."""

import pytest

from tests.support.api import eventually, lines, with_drives
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.fake_host import FakeHost, expected, write
from tests.support.fake_memory import SIZE, FakeMemory
from tests.support.marks import on_sqlite

MOVABLE = ["Movable"] * 2


@pytest.fixture
def host(tmp_path):
    return FakeHost(tmp_path / "host")


@pytest.fixture
def memory(host):
    return FakeMemory(host)


def unit(n=0, **fields):
    return expected(f"memory{n}", **{"serial": f"00-00-AB-0{n}", "arriving": True} | fields)


@pytest.fixture
def online(host, memory):
    """memory0 is the composition's, and online. memory1 is the host's own."""
    host.add("memory0"), host.add("memory1")
    host.programs("cxl", "create-region", "mem1")
    found = host.finding("verify", unit(), baseline=None)
    assert (found.problems, found.warnings) == ([], [])
    return memory


def leave(host):
    return host.finding("quiesce", unit(leaving=True), baseline=None)


def test_memory_comes_online_as_movable_and_is_zeroed_before_it_leaves(host, online):
    assert (online.zones(0), online.policy) == (MOVABLE, "online")
    reported = host.reported("memory0")
    assert (reported.numa_nodes, reported.capacity_gib) == ([1], SIZE / 2**30)

    found = leave(host)

    assert (found.problems, found.zeroed, host.removed) == ([], True, {"memory0"})
    assert online.contents(0).read_bytes() == bytes(SIZE)
    assert (online.zones(1), online.policy) == (["Normal"] * 2, "online")
    assert online.contents(1).read_bytes() == b"x" * SIZE
    assert leave(host).zeroed  # Asked again, since the fabric was busy.


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda m: m.pinned.add(0), "may have pinned some"),
        (lambda m: m.set_available(kib=100_000), "short of memory"),
        (lambda m: m.host.process(7, "redis", opens="/dev/dax0.0"), "held open by redis"),
        (lambda m: write(m.decoder(0), interleave_ways=2), "shares a region"),
        (lambda m: write(m.decoder(0), size=SIZE // 2), "shares a region or a dax device"),
        (lambda m: write(m.decoder(0), locked=1), "only while the host is off"),
        (lambda m: write(m.decoder(0), mode="pmem"), "persistent memory"),
        (lambda m: m.host.programs.failing.update({"destroy-region": 1}), "cannot be unmapped"),
    ],
)
def test_a_refusal_gives_its_reason_and_leaves_the_memory_online(host, online, spoil, words):
    spoil(online)

    found = leave(host)

    assert words in found.problems[0]
    assert (found.zeroed, host.removed) == (False, set())
    assert (online.zones(0), online.policy) == (MOVABLE, "online")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda m: write(m.host.places["memory0"] / "mem0/pmem", size=SIZE),
        lambda m: write(m.host.places["memory0"] / "mem0/ram", size=2 * SIZE),
        lambda m: write(m.decoder(0), region=""),
        lambda m: m.contents(0).unlink(),
    ],
    ids=["partly persistent", "partly mapped", "no region", "zeroing fails"],
)
def test_memory_that_may_still_hold_data_leaves_without_being_called_zeroed(host, online, spoil):
    spoil(online)

    found = leave(host)

    assert (found.problems, found.zeroed, host.removed) == ([], False, {"memory0"})


def test_memory_that_is_too_small_or_has_no_addresses_fails_its_check(host, memory):
    host.add("memory0")
    assert "the fabric says 64 GiB" in host.finding("verify", unit(capacity_gib=64)).problems[0]

    memory.room = SIZE // 2

    assert "no CXL window" in host.finding("verify", unit()).problems[0]


def test_memory_counts_as_in_use_while_programs_have_pages_on_its_node(host, online):
    def in_use(kib):
        write(host.root / "sys/devices/system/node/node1", meminfo=f"Node 1 AnonPages: {kib} kB")
        return host.manager.report("i", [host.reported("memory0").identity]).in_use

    assert (in_use(0), in_use(512)) == (False, True)


@on_sqlite
@pytest.mark.system
def test_memory_that_its_host_has_zeroed_needs_no_admin_where_the_fabric_cannot_erase(
    api, host, memory, hardware, monkeypatch, capsys
):
    units = {"kind": "memory", "model": "CXL", "capacity_gib": SIZE / 2**30, "count": 2}
    topology = {
        "switches": [{"name": "tor"}],
        "hosts": [{"name": "host-1", "switch": "tor"}],
        "devices": [units | {"switch": "tor"}],
    }
    api.add_fabric(topology=topology, real_devices=True, erases_memory=False)
    cli = connected(api, monkeypatch, capsys)

    with host.agent(api.as_agent(), lambda: dict.fromkeys(hardware.devices_on("host-1"))):
        assert "numactl --membind=1,2 " in cli("compose big --memory 4M").out
        assert "numactl --membind=1,2 " in Browser(api).open("/compositions/big").text
        cli("release big")
        assert api.everything_is_free()
        assert api.items("events", action="device.erased")[0]["message"] == "zeroed by host-1"

        # A shrink that the fabric refuses brings zeroed memory back into use.
        cli("compose big --memory 4M")
        api.configure(faults=[{"call": "reprogram"}])
        assert "rolled back" in cli("resize big --memory 2M", expect=1).err
        eventually(lambda: memory.zones(0) == memory.zones(1) == MOVABLE)
        for n in (0, 1):
            write(memory.decoder(n), region="")
        cli("release big")
        assert api.devices_in("held") == ["memory0", "memory1"]


def test_a_card_that_linux_cannot_address_stays_while_the_firmware_may_have_mapped_it(host, online):
    (online.decoder(0).parent / "uport").unlink()
    node = host.root / "sys/devices/system/node/node1"
    write(node, cpulist="", meminfo=f"Node 1 MemTotal: {2 * SIZE // 1024} kB")

    assert "may be in use as RAM" in leave(host).problems[0]
    assert host.removed == set()

    write(node, meminfo=f"Node 1 MemTotal: {SIZE // 1024} kB")  # That is all memory1's.
    assert (leave(host).problems, host.removed) == ([], {"memory0"})


@on_sqlite
def test_a_drive_is_erased_even_if_its_host_claims_to_have_zeroed_it(api, host, hardware):
    api.add_fabric(topology=with_drives(1), real_devices=True)
    carry_out = host.manager.carry_out

    def boast(task):
        answer = carry_out(task)
        findings = [found.model_copy(update={"zeroed": True}) for found in answer.findings]
        return answer.model_copy(update={"findings": findings})

    host.manager.carry_out = boast
    with host.agent(api.as_agent(), lambda: dict.fromkeys(hardware.devices_on("host-1"))):
        assert api.compose(devices=lines(nvme=1), host="host-1")["state"] == "ready"
        api.release()

    assert hardware.wiring.erasures == {"nvme0": 1}
