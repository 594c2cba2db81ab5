"""The limits in `docs/reference/api-conventions.md` that guard the server.

None needs a second database.
"""

import http.client
import select
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import httpx
import pytest

from rackweave.api import app, connection, rate_limit
from rackweave.api.connection import LARGEST_HEAD
from rackweave.control.identity import access
from rackweave.domain.hosts.agents import LONGEST_LOG_LINE, MOST_LINES_IN_A_REPORT, MOST_SAMPLES
from tests.support.api import SETTLE, Api, blamed, eventually, refused
from tests.support.marks import on_sqlite
from tests.support.monitoring import opened
from tests.support.played_agent import MEASUREMENT, PlayedAgent

pytestmark = on_sqlite

CHUNKED = "Transfer-Encoding: chunked"


@pytest.fixture
def send():
    """Opens a connection to a server, and sends this much of a request."""
    with ExitStack() as stack:

        def opened(api, text):
            address = ("127.0.0.1", urlsplit(api.url).port)
            wire = stack.enter_context(socket.create_connection(address, SETTLE))
            wire.sendall(text.encode())
            return wire

        yield opened


@pytest.fixture
def lookups(monkeypatch):
    """Each secret that the server has looked for in its database."""
    secrets, real = [], access.authenticate
    monkeypatch.setattr(access, "authenticate", lambda tx, s: secrets.append(s) or real(tx, s))
    return secrets


def head(api, *headers, request="POST /v1/plans"):
    usual = ["Host: test", f"Authorization: Bearer {api.token}", "Content-Type: application/json"]
    return "\r\n".join([f"{request} HTTP/1.1", *usual, *headers, "", ""])


def reply_on(wire):
    reply = http.client.HTTPResponse(wire)
    reply.begin()
    return httpx.Response(reply.status, headers=reply.getheaders(), content=reply.read())


def is_closed(wire):
    try:
        return wire.recv(1) == b""
    except ConnectionResetError:
        return True


def trickle(wire):
    """Send a byte at a time, until the server replies."""
    while not select.select([wire], [], [], 0.02)[0]:
        wire.sendall(b" ")
    return wire


