import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
import yaml

from rackweave.api import rate_limit
from rackweave.api.routes import metrics
from rackweave.control.operations import monitoring
from rackweave.store import tables
from rackweave.store.database import Database
from tests.support.api import Api, eventually, lines, refused
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.monitoring import opened, samples, scrape
from tests.support.processes import ROOT

REQUESTS, LATENCY = "rackweave_http_requests_total", "rackweave_http_request_duration_seconds"


@pytest.fixture(autouse=True)
def _always_count_anew(monkeypatch):
    monkeypatch.setattr(monitoring, "_REUSE", 0)


def site(api):
    """The site's series that are not zero."""
    found = scrape(api).items()
    return {k.removeprefix("rackweave_site_"): v for k, v in found if "_site_" in k and v}


@on_sqlite
def test_it_takes_a_token_that_sees_the_whole_site(pod):
    for stranger in (None, "rw_guess"):
        refused(Api(pod.url, stranger).http.get("/metrics"), 401, "unauthenticated")
    limited = pod.as_member("lab"), pod.as_new("some", "viewer", project="lab"), pod.as_agent()
    for caller in limited:
        refused(caller.http.get("/metrics"), 403, "forbidden")

    assert scrape(pod.as_new("all", "viewer"))["rackweave_database_up"] == 1


@on_sqlite
def test_requests_are_counted_by_route_and_never_by_a_callers_text(local_pod, api):
    def mischief(word):
        local_pod.attempt("GET", f"devices/{word}")
        local_pod.attempt("GET", word)
        local_pod.attempt("PUT", f"devices/{word}")
        local_pod.attempt("PROPFIND" if word == "one" else "TRACE", "hosts")
        return scrape(local_pod)

    local_pod.get("devices/gpu0")
    scrape(local_pod)
    first, second = mischief("one"), mischief("two")

    assert first.keys() == second.keys()
    assert second[f"{REQUESTS} GET /v1/devices/{{device}} 200"] == 1
    assert second[f"{LATENCY}_count GET /v1/devices/{{device}} 404"] == 2
    assert second[f"{LATENCY}_bucket +Inf GET /v1/devices/{{device}} 404"] == 2
    assert second[f"{LATENCY}_sum GET /v1/devices/{{device}} 404"] > 0
    assert second[f"{REQUESTS} GET unmatched 404"] == second[f"{REQUESTS} other unmatched 405"] == 2
    assert not [name for name in scrape(api) if name.startswith(REQUESTS)]  # Another server's.


@on_sqlite
def test_a_waiting_request_is_counted_but_not_timed(pod):
    pod.start_composing("first", lines(gpu=16))
    queued = pod.start_composing("second", lines(gpu=16), queue=True)

    with ThreadPoolExecutor() as pool:
        pool.submit(pod.settled, queued)
        eventually(lambda: scrape(pod)["rackweave_http_requests_waiting"] == 1)
        pod.release("second", wait=0)

    eventually(lambda: scrape(pod)["rackweave_http_requests_waiting"] == 0)
    found, route = scrape(pod), "/v1/compositions/{composition}"
    assert found[f"{REQUESTS} GET {route} 200"] == found[f"{LATENCY}_count DELETE {route} 202"] == 1
    assert f"{LATENCY}_count GET {route} 200" not in found


def test_the_site_is_counted_in_the_same_series_whatever_it_holds(api):
    empty = {name for name in scrape(api) if "_site_" in name}
    assert site(api) == {}
    api.add_fabric()
    api.release(api.compose("gone")["id"])
    api.compose("big", lines(gpu=3))
    api.benchmark()
    api.start_composing("waits", lines(gpu=16), queue=True)

    found = site(api)

    assert 0 < found.pop("queue_age_seconds") < 600
    assert found == {
        "devices gpu attached": 3,
        "devices gpu free": 13,
        "devices nvme free": len(api.devices_in("free", kind="nvme")),
        "devices nic free": 2,
        "hosts composed": 1,
        "hosts free": 1,
        "fabrics reachable": 1,
        "compositions ready": 1,
        "compositions queued": 1,
        "queue_length": 1,
        "benchmarks queued": 1,
    }
    assert {name for name in scrape(api) if "_site_" in name} == empty


