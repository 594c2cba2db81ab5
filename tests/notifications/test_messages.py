"""Who is told of what, and in which words."""

import json
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from rackweave.store import tables
from rackweave.store.database import Database
from tests.support.api import eventually, lines
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.drives import backdate, hours_until, run_out
from tests.support.marks import on_sqlite
from tests.support.notifications import (
    SETTINGS,
    add_route,
    command_in,
    deliveries,
    drained,
    failing,
    lease_ends_in,
    payloads,
    take_away,
)
from tests.support.played_agent import Crew
from tests.support.receivers import SLACK_PATH
from tests.support.records import change
from tests.support.reservations import reserve, window

DAY = 86_400


def test_a_queued_node_tells_its_owner_once_and_an_ordinary_one_never(ada, pod, mailbox):
    pod.as_person("ben@example.org", "lab", role="lead")
    ada.compose("first", lines(gpu=8))
    waiting = ada.start_composing("second", lines(gpu=2), queue=True, lease_seconds=3600)

    ada.release("first")
    end = datetime.fromisoformat(ada.until("compositions/second", "ready")["expires_at"])
    ada.resize("second", lines(gpu=1))
    ada.release("second")

    assert [each["state"] for each in drained(pod)] == ["sent"]
    (mail,) = mailbox.mails
    assert (mail.to, mail.subject) == (["ada@example.org"], "[Rackweave] second is ready")
    assert f"{end.astimezone():%b %Y %H:%M %Z}" in mail.body
    assert f"https://rw.example.org/compositions/{waiting['id']}" in mail.body


@on_sqlite
def test_a_queued_node_that_fails_says_why(ada, pod, mailbox):
    ada.compose("first", lines(gpu=8))
    ada.start_composing("second", lines(gpu=8), queue=True)
    pod.configure(faults=[{"call": "connect", "times": None}])

    ada.release("first")

    reason = ada.until("compositions/second", "failed")["reason"]
    assert reason in mailbox.wait_for("second has failed").body


@pytest.mark.system
@on_sqlite
def test_a_long_lease_warns_a_day_ahead_and_near_its_end_and_afresh_after_a_renewal(
    ada, pod, mailbox, database_url, monkeypatch, capsys
):
    big = ada.compose(lease_seconds=7 * DAY)
    short = ada.compose("short", lease_seconds=DAY)

    for count, left in enumerate([{"hours": 23}, {"minutes": 10}], 1):
        lease_ends_in(database_url, big, **left)
        eventually(lambda count=count: len(mailbox.mails) == count)
    connected(ada, monkeypatch, capsys)(command_in(mailbox.mails[-1]))
    assert hours_until(ada.get("compositions/big")["expires_at"]) == 7 * 24
    lease_ends_in(database_url, short, hours=22)
    lease_ends_in(database_url, big, hours=22)

    eventually(lambda: len(mailbox.mails) == 3)
    assert len(drained(pod)) == len(mailbox.about("big will be released on")) == 3
    assert pod.actions(subject="big")[-4:] == [
        f"composition.{verb}" for verb in ("lease_ending", "expiring", "renewed", "lease_ending")
    ]


@pytest.mark.system
@on_sqlite
@pytest.mark.parametrize("left", [{"hours": 23}, {"minutes": 10}])
def test_a_renewal_or_a_release_withdraws_an_unsent_warning(ada, pod, mailbox, database_url, left):
    mailbox.is_down = True
    for name in ("renewed", "released", "left"):
        lease_ends_in(database_url, ada.compose(name, lease_seconds=7 * DAY), **left)
    eventually(lambda: len(deliveries(pod)) == 3)

    ada.post("compositions/renewed/renew", {})
    ada.release("released")
    eventually(lambda: pod.get("notification-routes/mail")["pending"] == 1)
    mailbox.is_down = False

    assert [each["state"] for each in drained(pod)] == ["withdrawn", "withdrawn", "sent"]
    assert [mail.subject.split()[1] for mail in mailbox.mails] == ["left"]


@pytest.mark.system
@on_sqlite
def test_a_new_owner_gets_the_warnings_that_still_hold(ada, pod, mailbox, database_url):
    pod.as_person("ben@example.org", "lab")
    run_out(ada, lines(gpu=1, nvme=1))
    backdate(database_url, pod.get("devices/nvme0"), "erase_warning_at")
    lease_ends_in(database_url, ada.compose(lease_seconds=7 * DAY), hours=23)
    warnings = ("big will be released", "drives will be erased")
    eventually(lambda: all(map(mailbox.about, warnings)))

    pod.post("users/ada@example.org/handover", {"to": "ben@example.org"})

    eventually(lambda: all(mailbox.about(words)[1:] for words in warnings))
    for words in warnings:
        assert [mail.to[0][:3] for mail in mailbox.about(words)] == ["ada", "ben"]


