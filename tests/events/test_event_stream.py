import random
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from types import SimpleNamespace

import httpx
import pytest
import sqlalchemy as sa

from rackweave import store
from rackweave.api import sse
from rackweave.control.events import broadcaster, events, reader
from rackweave.control.events import stream as event_stream
from rackweave.domain.events import EncodedEvent
from rackweave.store import tables
from rackweave.store.database import Database
from tests.conftest import serving
from tests.support.api import blamed, eventually, refused
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.monitoring import opened, scrape


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    """These tests write events behind the server's back, which it finds only by polling."""
    monkeypatch.setattr(broadcaster, "_POLL_SECONDS", 0.05)
    monkeypatch.setattr(broadcaster, "_PAUSE_SECONDS", 0.005)


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as database:
        yield database


def record(tx, *names, message="noted"):
    for name in names:
        events.record(tx, None, "test.noted", SimpleNamespace(id=name, name=name), message)


class RollBack(Exception):
    pass


@contextmanager
def held_open(database, name, commit=True):
    """A transaction that has written an event, and ends only with the block."""
    written, go_on = threading.Event(), threading.Event()

    def work(tx):
        record(tx, name)
        tx.write_events()
        written.set()
        go_on.wait()
        if not commit:
            raise RollBack

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(database.write, work)
        try:
            assert written.wait(30)
            yield
        finally:
            go_on.set()
        with suppress(RollBack):
            writer.result()


def subjects(found):
    return [event["subject"] for event in found]


def past(api, headers=None, **query):
    with opened(api, headers, wait=0, **query) as stream:
        return stream.rest()


def purge(database, up_to):
    database.write(lambda tx: tx.run(tables.events.delete().where(tables.events.c.id <= up_to)))


def test_it_shows_each_caller_what_the_list_does_live_and_afterwards(pod):
    ours, theirs = pod.as_member("ours"), pod.as_member("theirs")
    asked = [
        (pod, {}),
        (ours, {}),
        (pod, {"project": "ours"}),
        (pod, {"subject": "last"}),
        (pod, {"actor": "ours-member"}),
        (ours, {"action": "composition.ready"}),
    ]
    start = pod.items("events")[-1]["id"]

    with ExitStack() as stack:
        streams = [stack.enter_context(opened(api, **query)) for api, query in asked]
        theirs.compose("secret")
        asked.append((pod, {"subject": ours.compose("last")["id"]}))

        for (api, query), stream in zip(asked, streams, strict=False):
            listed = api.items("events", cursor=start, **query)
            assert listed
            assert [next(iter(stream)) for _ in listed] == listed

    for api, query in asked:
        assert past(api, after=0, **query) == api.items("events", **query)
    assert set(subjects(past(ours, after=0))) == {"last"}


def test_it_begins_now_or_with_the_last_few_or_where_it_was_left(api, database):
    database.write(record, "a", "b", "c")
    first = api.items("events", subject="a")[0]["id"]

    assert past(api) == []
    assert subjects(past(api, last=2)) == ["b", "c"]
    assert subjects(past(api, last=1, subject="a")) == ["a"]
    assert past(api, last=99) == api.items("events")
    assert subjects(past(api, after=first, last=1)) == ["b", "c"]
    # A browser comes back with the URL that it began with.
    assert subjects(past(api, {"Last-Event-ID": str(first + 1)}, after=0)) == ["c"]


@on_sqlite
def test_bad_requests_are_refused_before_it_begins(api):
    def attempt(headers=None, **query):
        return api.attempt("GET", "events/stream", headers=headers, **query)

    assert blamed(attempt({"Last-Event-ID": "seven"})) == ["Last-Event-ID"]
    assert blamed(attempt(after=-1)) == blamed(attempt(after=10**30)) == ["after"]
    refused(attempt(project="nowhere"), 404, "not_found")


@on_sqlite
def test_keep_alives_carry_a_quiet_filters_position_forward(api, database, monkeypatch):
    monkeypatch.setattr(event_stream, "_KEEP_ALIVE_SECONDS", 0.05)

    with opened(api, subject="nothing") as stream:
        start = stream.position
        database.write(record, "a", "b")
        while stream.position < start + 2:
            assert stream.message() == {}

    assert stream.comments.count("keep-alive") > 1


@on_postgresql
@pytest.mark.parametrize("commit", [True, False])
def test_an_event_is_not_overtaken_while_its_transaction_is_open(serve, database, commit):
    first, second = serve(), serve()
    expected = ["slow", "quick"] if commit else ["quick"]

    with ExitStack() as stack:
        live = stack.enter_context(opened(first))
        database.write(record, "before")
        with held_open(database, "slow", commit):
            first.post("projects", {"name": "quick"})
            assert subjects(first.items("events"))[-2:] == ["before", "quick"]
            assert subjects(live.until("before")) == ["before"]
            for api in (first, second):
                with opened(api, after=live.position, wait=0.2) as impatient:
                    assert (impatient.rest(), impatient.position) == ([], live.position)
            resumed = stack.enter_context(opened(second, {"Last-Event-ID": str(live.position)}))

        assert subjects(live.until("quick")) == expected
        assert subjects(resumed.until("quick")) == expected


@on_postgresql
def test_a_gap_is_passed_although_somebody_is_always_writing(api, database, monkeypatch):
    checks = []
    check = reader.EventReader._check_writers
    monkeypatch.setattr(reader.EventReader, "_check_writers", lambda *a: checks.append(check(*a)))

    with opened(api) as stream, ExitStack() as later:
        with held_open(database, "undone", commit=False):
            checks.clear()
            database.write(record, "done")
            eventually(lambda: checks)
            later.enter_context(held_open(database, "later"))

        assert subjects(stream.until("done")) == ["done"]


