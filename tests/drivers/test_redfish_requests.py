"""How few requests a change needs, and that rereading less loses no safety."""

import threading

import pytest

from rackweave.drivers import FabricBusy, HostChange, Interrupted
from tests.support.api import SETTLE, eventually, lines
from tests.support.marks import on_sqlite
from tests.support.redfish_fabrics import COMPOSITION, Blocks, Nec, Zones
from tests.support.redfish_http import ROOT, connect_fixture, error  # noqa: F401
from tests.support.redfish_service import link


def fifty_blocks(fabric):
    blocks = [uri for uri in fabric.documents if uri.rpartition("/")[0] == fabric.pool]
    more = [f"gpu-{n + 6}" for n in range(50 - len(blocks))]
    for name in more:
        fabric.add_block(name)
    fabric.set_zone("1", *(uri.rpartition("/")[2] for uri in blocks), *more)
    return fabric


@pytest.fixture
def register(api, connect):
    def register(fabric, **spec):
        config = connect(fabric, observe=False).config
        api.post("fabrics", {"name": "pod", "driver": "redfish", "config": config, **spec})
        api.hand_over()
        fabric.requests.clear()
        return fabric

    return register


@on_sqlite
@pytest.mark.parametrize(
    "make",
    [
        Nec,
        pytest.param(Blocks, marks=pytest.mark.system),
        pytest.param(lambda: Blocks(actions=True, expandable=True), marks=pytest.mark.system),
    ],
)
def test_a_compose_of_eight_gpus_on_fifty_blocks_takes_sixty_requests_at_most(api, register, make):
    fabric = register(fifty_blocks(make()), observe_seconds=3600)

    for host in ("host-1", "host-2"):
        assert api.compose(host, lines(gpu=8), host=host)["state"] == "ready"

        assert len(fabric.on_host(host)) == 8
        assert len(fabric.requests) <= 60
        fabric.requests.clear()


TAKINGS = {
    "in another system": lambda fabric: fabric.plug("gpu-1", "host-3"),
    "assigned": lambda fabric: fabric.documents[fabric.uri("gpu-1")].update(Client="lab-b"),
    "failed": lambda fabric: fabric.part("gpu-1").update(Status={"Health": "Critical"}),
    "host in use": lambda fabric: fabric.plug("gpu-2", "host-1"),
}


@on_sqlite
@pytest.mark.system
@pytest.mark.parametrize("way", TAKINGS)
def test_what_was_lost_since_the_last_observation_fails_the_compose_untouched(api, register, way):
    fabric = register(Blocks(expandable=True), observe_seconds=3600)
    TAKINGS[way](fabric)

    composition = api.compose(devices=[{"device": "gpu-1"}], host="host-1")

    assert (composition["state"], fabric.writes()) == ("failed", [])


def reserve(fabric):
    reservations = f"{COMPOSITION}/Reservations"
    fabric.collections.add(reservations)
    fabric.documents[COMPOSITION]["CompositionReservations"] = link(reservations)
    fabric.documents[f"{reservations}/1"] = {"ReservedResourceBlocks": [link(fabric.uri("gpu-1"))]}


@pytest.mark.parametrize(
    ("style", "take"),
    [
        (Zones, TAKINGS["in another system"]),
        (Zones, lambda fabric: fabric.add_machine("new", ["gpu-1"])),
        (lambda: Zones(page_size=2), lambda fabric: fabric.add_machine("new", ["gpu-1"])),
        (Blocks, reserve),
    ],
)
def test_a_claim_that_the_device_itself_does_not_show_is_seen_before_we_take_it(
    connect, style, take
):
    fabric = style()
    client = connect(fabric, observe=False)
    with client.driver() as driver:
        last = driver.observe()
    take(fabric)

    with client.driver() as driver:
        assert driver.observe_again(last, whole=False) == last
        with pytest.raises(FabricBusy, match="gpu-1 has changed"):
            driver.apply(HostChange(host=fabric.uri("host-1"), attach=(fabric.uri("gpu-1"),)))
    assert fabric.writes() == []


