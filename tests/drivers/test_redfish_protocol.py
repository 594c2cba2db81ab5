"""Logins, origins, pages, tasks and malformed replies."""

import copy
import itertools
import time
from email.utils import formatdate

import pytest

from rackweave.drivers import (
    ChangeRefused,
    DriverError,
    FabricBusy,
    FabricTimeout,
    FabricUnavailable,
    Interrupted,
)
from tests.support.redfish_fabrics import FABRIC, Blocks, Zones
from tests.support.redfish_http import (
    PASSWORD,
    ROOT,
    Reply,
    connect_fixture,  # noqa: F401
    error,
    listening,
)
from tests.support.redfish_service import SESSIONS, link


@pytest.mark.parametrize("ending", ["/", "/redfish", "/redfish/v1", "/redfish/v1/"])
def test_the_url_may_or_may_not_name_the_service_root(connect, ending):
    client = connect(Zones(), observe=False)
    client.config["url"] += ending

    assert len(client.observe().devices) == 6


def test_an_expired_session_is_replaced_and_closing_logs_out(connect):
    fabric = Zones(login="session")
    with connect(fabric, observe=False).driver() as driver:
        before = driver.observe()
        fabric.tokens.clear()

        assert driver.observe() == before
        assert len(fabric.tokens) == 1
    assert fabric.tokens == {}


def test_a_service_that_keeps_saying_401_gets_two_logins_and_no_more(connect):
    fabric = Zones(login="session")
    fabric.reply_to("GET", "/Fabrics", error(401, "NoValidSession"))

    with pytest.raises(FabricUnavailable, match="refuses the login of admin"):
        connect(fabric)
    assert sum(request.path == SESSIONS for request in fabric.requests) == 2
    assert fabric.tokens == {}


def test_a_wrong_password_is_tried_once(connect):
    fabric = Zones(login="session")
    client = connect(fabric, observe=False)
    client.context.secrets["env:FABRIC_PASSWORD"] = "wrong"

    with pytest.raises(FabricUnavailable, match="refuses the login"):
        client.observe()
    assert [request.path for request in fabric.requests] == [ROOT, SESSIONS]


def test_a_service_that_wants_a_login_says_what_to_set(connect):
    with pytest.raises(FabricUnavailable, match="set username and password"):
        connect(Zones(login="session"), username=None, password=None)


def test_basic_auth_serves_where_sessions_are_advertised_but_missing(connect):
    fabric = Zones(login="basic")
    fabric.documents[ROOT]["Links"] = {"Sessions": link(SESSIONS)}
    fabric.reply_to("POST", SESSIONS, error(405, "OperationNotAllowed"))

    assert len(connect(fabric).hosts) == 3


def test_an_error_that_quotes_our_secrets_is_passed_on_without_them(connect):
    fabric = Zones(login="session")

    def quote(request):
        return error(400, "GeneralError", f"bad {PASSWORD} {request.headers['x-auth-token']}")

    fabric.on("GET", "/Fabrics", quote)

    with pytest.raises(FabricUnavailable, match=r"bad \*\*\* \*\*\*$"):
        connect(fabric)


ELSEWHERE = {
    "link": lambda to: ("GET", FABRIC, Reply(200, {"Endpoints": link(to)})),
    "link with no scheme": lambda to: ("GET", FABRIC, Reply(200, {"Endpoints": link(to[5:])})),
    "page": lambda to: ("GET", "/Zones", Reply(200, {"Members": [], "@odata.nextLink": to})),
    "redirect": lambda to: ("GET", FABRIC, Reply(307, None, {"Location": to})),
    "redirected login": lambda to: ("POST", SESSIONS, Reply(307, None, {"Location": to})),
    "login": lambda to: ("GET", ROOT, Reply(200, {"Links": {"Sessions": link(to)}})),
    "task": lambda to: ("PATCH", "zone-1", Reply(202, None, {"Location": to})),
}