@on_sqlite
def test_idle_time_warns_too(ada, mailbox, database_url):
    big, now = ada.compose(idle_seconds=3600), datetime.now(UTC)

    idle = {"updated_at": now - timedelta(minutes=50), "review_at": now}
    change(database_url, tables.compositions, big["id"], **idle)

    assert "unless it is used" in mailbox.wait_for("big will be released").body


@pytest.mark.system
def test_kept_drives_are_warned_of_in_time_with_the_command_that_saves_them(
    ada, pod, mailbox, database_url, monkeypatch, capsys
):
    run_out(ada, lines(gpu=1, nvme=2))
    released = mailbox.wait_for("train was released")
    drives = pod.items("devices", state="kept")
    assert mailbox.about("Kept drives") == []

    pod.pause()  # So that both are due at the same look.
    for drive in drives:  # As after an outage: the warning is 20 hours late, and 4 are left.
        backdate(database_url, drive, "erase_warning_at", hours=20)
        backdate(database_url, drive, "kept_until", hours=-4)
    change(database_url, tables.fabrics, drives[0]["fabric_id"], paused=False)

    warning = mailbox.wait_for("Kept drives will be erased")
    assert "its lease ran out" in released.body
    assert "nvme0, nvme1" in warning.body
    assert hours_until(pod.get("devices/nvme0")["kept_until"]) == 24
    assert ada.actions(action="device.expiring") == ["device.expiring"] * 2
    assert command_in(warning) == command_in(released)
    connected(ada, monkeypatch, capsys)(command_in(warning))
    assert pod.devices_in("attached") == ["nvme0", "nvme1"]
    assert [each["kind"] for each in drained(pod)].count("drives_expiring") == 1


@on_sqlite
def test_holders_hear_of_maintenance_and_of_a_reservation_at_risk(ada, pod, mailbox):
    ada.compose(lease_seconds=DAY, host="host-1")
    reserve(ada, gpus=2, host="host-2")

    planned = window(pod, note="New firmware")
    at_risk = mailbox.wait_for("The reservation course is at risk")
    pod.call("DELETE", f"maintenance-windows/{planned['id']}")

    drained(pod)
    assert "it may not get its devices" in at_risk.body
    scheduled, cancelled = mailbox.about("Maintenance that affects big")
    assert ("New firmware" in scheduled.body, "called off" in cancelled.subject) == (True, True)


@pytest.mark.system
@on_sqlite
def test_a_reserved_node_tells_when_it_is_ready(ada, mailbox):
    reserve(ada, start=1)

    assert mailbox.wait_for("course is ready").to == ["ada@example.org"]


def test_a_node_that_keeps_degrading_is_told_of_once(ada, pod, mailbox):
    big = ada.compose()

    for failed, state in [(["gpu0"], "degraded"), ([], "ready"), (["gpu0"], "degraded")]:
        pod.configure(failed_devices=failed)
        ada.until("compositions/big", state)

    assert len(drained(pod)) == 1
    assert "gpu0 has failed" in mailbox.mails[0].body
    assert command_in(mailbox.mails[0]) == f"repair {big['id']}"


@pytest.mark.system
def test_a_run_tells_of_its_end_and_a_sweep_only_of_its_own(ada, pod, mailbox, monkeypatch, capsys):
    crew = Crew(pod)
    ada.compose(host="host-1")
    ada.benchmark()
    ada.post(f"benchmarks/{ada.benchmark()['id']}/cancel")
    crew.finish(crew.start())
    ada.release()

    crew.see_through(sweep := ada.sweep(gpus=[1, 2]))

    assert [each["title"] for each in drained(pod)] == [
        "Benchmark on big succeeded",
        f"Sweep {sweep['name']} succeeded",
    ]
    for mail in mailbox.mails:
        connected(ada, monkeypatch, capsys)(command_in(mail))


@on_sqlite
def test_a_sweep_that_a_lead_cancels_tells_its_owner_once(ada, pod):
    Crew(pod)
    sweep = ada.sweep(gpus=[1])
    eventually(lambda: ada.items("benchmarks"))

    pod.as_person("lena", "lab", role="lead").post(f"sweeps/{sweep['id']}/cancel")

    ada.ended(sweep)
    assert [each["title"] for each in drained(pod)] == [f"Sweep {sweep['name']} cancelled"]


