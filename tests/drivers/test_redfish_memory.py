"""CXL memory: its units, who has them, and how they are granted and cleared."""

import itertools

import pytest

from rackweave.drivers import ChangeRefused, Interrupted
from tests.support.api import lines
from tests.support.marks import on_sqlite
from tests.support.redfish_cxl import BOX, CONNECTIONS, Cxl
from tests.support.redfish_fabrics import FABRIC
from tests.support.redfish_http import connect_fixture  # noqa: F401
from tests.support.redfish_service import SYSTEMS, action, link

pytestmark = pytest.mark.system

SLICES = ["0G-64G", "64G-64G", "128G-64G", "192G-64G"]


def memory(client):
    return {name: d.capacity_gib for name, d in client.devices.items() if d.kind == "memory"}


def test_each_logical_device_and_each_slice_of_a_pool_is_a_unit(connect):
    seen = connect(Cxl())

    assert memory(seen) == {"chunked": 128, "bare": 128, **dict.fromkeys(SLICES, 64)}
    assert seen.devices["chunked"].serial == "0x1d96fffeddd801"
    assert (seen.foreign(), seen.skipped) == (set(), {})


def test_a_chunk_that_someone_made_is_a_unit_and_the_slices_under_it_are_not(connect):
    fabric = Cxl()
    fabric.add_chunk("pool", 8, "theirs", AddressRangeOffsetMiB=60 * 1024)
    assert memory(connect(fabric)).keys() == {"chunked", "bare", "theirs", *SLICES[2:]}

    fabric.add_chunk("pool", 8, "anywhere")
    assert memory(connect(fabric)).keys() == {"chunked", "bare", "theirs", "anywhere"}


def test_a_server_is_one_host_and_keeps_its_ref_when_it_gains_a_port(connect):
    fabric = Cxl()
    fabric.add_machine("other", ["host-1b", "gpu-1"])
    client = connect(fabric)
    fabric.add_endpoint("a-port", "Processor", "Initiator", f"{SYSTEMS}/host-1")

    assert set(client.observe().hosts) == {"host-1", "host-2", "host-3"}
    assert client.attachments()["gpu-1"] == "host-1"
    client.apply("host-1", ["gpu-2"], ["gpu-1"], power_cycle=True)
    assert (fabric.on_host("host-1"), fabric.on_host("host-1b")) == ({"gpu-2"}, set())
    assert fabric.history == ["GracefulShutdown", "move", "move", "On"]


def test_ports_that_are_already_hosts_stay_so_and_their_server_is_never_switched_off(connect):
    fabric = Cxl()
    client = connect(fabric, observe=False)
    client.context.remember({"hosts": [fabric.uri("host-1b"), fabric.uri("host-1c")]})

    assert set(client.observe().hosts) == {"host-1b", "host-1c", "host-2", "host-3"}
    with pytest.raises(ChangeRefused, match="cannot switch"):
        client.apply("host-1c", ["gpu-1"], power_cycle=True)


@pytest.mark.parametrize("zones", ["standing", "read-only", "none"])
def test_memory_is_granted_and_taken_back_and_its_units_stay_the_same(connect, zones):
    fabric, wanted = Cxl(standing=zones != "none"), ["chunked", "bare", SLICES[1]]
    if zones == "none":
        del fabric.documents[FABRIC]["Zones"]
    elif zones == "read-only":
        fabric.allowed[fabric.machine_of("host-1")] = "GET"
    client = connect(fabric)
    before = client.devices

    client.apply("host-1", wanted)
    client.apply("host-2", SLICES[:1])

    assert (fabric.granted_gib("host-1"), fabric.granted_gib("host-2")) == (320, 64)
    assert fabric.on_host("host-1") == ({"chunked", "bare"} if zones == "standing" else set())
    assert client.observe().attachments().items() >= dict.fromkeys(wanted, "host-1").items()
    assert client.foreign() == set()
    client.apply("host-1", detach=wanted, release=True)
    assert (fabric.granted_gib("host-1"), fabric.granted_gib("host-2")) == (0, 64)
    client.apply("host-2", detach=SLICES[:1], release=True)
    assert client.observe().devices == before