@pytest.mark.parametrize("way", ELSEWHERE)
def test_nothing_is_sent_to_another_origin(connect, way):
    fabric, received = Zones(login="session"), []
    client = connect(fabric)
    with listening(received.append) as other:
        fabric.reply_to(*ELSEWHERE[way](f"{other}{ROOT}/Bait"))

        with pytest.raises(FabricUnavailable, match="another origin"):
            client.apply("host-1", ["gpu-1"])
    assert received == []


def test_a_session_said_to_live_at_another_origin_is_not_logged_out_of_there(connect):
    fabric, received = Zones(login="session"), []
    fabric.tokens["token"] = f"{SESSIONS}/1"
    with listening(received.append) as other:
        headers = {"X-Auth-Token": "token", "Location": f"{other}{SESSIONS}/1"}
        fabric.reply_to("POST", SESSIONS, Reply(201, {}, headers))

        assert len(connect(fabric).hosts) == 3
    assert received == []


def test_a_redirect_within_the_origin_is_followed(connect):
    fabric = Zones(login="session")
    fabric.documents[f"{ROOT}/Moved"] = fabric.documents[fabric.uri("gpu-1")]
    fabric.reply_to("GET", "Endpoints/gpu-1", Reply(308, None, {"Location": f"{ROOT}/Moved"}))

    assert connect(fabric).devices["gpu-1"].ref == fabric.uri("gpu-1")


def test_every_page_is_read(connect):
    assert connect(Blocks(page_size=2)).devices == connect(Blocks()).devices


def test_pages_that_go_on_for_ever_are_given_up_on(connect, monkeypatch):
    monkeypatch.setattr("rackweave.drivers.redfish.reader._MAX_PAGES", 10)
    fabric = Zones()

    def page(request):
        return Reply(200, {"Members": [], "Members@odata.nextLink": f"?{request.query}x"})

    fabric.on("GET", "/Endpoints", page, times=1000)

    with pytest.raises(FabricUnavailable, match="never end"):
        connect(fabric)


def test_a_brief_server_error_is_retried(connect):
    fabric = Zones()
    fabric.reply_to("GET", "/gpu-1", error(503, "ServiceTemporarilyUnavailable"), times=2)

    assert "gpu-1" in connect(fabric).devices


@pytest.mark.parametrize(
    "reply",
    [
        error(404, "ResourceNotFound"),
        error(500, "InternalError"),
        Reply(200, b"<html>"),
        Reply(200, b"[" * 100_000),
        Reply(200, []),
        Reply(200, {"Name": "no members"}),
        Reply(200, {"Members": [7]}),
        Reply(200, {"Members": [link("/redfish/\x00")]}),
        Reply(200, {"Members": [link("/redfish/\ud800")]}),
        Reply(200, {"Members": [link(f"{FABRIC}#/nothing")]}),
        Reply(200, {"Members": [], "Members@odata.nextLink": Zones.pool}),
        Reply(200, {"Members": [], "Members@odata.nextLink": 2}),
        Reply(307, None, {"Location": Zones.pool}),
        Reply(307, None, {"Location": "http://127.0.0.1:port"}),
    ],
)
def test_a_read_that_fails_or_makes_no_sense_fails_the_whole_observation(connect, reply):
    fabric = Zones()
    fabric.reply_to("GET", "/Endpoints", reply)

    with pytest.raises(DriverError):
        connect(fabric)


def spoilt(value, junk):
    """Copies of some JSON, each with one place in it replaced by the next piece of junk."""
    places = value if isinstance(value, dict) else range(len(value))
    for place in places:
        inner = spoilt(value[place], junk) if isinstance(value[place], dict | list) else ()
        for replacement in (next(junk), *inner):
            changed = copy.copy(value)
            changed[place] = replacement
            yield changed


