"""Holds the server to the table in `tests/support/routes.py`."""

from contextlib import closing
from itertools import chain

import pytest
import sqlalchemy as sa
from fastapi.routing import iter_route_contexts

from rackweave.api.app import create_app, describe
from rackweave.control.service import Service
from rackweave.settings import ServerSettings
from rackweave.store import tables
from rackweave.store.database import Database
from tests.support.api import eventually, lines
from tests.support.routes import GPU, GRID, MOUNTING, NEW, OK, OPEN, SPACE, TABLE, Row, route
from tests.support.site import SETTINGS, fill

OUTSIDERS = {"nobody", "revoked", "other", "other_lead", "newcomer", "other_viewer", "other_agent"}
READING = {"workload": "resnet50", "data": {"volume": "{volume}", "images": "train"}}
FILTERS = ("project", "composition", "sweep")
OPERATIONS = {
    route(method, path): operation
    for path, item in describe()["paths"].items()
    for method, operation in item.items()
}


def on(engine):
    """These tests make many requests, so each keeps to one database."""
    return pytest.mark.parametrize("engine", [engine], indirect=True)


@pytest.fixture
def site(serve):
    return fill(serve(**SETTINGS))


@pytest.fixture
def stored(database_url):
    """Reads everything but the leases and the tokens' last uses, which change by themselves."""
    kept = [table for table in tables.metadata.sorted_tables if table is not tables.fabric_leases]

    def read(tx):
        queries = (sa.select(*(c for c in t.c if c.name != "last_used_at")) for t in kept)
        return [sorted(repr(tuple(row)) for row in tx.all(query)) for query in queries]

    with closing(Database(database_url)) as database:
        yield lambda: database.read(read)


def with_filters(row):
    """The row, and the same with each query parameter that can name the owner's work."""
    yield row
    answers = row.answers._asdict()
    hidden = row.answers._replace(**{who: 404 for who in OUTSIDERS if answers[who] == OK})
    for parameter in OPERATIONS.get(row.route, {}).get("parameters", []):
        if parameter["in"] == "query" and (name := parameter["name"]) in FILTERS:
            joint = "&" if "?" in row.request else "?"
            yield Row(hidden, f"{row.request}{joint}{name}={{{name}}}", row.body)


def surprises(site, row, by, callers):
    """Makes the request as each of these, and says what is wrong with the replies."""
    method, url, body = row.filled(site.references(by))
    for who in callers:
        http, expected = site.callers[who].http, getattr(row.answers, who)
        sent = {"content" if isinstance(body, str) else "json": body}
        reply = http.request(method, url, **sent, follow_redirects=True)
        call, text = f"{who}: {method} {url} {body or ''}", reply.text
        if expected != (OK if reply.is_success else reply.status_code):
            yield f"{call} was answered {reply.status_code}, not {expected}: {text[:300]}"
        described = OPERATIONS.get(row.route)
        if described and str(reply.status_code) not in described["responses"]:
            yield f"{call} was answered {reply.status_code}, which is not in the description"
        if who in OUTSIDERS:
            for sent in site.references(by).values():  # A refusal may quote what it was sent.
                text = text.replace(f"'{sent}'", "") if sent in call else text
            yield from (f"{call} was told of {word}" for word in site.secrets() if word in text)


def who_is(row, admitted):
    return [who for who, answer in row.answers._asdict().items() if (answer == OK) == admitted]


def only_reads(row):
    dry_runs = ("plan_", "estimate_", "compare_")
    return row.request.startswith("GET") or OPERATIONS[row.route]["operationId"].startswith(
        dry_runs
    )


def test_the_table_knows_every_route():
    served = set()
    for found in iter_route_contexts(create_app(Service(ServerSettings())).routes):
        if found.methods:
            served |= {route(method, found.path) for method in found.methods - {"HEAD"}}
        else:  # A folder of files, of which the table has one.
            inside = [row.route for row in TABLE if f" {found.path}/" in row.route]
            served.add(inside[0] if inside else found.path)

    assert served == {row.route for row in TABLE}, "see tests/support/routes.py"