def test_a_grant_that_is_cut_short_anywhere_is_finished_by_the_next_call(connect):
    for allowed in itertools.count(1):
        fabric = Cxl()
        client = connect(fabric)
        client.context.pauses_left = allowed
        try:
            client.apply("host-1", ["bare"])
            break
        except Interrupted:
            client.context.pauses_left = None
        client.apply("host-1", {"bare"} - client.observe().attachments().keys())

        assert (fabric.granted_gib("host-1"), len(fabric.writes())) == (128, 3)
    assert allowed == 3


def test_memory_that_is_granted_to_another_host_while_we_zone_it_is_not_connected(connect):
    fabric = Cxl()
    chunk = f"{BOX}/chunked/Chunks/chunk"
    fabric.on("PATCH", "zone-1", lambda _: fabric.grant("host-2", "chunked", chunk))

    with pytest.raises(ChangeRefused, match="someone else's"):
        connect(fabric).apply("host-1", ["chunked"])
    assert CONNECTIONS not in [write.path for write in fabric.writes()]


def test_a_connection_that_grants_more_than_one_unit_is_never_deleted(connect):
    fabric = Cxl()
    fabric.grant("host-2", "pool", *(fabric.add_chunk("pool", 8, name) for name in "ab"))
    client = connect(fabric)

    assert client.foreign() == {"a", "b"}
    with pytest.raises(ChangeRefused, match="someone else's"):
        client.apply("host-2", detach=["a"])


def test_a_connection_to_a_whole_pool_takes_all_of_it_and_unknown_memory_takes_its_host(connect):
    fabric = Cxl()
    fabric.grant("host-2", "pool")
    fabric.grant("host-1c", "chunked", f"{BOX}/unlisted")

    assert connect(fabric).foreign() == {*SLICES, "chunked", "host-1"}


def test_a_logical_device_is_erased_unless_it_holds_other_chunks_too(connect):
    fabric = Cxl()
    client = connect(fabric)
    client.erase("chunked")
    assert fabric.history == ["erase chunked"]

    fabric.documents[f"{BOX}/Devices/chunked"]["Links"]["MemoryChunks"] = [link(f"{BOX}/other")]
    for name in ("chunked", SLICES[0]):
        with pytest.raises(ChangeRefused, match="does not offer an erase"):
            client.erase(name)
    assert len(fabric.writes()) == 1


def test_the_regions_of_a_chunk_are_erased_only_if_it_fills_them(connect):
    fabric, module = Cxl(), f"{BOX}/Module"
    regions = [{"RegionId": name, "SizeMiB": 4096} for name in "123"]
    fabric.documents[module] = {
        "Regions": regions,
        "Actions": action(module, "Memory.OverwriteUnit"),
    }
    for name, gib, used in (("full", 8, "12"), ("half", 2, "3")):
        sets = [{"Memory": link(module), "RegionId": region} for region in used]
        fabric.add_chunk("pool", gib, name, InterleaveSets=sets)
    client = connect(fabric)

    client.erase("full")
    with pytest.raises(ChangeRefused, match="does not offer an erase"):
        client.erase("half")

    assert fabric.history == ["erase Module 1", "erase Module 2"]


@on_sqlite
def test_memory_is_asked_for_by_amount_and_then_erased_or_held(api, connect):
    fabric = Cxl()
    config = connect(fabric, observe=False).config
    api.post("fabrics", {"name": "pod", "driver": "redfish", "config": config})
    assert set(api.devices_in("held")) == {"drive-1", "chunked", "bare", *SLICES}
    api.hand_over()

    def amount(gib):
        return [{"kind": "memory", "total_gib": gib}, *lines(gpu=1)]

    assert api.compose(devices=amount(256), host="host-1")["state"] == "ready"
    assert fabric.granted_gib("host-1") == 256
    for gib in (512, 320):
        assert api.resize("big", amount(gib))["state"] == "ready"
        assert fabric.granted_gib("host-1") == gib
    assert api.release()["state"] == "released"

    assert (fabric.connections(), fabric.on_host("host-1")) == ([], set())
    assert {"erase chunked", "erase bare"} <= set(fabric.history)
    assert set(api.devices_in("held")) == set(SLICES)