def test_a_drive_that_was_swapped_since_the_last_observation_is_not_erased(connect):
    fabric = Blocks()
    with connect(fabric, observe=False).driver() as driver:
        driver.observe()
        fabric.part("drive-1")["SerialNumber"] = "another"

        with pytest.raises(FabricBusy, match="has changed"):
            driver.erase(fabric.uri("drive-1"))
    assert fabric.writes() == []


@pytest.mark.parametrize("make", [Nec, lambda: Blocks(page_size=1), lambda: Zones(standing=False)])
def test_after_our_own_changes_a_quick_observation_agrees_with_a_whole_one(connect, make):
    fabric = make()
    client, host = connect(fabric), fabric.uri("host-1")
    one, two = (fabric.uri("gpu-1"),), (fabric.uri("gpu-2"),)
    with client.driver() as driver:
        last = driver.observe()
        for change in ({"attach": one}, {"attach": two, "detach": one}, {"detach": two}):
            driver.apply(HostChange(host=host, release="attach" not in change, **change))
            fabric.requests.clear()
            last = driver.observe_again(last, whole=False)

            assert fabric.requests == []
            with client.driver() as other:
                assert last == other.observe()


@on_sqlite
@pytest.mark.system
def test_a_busy_fabric_is_still_read_whole_and_a_discovery_always_is(api, register):
    fabric = register(Blocks(), observe_seconds=1)
    fabric.part("drive-1")["Status"] = {"Health": "Critical"}

    def is_noticed_amid_changes():
        api.compose()
        api.release()
        return api.get("devices/drive-1")["health"] == "failed"

    eventually(is_noticed_amid_changes)
    api.call("PATCH", "fabrics/pod", {"observe_seconds": 3600}, wait=SETTLE)
    del fabric.part("drive-1")["Status"]
    api.post("fabrics/pod/discover", wait=SETTLE)
    assert api.get("devices/drive-1")["health"] == "ok"


def test_a_routine_observation_gets_bodies_only_for_what_has_changed(connect):
    fabric, bodies = Blocks(), []

    def answer(request):
        reply = fabric(request)
        bodies.extend([request.path] if reply.status == 200 else [])
        return reply

    with connect(answer, observe=False).driver() as driver:
        last = driver.observe()
        fabric.part("gpu-1")["Model"] = "H100"
        bodies.clear()
        seen = driver.observe_again(last, whole=True)

    assert set(bodies) - fabric.collections == {f"{ROOT}/Chassis/1/Processors/gpu-1"}
    assert [device.model for device in seen.devices].count("H100") == 1


@pytest.mark.system
def test_expand_is_used_where_it_is_offered_and_dropped_where_it_is_refused(connect):
    fabric = fifty_blocks(Blocks())
    plain = connect(fabric).devices
    fabric.offer_expand()
    fabric.requests.clear()

    client = connect(fabric)

    assert (client.devices, len(fabric.requests)) == (plain, 5)
    client.apply("host-1", ["gpu-1"])
    client.apply("host-1", detach=["gpu-1"], release=True)
    assert connect(lambda r: error(501, "Query") if r.query else fabric(r)).devices == plain


def test_several_requests_are_sent_at_once(connect):
    fabric, together = Blocks(), threading.Barrier(3, timeout=SETTLE)

    def answer(request):
        if request.path.startswith(fabric.uri("host-")):
            together.wait()
        return fabric(request)

    assert len(connect(answer).hosts) == 3


def test_a_long_reading_stops_when_the_lease_is_lost(connect):
    fabric = fifty_blocks(Blocks())
    client = connect(fabric, observe=False)
    client.context.pauses_left = 0

    with pytest.raises(Interrupted):
        client.observe()
    assert len(fabric.requests) < 50