@pytest.mark.system
@on("postgresql")
def test_refusals_and_reads_are_as_the_table_says_and_change_nothing(site, stored):
    before = eventually(lambda: (now := stored()) == stored() and now)
    found = []

    for row in chain.from_iterable(map(with_filters, TABLE)):
        callers = row.answers._fields if only_reads(row) else who_is(row, admitted=False)
        alike = row.filled(site.references("name")) == row.filled(site.references("id"))
        for by in ["id"] if alike else ["name", "id"]:
            found += surprises(site, row, by, callers)

    assert not found, "\n".join(found)
    assert stored() == before


@pytest.mark.system
@on("sqlite")
@pytest.mark.parametrize(
    ("turn", "by"),
    [("admin agent", "name"), ("owner other other_agent", "id"), ("lead other_lead", "name")],
)
def test_changes_are_open_to_those_whom_the_table_admits(site, by, turn):
    """A change can be made only once, so an admin, the owner and a lead each get a site."""
    found = []

    for row in (row for row in TABLE if not only_reads(row)):
        found += surprises(site, row, by, [w for w in who_is(row, True) if w in turn.split()])

    assert not found, "\n".join(found)


@pytest.mark.system
@on("sqlite")
def test_running_into_another_projects_work_does_not_reveal_it(site):
    """Hosts and devices are shared, so a refusal or a queue has cause to speak of their holder."""
    on_its_host = {"host": "{host}", **GPU}
    with_its_device = {"devices": [{"device": "{device}"}]}
    on_its_hosts = {**GRID, "hosts": ["{host}"]}
    found = []

    for status, request, body in [
        (409, "POST /v1/plans", on_its_host),
        (409, "POST /v1/plans", with_its_device),
        (409, "POST /v1/compositions", NEW | on_its_host),
        (409, "POST /v1/compositions", NEW | with_its_device),
        (409, "POST /v1/differences", {"compositions": [NEW | on_its_host]}),
        (409, "POST /v1/differences", {"compositions": [NEW | with_its_device]}),
        (409, "PATCH /v1/compositions/{other_composition}?force=true", with_its_device),
        (409, "POST /v1/volumes", {"name": "new"} | SPACE | {"size_gib": 100_000}),
        (409, "POST /v1/sweeps", on_its_hosts),
        (OK, "POST /v1/sweep-plans", on_its_hosts),
        (404, "POST /v1/compositions", NEW | MOUNTING),
        (404, "POST /v1/differences", {"compositions": [NEW | MOUNTING]}),
        (404, "POST /v1/volumes/{other_volume}/attachments", {"composition": "{idle}"}),
        (404, "POST /v1/volumes/{volume}/attachments", {"composition": "{other_composition}"}),
        (404, "GET /v1/volumes/{other_volume}/attachments/{attachment}", None),
        (404, "DELETE /v1/volumes/{other_volume}/attachments/{attachment}", None),
        (404, "POST /v1/comparisons", {"benchmarks": ["{other_result}", "{result}"]}),
        (404, "POST /v1/benchmarks", {"composition": "{other_composition}", **READING}),
        (404, "POST /v1/sweeps", GRID | {"job": READING}),
        (403, "DELETE /v1/volumes/{other_volume}?abandon=true", None),
        (OK, "GET /v1/events?subject={composition}", None),
        (OK, "GET /v1/events?actor=kestrel-ada", None),
    ]:
        for by in ("name", "id"):
            found += surprises(site, Row(_to_other(status), request, body), by, ["other"])
    site.callers["owner"].start_composing(
        "kestrel-queued", lines(gpu=22), queue=True, lease_seconds=60
    )
    found += surprises(site, Row(_to_other(409), "POST /v1/compositions", NEW), "id", ["other"])
    for request, body in [
        ("POST /v1/compositions", NEW | on_its_host | {"queue": True}),
        ("GET /v1/compositions", None),
        ("GET /v1/events", None),
    ]:
        found += surprises(site, Row(_to_other(OK), request, body), "id", ["other"])

    assert not found, "\n".join(found)


def _to_other(status):
    return OPEN._replace(other=status)