@on_sqlite
def test_a_projects_route_hears_of_all_its_work_and_of_no_other(ada, pod, mailbox, receiver):
    add_route(pod, "hook", "webhook", receiver.url, project="lab")
    add_route(pod, "admins", "webhook", receiver.url)

    take_away(pod, pod.as_new("ci", "member", project="lab"), "nightly")
    take_away(pod, pod.as_member("other"), "theirs")
    take_away(pod, ada, "hers")

    assert (len(drained(pod, "hook")), len(drained(pod)), deliveries(pod, "admins")) == (2, 1, [])
    told = [
        (each["type"], each["data"]["subject"], each["data"]["owner"])
        for each in payloads(receiver)
    ]
    assert told == [("released", "nightly", None), ("released", "hers", "ada@example.org")]
    assert "admin asked for that" in mailbox.mails[0].body


@pytest.mark.system
@on_sqlite
def test_no_mail_goes_to_one_who_has_muted_it_left_or_been_disabled(ada, pod, mailbox):
    mailbox.is_down = True
    others = [pod.as_person(f"{name}@example.org", "lab") for name in ("ben", "cy", "di")]
    for person in (ada, *others):
        take_away(pod, person)
    failing(pod)

    ada.post("users/me/mail", {"mute": ["released"]})
    pod.call("DELETE", "projects/lab/members/ben@example.org")
    pod.post("users/cy@example.org/disable")
    eventually(lambda: pod.get("notification-routes/mail")["pending"] == 1)
    mailbox.is_down = False

    assert [each["reason"] for each in drained(pod)] == [
        "ada@example.org has muted this kind",
        "ben@example.org left the project",
        "cy@example.org was disabled",
        None,
    ]
    assert [mail.to for mail in mailbox.mails] == [["di@example.org"]]


@on_sqlite
def test_a_dry_run_tells_nobody(ada, pod):
    ada.compose()
    lead = pod.as_person("ben@example.org", "lab", role="lead")

    assert "Release" in Browser(lead).open("/compositions/big/release").text
    assert deliveries(pod) == []
    lead.release()
    assert len(deliveries(pod)) == 1


@on_sqlite
def test_a_reason_stays_text_in_mail_and_on_slack(ada, pod, mailbox, receiver):
    add_route(pod, "slack", "slack", receiver.url + SLACK_PATH, project="lab")
    crew = Crew(pod)
    ada.compose(host="host-1")
    ada.benchmark()
    reason = "<!channel> <@U1> <https://a.example|x> *b*\r\n.\r\nBcc: eve@example.org\x1b[2J"

    crew.finish(crew.start(), lambda job: {"error": reason})

    drained(pod, "slack")
    mail = mailbox.wait_for("Benchmark on big failed")
    assert (mail.to, mail.headers["Bcc"]) == (["ada@example.org"], None)
    assert mail.headers.get_content_type() == "text/plain"
    assert "*b* . Bcc: eve@example.org?[2J" in mail.body
    (sent,) = payloads(receiver)
    blocks = sent["attachments"][0]["blocks"]
    assert [block["text"]["type"] for block in blocks] == ["plain_text"] * 2
    assert "&lt;!channel&gt;" in blocks[1]["text"]["text"]
    assert "<" not in json.dumps(sent)


@pytest.mark.system
def test_admins_hear_of_each_concern_once_together_and_again_when_it_is_back(
    serve, mailbox, receiver, database_url
):
    api = serve(**SETTINGS, attention_seconds=0.5)
    api.add_fabric()
    api.as_person("root@example.org", admin=True)
    api.as_person("ada@example.org", "default")
    add_route(api, "mail", "email", mailbox.url)
    add_route(api, "hook", "webhook", receiver.url)

    def told(count):
        eventually(lambda: len(receiver.accepted) == count)
        return [concern["subject"] for concern in payloads(receiver)[-1]["data"]["concerns"]]

    api.configure(failed_devices=["gpu0", "gpu1"])
    assert told(1) == ["gpu0", "gpu1"]
    api.configure(failed_devices=["gpu1", "gpu2"])
    assert told(2) == ["gpu2"]
    api.configure(failed_devices=["gpu0", "gpu1", "gpu2", "gpu3"])
    assert told(3) == ["gpu3"]  # gpu0 is back too soon.
    with closing(Database(database_url)) as database:
        long_ago = tables.reported_concerns.update().values(
            reported_at=datetime(2020, 1, 1, tzinfo=UTC)
        )
        database.write(lambda tx: tx.run(long_ago))
    assert told(4) == ["gpu0"]

    drained(api)
    assert [mail.to for mail in mailbox.mails] == [["root@example.org"]] * 4
    assert mailbox.mails[0].subject == "[Rackweave] Needs attention: device failed, and 1 more"
    assert mailbox.mails[0].body.count("rackweave device disable dev_") == 2