@on_postgresql
def test_a_reader_that_keeps_changing_servers_gets_racing_writers_events_once(serve, database):
    servers = [serve(), serve()]

    def write(seed):
        chance = random.Random(seed)

        def work(tx):
            record(tx, "racing")
            tx.write_events()
            tx.one(sa.select(sa.func.pg_sleep(chance.random() / 50)))
            if chance.random() < 0.3:
                raise RollBack

        for _ in range(40):
            with suppress(RollBack):
                database.write(work)

    seen, position = [], 0
    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(write, seed) for seed in range(6)]
        while not all(w.done() for w in writers) or position < servers[0].items("events")[-1]["id"]:
            servers.reverse()
            with opened(servers[0], after=position, wait=0.1) as stream:
                seen += stream.rest()
            position = stream.position

    assert seen == servers[0].items("events")
    assert 100 < len(seen) < seen[-1]["id"]


def test_a_position_that_is_no_longer_there_is_reported(api, database):
    database.write(record, "a", "b", "c")
    a, b, c = (event["id"] for event in api.items("events")[-3:])

    def resumed(after):
        with opened(api, after=after, wait=0) as stream:
            return subjects(stream.rest()), " ".join(stream.missed), stream.position

    purge(database, b)
    assert resumed(b) == resumed(0) == (["c"], "", c)
    assert resumed(a)[::2] == (["c"], c)
    assert "no longer kept" in resumed(a)[1]
    assert resumed(c + 50)[::2] == ([], c)
    assert "restored" in resumed(c + 50)[1]


@on_sqlite
def test_an_open_stream_is_told_of_events_that_were_purged_unread(api, database):
    def come_and_go(tx):
        record(tx, "fleeting")
        tx.write_events()
        tx.run(tables.events.delete())
        record(tx, "next")

    with opened(api) as stream:
        database.write(come_and_go)

        assert subjects(stream.until("next")) == ["next"]
    assert len(stream.missed) == 1


@on_sqlite
def test_a_slow_reader_holds_up_nobody_and_loses_nothing(api, database, monkeypatch):
    monkeypatch.setattr(broadcaster, "_BUFFER_BYTES", 500_000)
    sent, encode = [], sse._encode
    monkeypatch.setattr(sse, "_encode", lambda b, **k: sent.extend(b.events) or encode(b, **k))
    narrow = httpx.HTTPTransport(socket_options=[(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)])
    slow = SimpleNamespace(
        http=httpx.Client(base_url=api.url, headers=api.http.headers, transport=narrow, timeout=60)
    )
    names = [f"n{number}" for number in range(100)]

    with opened(slow, action="test.noted") as stalled, opened(api, subject="end") as brisk:
        database.write(record, *names, message="x" * 100_000)  # More than the sockets hold.
        api.post("projects", {"name": "end"})
        brisk.until("end")
        assert len(sent) < len(names) / 2  # The rest waits in the database, not in memory.

        assert subjects(stalled.until(names[-1])) == names


@on_sqlite
def test_large_events_are_buffered_and_sent_by_their_size(api, database, monkeypatch):
    monkeypatch.setattr(broadcaster, "_BUFFER_BYTES", 200_000)
    batch_sizes, encode = [], sse._encode
    monkeypatch.setattr(
        sse, "_encode", lambda b, **k: batch_sizes.append(len(b.events)) or encode(b, **k)
    )
    names = [f"n{number}" for number in range(30)]

    with opened(api) as live:
        database.write(record, *names, message="x" * 40_000)
        assert subjects(live.until(names[-1])) == names
        assert subjects(past(api, last=3)) == names[-3:]  # From the buffer.
        assert subjects(past(api, after=0, action="test.noted")) == names

    assert max(batch_sizes) == 2  # The second takes a batch past 64 KiB.


@on_sqlite
def test_many_streams_share_each_read_and_hold_no_thread(api, monkeypatch):
    address = api.http.base_url.host, api.http.base_url.port
    request = (
        f"GET /v1/events/stream HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {api.token}\r\n\r\n"
    )
    encoded = []
    monkeypatch.setattr(
        store.events, "EncodedEvent", lambda *row: encoded.append(row[0]) or EncodedEvent(*row)
    )

    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_connection(address, 60)) for _ in range(120)]
        for one in sockets:
            one.sendall(request.encode())
        readers = [stack.enter_context(one.makefile("rb")) for one in sockets]
        assert all(any(line.startswith(b"id: ") for line in reader) for reader in readers)
        assert scrape(api)["rackweave_event_streams"] == 120  # Three times the pool of threads.

        api.post("projects", {"name": "news"})

        assert all(any(b'"news"' in line for line in reader) for reader in readers)
        assert len(encoded) == 1
    eventually(lambda: scrape(api)["rackweave_event_streams"] == 0)


def test_revoking_a_token_ends_its_stream_and_no_other(api):
    viewer = api.as_new("watcher", "viewer")

    with opened(viewer) as theirs, opened(api) as ours:
        api.call("DELETE", "tokens/watcher")
        api.post("projects", {"name": "afterwards"})

        assert theirs.rest() == []
        assert theirs.comments[-1] == "the token was revoked, or has expired"
        assert subjects(ours.until("afterwards")) == ["watcher", "afterwards"]


def test_a_stopping_server_ends_it_cleanly():
    with ExitStack() as reading:
        with serving() as api:
            stream = reading.enter_context(opened(api))

        assert stream.rest() == []
        assert stream.comments[-1] == "the server is stopping"