def test_trouble_shows(pod, database_url):
    pod.compose()
    pod.as_agent("host-2").post("agent/work", {"instance": "one", "version": "1"})
    assert site(pod)["agents online"] == 1
    long_ago = datetime.now(UTC) - timedelta(hours=1)

    def stall(tx):
        """As if a worker that hangs had the fabric."""
        tx.run(tables.fabrics.update().values(observe_at=long_ago, error="no reply"))
        tx.run(tables.fabric_leases.update().values(fence=10**6, expires_at=1e12))
        tx.run(tables.nodes.update().values(due_at=long_ago))
        tx.run(tables.agents.update().values(expires_at=long_ago))

    with closing(Database(database_url)) as database:
        database.write(stall)

    found = site(pod)
    assert found["fabrics unreachable"] == found["agents silent"] == 1
    for work in ("change", "observation"):
        assert found[f"reconciler_due {work}"] == 1
        assert 3600 <= found[f"reconciler_overdue_seconds {work}"] < 4200


@on_sqlite
def test_the_sites_counts_are_cached(api, monkeypatch):
    monkeypatch.setattr(monitoring, "_REUSE", 10**9)
    monkeypatch.setattr(monitoring, "_LONGEST_REUSE_SECONDS", 3600)
    site(api)
    api.add_fabric()

    assert site(api) == {}


@contextmanager
def refusing(postgres, url):
    name = url.rpartition("/")[2]
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute(
            "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = %s",
            [name],
        )
        yield
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


@contextmanager
def hanging(postgres, url):
    with psycopg.connect(url) as admin:
        admin.execute("LOCK TABLE tokens")
        yield


@on_postgresql
@pytest.mark.parametrize("outage", [refusing, hanging])
def test_with_the_database_down_it_answers_those_it_knows(
    api, postgres, database_url, outage, monkeypatch
):
    known, revoked, new = (api.as_new(name, "viewer") for name in ("known", "revoked", "new"))
    assert scrape(known)["rackweave_database_up"] == scrape(revoked)["rackweave_database_up"] == 1
    monkeypatch.setattr(rate_limit, "_BAD_FOR_SECONDS", 0)  # Do not remember bad tokens.
    api.call("DELETE", "tokens/revoked")
    refused(revoked.http.get("/metrics"), 401, "unauthenticated")
    monkeypatch.setattr(metrics, "_TIMEOUT_SECONDS", 0.3)

    with opened(api) as stream, outage(postgres, database_url):
        found = scrape(known)
        for caller in (revoked, new):
            refused(caller.http.get("/metrics"), 503, "unavailable")
        if outage is refusing:
            assert (stream.rest(), stream.comments[-1]) == ([], "the database is not answering")

    assert found["rackweave_database_up"] == 0
    assert found["process_resident_memory_bytes"] > 0
    assert not [name for name in found if "_site_" in name]
    eventually(lambda: scrape(known)["rackweave_database_up"] == 1)


def test_the_rules_and_the_manual_name_only_what_is_served(local_pod):
    local_pod.items("hosts")
    served = samples(local_pod)
    groups = yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text())["groups"]
    rules = [rule for group in groups for rule in group["rules"]]
    manual = (ROOT / "docs/guides/monitoring.md").read_text()

    for rule in rules:
        selectors = re.findall(r"\b((?:rackweave|process)_\w+|up)\b(?:\{(.*?)\})?", rule["expr"])
        assert selectors
        assert rule["alert"] in manual
        for name, matchers in selectors:
            series = [sample.labels for sample in served if sample.name == name]
            assert series or name == "up", name
            for label, pattern in re.findall(r'(\w+)=~?"(.*?)"', matchers):
                if label != "job":  # Like `up`, Prometheus's own.
                    values = {labels[label] for labels in series}
                    for choice in pattern.split("|") if label != "status" else ():
                        assert any(re.fullmatch(choice, value) for value in values), choice

    ours = {s.name for s in served if s.name.startswith("rackweave_")}
    families = {re.sub(r"_(bucket|count|sum)$", "", name) for name in ours}
    assert families == set(re.findall(r"^\| `(rackweave_\w+)`", manual, re.M))
