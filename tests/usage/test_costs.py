"""Prices, and a month's cost."""

from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from rackweave.domain.common.ids import new_id
from rackweave.store import tables
from rackweave.store.database import Database
from tests.support.api import blamed, lines, refused
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.records import change

A100, MARCH = "A100-PCIE-40GB", "2024-03"


@pytest.fixture
def held(database_url):
    """Records that devices were held in the past."""

    def add(api, began, hours, owner=None, project="default", kind="gpu", model=A100, count=1):
        start = datetime.fromisoformat(began).replace(tzinfo=UTC).timestamp()
        row = {"owner": owner, "kind": kind, "model": model, "composition_id": new_id("cmp")}
        row |= {"project_id": api.get(f"projects/{project}")["id"]}
        row |= {"began": start, "ended": start + hours * 3600}
        rows = [row | {"device_id": new_id("dev")} for _ in range(count)]
        with closing(Database(database_url)) as database:
            database.write(lambda tx: tx.run_many(tables.holdings.insert(), rows))

    return add


def try_price(api, per_hour, kind="gpu", **spec):
    body = {"kind": kind, "per_hour": per_hour, "currency": "EUR", **spec}
    return api.attempt("POST", "prices", body)


def price(*arguments, **spec):
    reply = try_price(*arguments, **spec)
    assert reply.status_code == 201, reply.text
    return reply.json()


def charged(api, month=MARCH):
    found = api.get("costs", month=month)["lines"]
    return [(line["hours"], line["per_hour"], line["cost"]) for line in found]


def test_totals_are_the_exact_sums_of_rounded_lines_and_members_see_their_own(api, held):
    api.post("projects", {"name": "vision"})
    ada = api.as_person("ada", "vision")
    for owner in ("ada", "ben", None):
        held(api, "2024-03-05", 1, owner, "vision")
    held(api, "2024-03-05", 1 / 3, count=2)
    held(api, "2024-03-05", 10, kind="nvme", model="SSD")
    price(api, "1.005")  # As a float this is a little less, and would round down.

    report = api.get("costs", month=MARCH)

    default, vision = report["projects"]
    assert [(each["owner"], each["cost"]) for each in vision["owners"]] == [
        (None, "1.01"),
        ("ada", "1.01"),
        ("ben", "1.01"),
    ]
    assert (default["cost"], vision["cost"], report["currency"]) == ("0.67", "3.03", "EUR")
    assert report["total"] == {"gpu_hours": "3.6667", "cost": "3.70", "unpriced_hours": "10.0000"}
    rows = api.csv("exports/costs.csv", month=MARCH)
    assert sum(Decimal(row["cost"] or 0) for row in rows) == Decimal("3.70")
    (drive,) = [row for row in rows if row["kind"] == "nvme"]
    assert (drive["cost"], drive["unpriced_hours"], drive["time_zone"]) == ("", "10.0000", "UTC")
    assert ada.get("costs", month=MARCH)["projects"] == [vision]
    assert ada.get("costs", month=MARCH, owner="me")["total"]["cost"] == "1.01"
    assert {row["project"] for row in ada.csv("exports/costs.csv", month=MARCH)} == {"vision"}


@on_sqlite
def test_a_month_has_its_bounds_in_the_sites_zone_also_when_the_clocks_change(serve, held):
    api = serve(cost_time_zone="Europe/Berlin")
    held(api, "2024-02-29", 24 * 33)

    march = api.get("costs", month=MARCH)

    assert (march["time_zone"], march["complete"]) == ("Europe/Berlin", True)
    assert (march["starts_at"], march["ends_at"]) == (
        "2024-02-29T23:00:00Z",
        "2024-03-31T22:00:00Z",
    )
    hours = [charged(api, month)[0][0] for month in ("2024-02", MARCH, "2024-04")]
    assert hours == ["23.0000", "743.0000", "26.0000"]
    assert charged(api, "2999-12") == []
    assert price(api, "1", starts_on="2024-03-31")["starts_at"] == "2024-03-30T23:00:00Z"


@on_sqlite
def test_a_first_price_covers_the_past_and_no_later_one_rewrites_it(pod, held):
    held(pod, "2024-03-05", 10)
    assert charged(pod) == [("10.0000", None, None)]
    assert pod.get("costs", month=MARCH)["total"]["cost"] is None

    first = price(pod, "1.20")
    second = price(pod, "2")
    price(pod, "3", model=A100.lower())

    assert charged(pod) == [("10.0000", "1.20", "12.00")]
    for spec in ({}, {"model": A100}):
        assert blamed(try_price(pod, "9", starts_on="2024-03-01", **spec)) == ["starts_on"]
    listed = pod.items("prices")
    assert (listed[0]["id"], listed[0]["ends_at"]) == (first["id"], second["starts_at"])
    assert listed[2]["model"] == A100


