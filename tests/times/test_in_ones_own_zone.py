"""The CLI and the console read and show times in the zone of the person who uses them."""

import re
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from rackweave.domain.common import times
from tests.support.api import lines
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.reservations import reserve, window

TOKYO = ZoneInfo("Asia/Tokyo")


@pytest.fixture
def in_tokyo():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", TOKYO.key)
        time.tzset()
        yield
    time.tzset()


def test_the_cli_repeats_what_it_read_and_names_the_zone(local_pod, in_tokyo, capsys, monkeypatch):
    cli = connected(local_pod, monkeypatch, capsys)
    ends = local_pod.compose("big", lines(gpu=1), lease_seconds=3600)["expires_at"]

    long_ago = cli("usage --since '1 Mar 2020 9am' --until '2020-03-02 00:00 UTC'")

    assert "'1 Mar 2020 9am' is Sun 1 Mar 2020 09:00 JST" in long_ago.err
    assert "is Mon 2 Mar 2020 09:00 JST" in long_ago.err
    assert "nothing was held" in long_ago.err
    assert "gpu" in cli("usage --since yesterday --until 9999-01-01").out
    assert f"{datetime.fromisoformat(ends).astimezone(TOKYO):%F %T} JST" in cli("show big").out
    assert "`3 Apr` or `4 Mar`" in re.sub(r"[\s│]+", " ", cli("usage --since 3/4", expect=2).err)


def test_the_cli_shows_the_times_in_reasons_in_the_zone(local_pod, in_tokyo, capsys, monkeypatch):
    cli = connected(local_pod, monkeypatch, capsys)
    starts_at = datetime.fromisoformat(reserve(local_pod)["starts_at"])
    window(local_pod, starts_at=starts_at.isoformat())
    local_pod.start_composing("endless", lines(gpu=1), queue=True)

    for command in ("show course", "reservations", "queue", "attention", "events"):
        assert f" from {times.show(starts_at, TOKYO)}" in cli(command).out, command
    assert " UTC" in cli("show course --json").json["reason"]


@pytest.mark.parametrize(("cookie", "name"), [("Asia/Tokyo", "JST"), ("../Nowhere", "UTC")])
def test_the_console_uses_the_browsers_zone_or_else_utc(local_pod, cookie, name):
    browser = Browser(local_pod)
    browser.http.cookies["rackweave_zone"] = cookie

    page = browser.open("/projects", **{"from": "1 Mar 2020 9am", "to": "2020-03-02"})

    assert f"From Sun 1 Mar 2020 09:00 {name} to Mon 2 Mar 2020 23:59 {name}" in page.text


def test_the_times_in_a_message_are_rewritten_for_its_reader():
    said = "kept until 2027-01-05 00:00:00 UTC; not 2027-13-45 00:00 UTC"

    assert times.localize(said, TOKYO) == (
        "kept until Tue 5 Jan 2027 09:00 JST; not 2027-13-45 00:00 UTC"
    )