def test_memory_is_taken_back_where_expanded_connections_come_without_their_etags(connect):
    fabric = Cxl()
    fabric.offer_expand()
    client = connect(fabric)
    client.apply("host-1", SLICES[:1])

    client.apply("host-1", detach=SLICES[:1], release=True)

    assert fabric.connections() == []


def test_a_connection_that_becomes_someone_elses_during_a_shutdown_is_not_deleted(connect):
    fabric = Cxl(etags=False)
    client = connect(fabric)
    client.apply("host-1", SLICES[:1])
    (links,) = (connection["Links"] for connection in fabric.connections())
    fabric.on("POST", "Reset", lambda _: links.update(InitiatorEndpoints=[fabric.uri("host-2")]))

    client.apply("host-1", detach=SLICES[:1], power_cycle=True)

    assert (len(fabric.connections()), fabric.history) == (1, ["GracefulShutdown", "On"])


@pytest.mark.parametrize("port", ["pool", "second"])
def test_a_pool_that_is_granted_whole_through_either_of_its_ports_is_foreign(connect, port):
    fabric = Cxl()
    fabric.add_endpoint("second", "FabricBridge", "Target", f"{BOX}/Adapter")
    fabric.grant("host-2", port)

    assert connect(fabric).foreign() >= set(SLICES)


def test_a_chunk_with_an_endpoint_of_its_own_is_not_a_unit_of_its_pool_too(connect):
    fabric = Cxl()
    chunk = fabric.add_chunk("pool", 64, "first", AddressRangeOffsetMiB=0)
    fabric.add_endpoint("own", "MemoryChunk", "Target", chunk)
    fabric.plug("own", "host-3")

    assert memory(connect(fabric)).keys() == {"chunked", "bare", "own", *SLICES[1:]}


def test_without_connections_a_host_has_all_of_a_pool_that_is_in_its_zone(connect):
    fabric = Cxl()
    del fabric.documents[FABRIC]["Connections"]
    fabric.plug("pool", "host-2")

    seen = connect(fabric)

    assert seen.attachments().items() >= dict.fromkeys(SLICES, "host-2").items()
    assert seen.foreign() == set(SLICES)


def test_a_logical_device_that_has_no_chunks_is_memory_that_zones_alone_attach(connect):
    fabric = Cxl()
    fabric.documents[f"{BOX}/Devices/bare"] |= {"Links": {}, "MemorySizeMiB": 8192}
    client = connect(fabric)

    client.apply("host-1", ["bare"])

    assert (memory(client)["bare"], client.observe().attachments()["bare"]) == (8, "host-1")
    assert (fabric.on_host("host-1"), fabric.connections()) == ({"bare"}, [])


def test_a_chunk_that_the_service_puts_at_other_addresses_is_not_given_out_as_the_slice(connect):
    fabric = Cxl()
    fabric.on("POST", "Chunks", lambda request: request.body.update(AddressRangeOffsetMiB=0))
    client = connect(fabric)

    client.apply("host-1", SLICES[1:2])

    assert (fabric.connections(), len(fabric.writes())) == ([], 1)
    assert memory(client.observe()).keys().isdisjoint(SLICES[:2])


def test_new_memory_and_joined_ports_change_no_name(connect):
    fabric, other = Cxl(), f"{FABRIC}/More/host-1"
    fabric.add_chunk("pool", 8, "gpu-1")
    fabric.documents[other] = fabric.documents[fabric.uri("host-1")]
    fabric.documents[fabric.add_machine("other", [])]["Links"]["Endpoints"].append(link(other))

    seen = connect(fabric, host_names={"Endpoints-host-1": "ada"})

    assert (seen.devices["gpu-1"].kind, seen.hosts["ada"].ref) == ("gpu", fabric.uri("host-1"))