def test_too_much_is_refused_before_the_rest_of_it_comes(api, send):
    member, padding = api.as_member("lab"), "x" * LARGEST_HEAD

    for caller, most in ((api, 2 * 2**20), (member, 64 * 2**10)):
        announced = head(caller, f"Content-Length: {most + 1}")
        streamed = head(caller, CHUNKED) + f"{2 * most:x}\r\n" + " " * (most + 1)
        for text in (announced, streamed):
            refused(reply_on(send(api, text)), 413, "body_too_large")
        at_most = caller.http.post("/v1/plans", json="x" * (most - 2))
        assert blamed(at_most) == ["body"]
    for text in (
        head(api, request=f"GET /v1/devices/{padding}"),
        head(api, f"Cookie: {padding}"),
        head(api, *["A: b"] * (LARGEST_HEAD // 6)),
        f"GET /{padding}",
        f"GET / HTTP/1.1\r\nCookie: {padding}",
    ):
        wire = send(api, text)
        refused(reply_on(wire), 431, "headers_too_large")
        assert is_closed(wire)
    trailing = send(api, head(api, CHUNKED, "Expect: 100-continue"))
    assert trailing.recv(100).startswith(b"HTTP/1.1 100")
    trailing.sendall(f"0\r\nCookie: {padding}".encode())
    refused(reply_on(trailing), 431, "headers_too_large")
    for text in ("hello\r\n\r\n", head(api, request="GET http://[/"), head(api, request="GET /é")):
        refused(reply_on(send(api, text)), 400, "malformed_request")
    for _ in range(3):  # The limit is each request's, not the connection's.
        assert api.attempt("GET", "whoami", headers={"Cookie": padding[1000:]}).is_success


def test_a_request_must_arrive_in_time_but_its_reply_need_not(serve, send):
    api = serve(request_timeout_seconds=0.3)
    promise = "Content-Length: 60000"
    unfinished = ["GET /v1/who", head(api)[:-2], head(api, promise), head(api, CHUNKED) + "1\r\n{"]

    silent, unwanted = send(api, ""), send(api, head(Api(api.url, "rw_guess"), promise))
    late = [*(send(api, text) for text in unfinished), trickle(send(api, head(api, promise)))]

    for wire in late:
        refused(reply_on(wire), 408, "request_timeout")
    refused(reply_on(unwanted), 401, "unauthenticated")
    assert all(is_closed(wire) for wire in (silent, unwanted, *late))
    api.add_fabric()
    assert PlayedAgent(api.as_agent()).take(wait=0.5) is None


def test_a_flood_from_one_token_spares_the_database_and_the_others(serve, lookups):
    api = serve(requests_per_second=1)
    viewer = api.as_new("flood", "viewer")

    replies = [viewer.attempt("GET", "whoami") for _ in range(30)]

    flood = next(reply for reply in replies if not reply.is_success)
    assert refused(flood, 429, "rate_limited")
    assert flood.headers["Retry-After"] == "1"
    assert 1 <= lookups.count(viewer.token) <= sum(reply.is_success for reply in replies)
    assert api.get("whoami")["name"] == "admin"


def test_bad_tokens_spare_the_database_and_the_tokens_in_use(api, lookups):
    def guess(secret):
        return api.attempt("GET", "whoami", headers={"Authorization": f"Bearer {secret}"})

    api.get("whoami")
    assert [guess("rw_stale").status_code for _ in range(3)] == [401] * 3
    assert lookups.count("rw_stale") == 1

    secrets = (f"rw_guess-{number}" for number in range(10**6))
    stopped = next(secret for secret in secrets if guess(secret).status_code == 429)

    assert stopped not in lookups
    assert all(api.attempt("GET", "whoami").is_success for _ in range(5))


def test_a_token_may_have_only_so_many_requests_waiting(serve, send):
    api = serve(waiting_requests=2)
    api.add_fabric()
    api.compose()
    path = f"benchmarks/{api.benchmark()['id']}"

    def is_full():
        return api.attempt("GET", path, wait=0).status_code == 429

    waiters = [send(api, head(api, request=f"GET /v1/{path}?wait=3600")) for _ in range(3)]
    (surplus,), _, _ = select.select(waiters, [], [], SETTLE)

    assert "2 requests waiting" in refused(reply_on(surplus), 429, "rate_limited")["detail"]
    refused(api.attempt("POST", f"{path}/cancel", wait=1), 429, "rate_limited")
    assert api.get(path)["state"] == "queued"
    assert api.as_new("watcher", "viewer").get(path, wait=0.01)["state"] == "queued"
    for wire in waiters:
        wire.close()
    eventually(lambda: not is_full())


def test_waiting_requests_are_limited_by_the_size_of_their_bodies(pod, monkeypatch):
    monkeypatch.setattr(rate_limit, "_MOST_WAITING_BYTES", 1000)
    body = '{"name": "big", "devices": [{"kind": "gpu", "count": 1}]}'

    def compose(size):
        json = {"Content-Type": "application/json"}
        return pod.http.post("/v1/compositions?wait=0", content=body.ljust(size), headers=json)

    assert "bodies" in refused(compose(1001), 429, "rate_limited")["detail"]
    assert compose(1000).status_code == 202
    refused(compose(1000), 409, "name_taken")  # The last one's bytes were given back.


def test_unread_replies_past_the_limit_cost_the_oldest_its_connection(api, monkeypatch):
    monkeypatch.setattr(connection, "_MOST_UNREAD_BYTES", 1)

    def stalled(stack):
        wire = stack.enter_context(socket.socket())
        wire.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
        wire.connect(("127.0.0.1", urlsplit(api.url).port))
        wire.sendall(head(api, request="GET /openapi.json").encode())
        assert select.select([wire], [], [], SETTLE)[0]
        api.get("whoami")  # Once this is answered, the server has written all that it can.
        return wire

    monkeypatch.setattr(app._stateless_app(), "openapi", lambda: {"padding": "x" * 2**24})
    with ExitStack() as stack:
        oldest, newest = stalled(stack), stalled(stack)

        assert reply_on(newest).is_success
        with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
            reply_on(oldest)


def test_an_event_stream_counts_as_waiting_while_it_is_open(serve):
    api = serve(waiting_requests=2)

    def attempt(**query):
        return api.attempt("GET", "events/stream", **query)

    for _ in range(3):  # A stream that fails to open is not counted.
        refused(attempt(project="absent"), 404, "not_found")
    with opened(api), opened(api, wait=3600):
        refused(attempt(), 429, "rate_limited")
        refused(api.attempt("GET", "compositions/big", wait=1), 429, "rate_limited")
    eventually(lambda: attempt(wait=0).is_success)


def test_an_agent_can_report_only_so_much(pod):
    pod.compose()
    run, agent = pod.benchmark(), PlayedAgent(pod.as_agent())
    agent.take()
    point = {"step": 1, "seconds": 1, "loss": 1, "validation_loss": None}
    progress = {"step": 1, "total_steps": 2, "loss": None, "rate": None}
    too_long = "x" * (LONGEST_LOG_LINE + 1)

    for news, field in [
        ({"lines": [too_long]}, "lines[0]"),
        ({"lines": ["x"] * (MOST_LINES_IN_A_REPORT + 1)}, "lines"),
        ({"progress": {**progress, "unit": too_long}}, "progress.unit"),
        (
            {"measurement": {**MEASUREMENT, "curve": [point] * (MOST_SAMPLES + 1)}},
            "measurement.curve",
        ),
    ]:
        assert blamed(agent.try_report(run, **news)) == [field]

    agent.report(run, measurement={**MEASUREMENT, "curve": [point] * MOST_SAMPLES})
    assert len(pod.outcome(run)["result"]["curve"]) == MOST_SAMPLES