@on_sqlite
def test_an_earlier_price_fills_only_the_hours_that_had_none(api, held):
    held(api, "2024-03-09", 48)
    held(api, "2024-03-09", 48, model="Retired")
    price(api, "5", model="Retired")
    price(api, "2", starts_on="2024-03-10")
    assert charged(api)[:2] == [("24.0000", None, None), ("24.0000", "2", "48.00")]

    price(api, "0", starts_on="2024-01-01")

    assert charged(api) == [
        ("24.0000", "0", "0.00"),
        ("24.0000", "2", "48.00"),
        ("48.0000", "5", "240.00"),
    ]


def test_what_is_held_now_is_split_at_a_change_of_price(pod):
    price(pod, "1")
    pod.as_person("ada", "default").compose(devices=lines(gpu=2))
    price(pod, "2")

    report = pod.get("costs")

    assert [(line["owner"], line["per_hour"]) for line in report["lines"]] == [
        ("ada", "1"),
        ("ada", "2"),
    ]
    assert not report["complete"]


@on_sqlite
def test_a_mistake_can_be_removed_until_past_months_rest_on_it(api, database_url):
    mistake = price(api, "120", currency="usd")
    api.call("DELETE", f"prices/{mistake['id']}")
    first, future = price(api, "1.20"), price(api, "2", starts_on="2999-01-01")
    for each in (first, future):
        change(database_url, tables.prices, each["id"], created_at=datetime.now(UTC) - timedelta(2))

    refused(api.attempt("DELETE", f"prices/{first['id']}"), 409, "wrong_state")
    api.call("DELETE", f"prices/{future['id']}")

    assert [(p["id"], p["removable"]) for p in api.items("prices")] == [(first["id"], False)]
    assert api.actions(subject="gpu").count("price.removed") == 2


@on_sqlite
def test_bad_prices_and_months_are_refused_by_their_field(pod):
    assert blamed(try_price(pod, "1", currency=None)) == ["currency"]
    price(pod, "1")

    for amount in ("-1", "1,20", "NaN", "1e3", "0.0000001", "1\n", "", 1.2):
        assert blamed(try_price(pod, amount)) == ["per_hour"]
    for field, value in (("currency", "USD"), ("model", "A10"), ("starts_on", "0001-01-01")):
        assert blamed(try_price(pod, "1", **{field: value})) == [field]
    for month in ("2026-13", "November", "0001-01", ""):
        assert blamed(pod.attempt("GET", "costs", month=month)) == ["month"]


@on_sqlite
def test_the_command_shows_hours_with_no_price_as_such(api, held, monkeypatch, capsys, tmp_path):
    cli = connected(api, monkeypatch, capsys)
    held(api, "2024-03-01", 720, "ada", count=2)
    held(api, "2024-03-01", 5, kind="nvme", model="=SSD")
    cli("price set gpu 1.20 --currency eur")

    shown = cli(f"cost --month {MARCH}")

    assert [" ".join(row) for row in shown.rows] == [
        "2024-03, in the time zone UTC",
        "PROJECT OWNER GPU-HOURS COST (EUR) DEVICE-HOURS WITH NO PRICE",
        "default (the project) 0.0000 no price 5.0000",
        "default ada 1,440.0000 1,728.00 0.0000",
        "(total) - 1,440.0000 1,728.00 5.0000",
    ]
    assert "leaves out hours that have no price" in shown.err
    assert f"gpu:{A100} 1,440.0000 1.20" in " ".join(
        cli(f"cost --month {MARCH} --by model").out.split()
    )
    assert cli(f"cost --month {MARCH} --json").json == api.get("costs", month=MARCH)
    cli(f"cost --month {MARCH} -o {tmp_path}/march.csv")
    assert "'=SSD" in (tmp_path / "march.csv").read_text()
    cli(f"price remove {cli('price list').rows[1][-1]}")
    assert api.items("prices") == []


@on_sqlite
def test_an_admin_sets_a_price_in_the_console_and_sees_the_months_cost(api, held):
    held(api, "2024-03-01", 10, "ada")
    browser = Browser(api)
    assert "Total 10.0000 no price 10.0000" in browser.open("/costs", month=MARCH).text
    assert "such as 1.20" in browser.try_submit("/prices", kind="gpu", per_hour="1,2").alert

    page = browser.submit("/prices", kind="gpu", per_hour="1.25", currency="EUR")

    assert "GPUs 1.25 EUR the beginning" in page.text
    assert "ada 10.0000 12.50" in browser.open("/costs", month=MARCH).text
    assert '"12.50"' in browser.open("/exports/costs.csv", month=MARCH).reply.text
    assert "such as 2026-11" in browser.try_open("/costs", month="soon").alert