@pytest.mark.system
@pytest.mark.parametrize("style", [Zones, Blocks])
def test_no_field_of_the_wrong_type_raises_anything_but_a_driver_error(connect, style):
    fabric, outcomes = style(actions=True), set()
    for name in ("host-1", "host-2", "gpu-1", "gpu-2"):  # Fewer to read makes it quicker.
        fabric.remove(name)
    junk = itertools.cycle([None, "\x00\ud800", float("nan"), [[1]], {"@odata.id": 1}])
    with connect(fabric, observe=False).driver() as driver:
        for uri in [uri for uri in fabric.documents if uri.endswith(("-3", "drive-1"))]:
            for body in spoilt(fabric.view(uri), junk):
                fabric.reply_to("GET", uri, Reply(200, body), times=1)
                try:
                    outcomes.add(all(d.model.isprintable() for d in driver.observe().devices))
                except DriverError:
                    outcomes.add("refused")

    assert outcomes == {True, "refused"}


@pytest.mark.parametrize("as_date", [False, True])
def test_a_task_is_polled_as_often_as_the_service_asks(connect, as_date):
    fabric = Zones(polls=3)
    fabric.retry_after = formatdate(time.time() + 60, usegmt=True) if as_date else "60"
    client = connect(fabric)

    client.apply("host-1", ["gpu-1"])

    assert fabric.on_host("host-1") == {"gpu-1"}
    assert client.context.pauses == pytest.approx([0, 60, 60, 60], abs=10)


def test_a_change_whose_task_has_vanished_is_judged_by_reading_back(connect):
    fabric = Zones(polls=2)
    fabric.keeps_monitors = fabric.keeps_tasks = False

    connect(fabric).apply("host-1", ["gpu-1"])

    assert fabric.on_host("host-1") == {"gpu-1"}


def test_a_task_that_fails_is_a_refusal_with_its_reason(connect):
    fabric = Zones(polls=1)
    task = {"TaskState": "Exception", "Messages": [{"Message": "No BAR.", "Severity": "Critical"}]}
    fabric.reply_to("GET", "TaskMonitors/1", Reply(200, task))

    with pytest.raises(ChangeRefused, match="No BAR"):
        connect(fabric).apply("host-1", ["gpu-1"])


def test_a_task_left_running_is_waited_for_and_not_started_again(connect):
    fabric = Blocks(polls=3)
    client = connect(fabric)
    client.context.pauses_left = 1
    with pytest.raises(Interrupted):
        client.apply("host-1", ["gpu-1"])
    client.context.pauses_left = None

    client.apply("host-1", ["gpu-1"])

    assert fabric.on_host("host-1") == {"gpu-1"}
    assert len(fabric.writes()) == 1
    assert client.context.recall() == {"tasks": {}}


def test_a_system_whose_creation_got_no_reply_is_not_created_twice(connect):
    fabric = Blocks()
    client = connect(lambda r: (reply := fabric(r)) and (reply if r.method == "GET" else None))
    with pytest.raises(FabricTimeout):
        client.apply("host-1", ["gpu-1"])

    client.apply("host-1", ["gpu-1"])

    assert fabric.on_host("host-1") == {"gpu-1"}
    assert len(fabric.writes()) == 1


@pytest.mark.parametrize(
    ("reply", "raised"),
    [
        (error(400, "PropertyValueIncorrect"), ChangeRefused),
        (Reply(406, "a bare string"), ChangeRefused),
        (error(400, "ResourceNotReady"), FabricBusy),
        (error(409, "ResourceInUse"), FabricBusy),
        (error(500, "InternalError"), FabricUnavailable),
    ],
)
def test_a_failed_write_says_whether_to_try_again(connect, reply, raised):
    fabric = Zones()
    fabric.reply_to("PATCH", "zone-1", reply)

    with pytest.raises(raised, match=f"status {reply.status}: .+"):
        connect(fabric).apply("host-1", ["gpu-1"])
