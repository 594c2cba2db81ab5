"""The outbox: retries, restarts, two servers, hanging receivers, retention and restores."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from rackweave.control.operations import backups
from rackweave.settings import ServerSettings
from rackweave.store import tables
from tests.conftest import serving
from tests.support import receivers
from tests.support.api import eventually, lines
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.monitoring import scrape
from tests.support.notifications import (
    SETTINGS,
    add_route,
    deliveries,
    drained,
    failing,
    take_away,
)
from tests.support.records import change


def with_hook(api, receiver, name="hook"):
    """Give a site a fabric and a project with a webhook, and return a member of that."""
    api.add_fabric()
    member = api.as_member("lab")
    add_route(api, name, "webhook", receiver.url, project="lab")
    return member


def concerns(api):
    return [(each["kind"], each["subject"]) for each in api.items("attention")]


@pytest.mark.system
def test_a_failure_is_shown_and_tried_again_across_a_restart(database_url, receiver):
    receiver.status = 503
    with serving(database_url=database_url, **SETTINGS) as api:
        take_away(api, with_hook(api, receiver))
        eventually(lambda: len(receiver.posts) >= 2)

        route, metrics = failing(api, "hook"), scrape(api)
        assert (route["state"], route["pending"], "503" in route["error"]) == ("failing", 1, True)
        assert concerns(api) == [("notifications_failing", "hook")]
        assert metrics["rackweave_site_notification_routes failing"] == 1
        assert metrics["rackweave_site_notifications pending"] == 1
    receiver.status = 200

    with serving(database_url=database_url, **SETTINGS) as api:
        (delivery,) = drained(api, "hook")
        assert (delivery["state"], delivery["attempts"]) == ("sent", len(receiver.posts))
        assert (api.get("notification-routes/hook")["state"], concerns(api)) == ("ok", [])
    assert (
        len(receiver.accepted) == len({post.headers["webhook-id"] for post in receiver.posts}) == 1
    )


@on_sqlite
def test_retries_back_off_and_end_after_a_day(serve, receiver, database_url):
    api, receiver.status = serve(**SETTINGS, retry_seconds=6), 500
    take_away(api, with_hook(api, receiver))

    def minutes_to_wait(attempts):
        def found():
            (now,) = deliveries(api, "hook")
            left = datetime.fromisoformat(now["due_at"]) - datetime.now(UTC)
            return now["attempts"] == attempts and max(round(left / timedelta(minutes=1)), 0)

        return eventually(found)

    waits = []
    for attempts in range(1, 5):
        waits.append(minutes_to_wait(attempts))
        if attempts == 4:
            yesterday = datetime.now(UTC) - timedelta(hours=25)
            change(database_url, tables.deliveries, 1, created_at=yesterday)
        api.call("PATCH", "notification-routes/hook", {"url": receiver.url})  # Tries again now.

    (delivery,) = drained(api, "hook")
    assert (waits, len(receiver.posts)) == ([1, 2, 4, 5], 4)
    assert (delivery["state"], "status 500" in delivery["reason"]) == ("failed", True)
    assert scrape(api)["rackweave_site_notifications failed"] == 1


@pytest.mark.system
@on_sqlite
def test_one_bad_address_holds_up_no_other_and_stays_visible(ada, pod, mailbox):
    mailbox.refused.add("ada@example.org")
    take_away(pod, ada)
    failing(pod)

    take_away(pod, pod.as_person("ben@example.org", "lab"))
    eventually(lambda: deliveries(pod)[1]["state"] == "sent")
    assert "refused ada@example.org: 550" in pod.get("notification-routes/mail")["error"]
    pod.call("PATCH", "users/ada@example.org", {"email": "lovelace@example.org"})

    drained(pod)
    assert [mail.to for mail in mailbox.mails] == [["ben@example.org"], ["lovelace@example.org"]]
    assert pod.get("notification-routes/mail")["state"] == "ok"


@pytest.mark.system
@on_sqlite
def test_a_hanging_receiver_holds_up_no_request_no_other_route_and_no_shutdown(
    database_url, receiver
):
    with receivers.receiver() as hanging:
        hanging.may_answer.clear()
        with serving(database_url=database_url, **SETTINGS | {"retry_seconds": 30}) as api:
            member = with_hook(api, hanging, "slow")
            add_route(api, "hook", "webhook", receiver.url, project="lab")
            take_away(api, member, "first")
            eventually(lambda: hanging.posts)

            take_away(api, member, "second")  # On SQLite, no write could pass an open transaction.

            assert len(drained(api, "hook")) == 2
            assert [each["attempts"] for each in deliveries(api, "slow")] == [1, 0]
        hanging.may_answer.set()

        with serving(database_url=database_url, **SETTINGS) as api:
            # The shutdown ended the attempt. The socket's own time-out has other words.
            assert deliveries(api, "slow")[0]["reason"] == "it did not answer in time"
            api.post("notification-routes/slow/test")
            assert [each["state"] for each in drained(api, "slow")] == ["sent", "sent"]


@on_postgresql
def test_two_servers_send_each_message_once(serve, receiver):
    first, second = (serve(**SETTINGS) for _ in range(2))
    member = with_hook(first, receiver)
    receiver.may_answer.clear()

    for number in range(10):
        take_away((first, second)[number % 2], member)
    eventually(lambda: len(receiver.posts) == 2)  # Each server is sending one.
    receiver.may_answer.set()

    assert [each["attempts"] for each in drained(second, "hook")] == [1] * 10
    assert [*Counter(post.headers["webhook-id"] for post in receiver.posts).values()] == [1] * 10


@on_sqlite
def test_a_message_that_a_dead_server_had_claimed_is_sent_when_the_claim_runs_out(
    serve, receiver, database_url
):
    api, receiver.status = serve(**SETTINGS, retry_seconds=30), 500
    take_away(api, with_hook(api, receiver))
    failing(api, "hook")
    receiver.status, now = 200, datetime.now(UTC)
    end = now + timedelta(seconds=0.5)

    change(database_url, tables.deliveries, 1, due_at=now, claimed_until=end)
    api.call("PATCH", "notification-routes/hook", {"url": receiver.url})

    (delivery,) = drained(api, "hook")
    assert (delivery["state"], datetime.fromisoformat(delivery["ended_at"]) > end) == ("sent", True)


@pytest.mark.system
@on_sqlite
def test_a_restore_sends_no_old_message(api, receiver, database_url, tmp_path):
    receiver.status = 500
    take_away(api, with_hook(api, receiver))
    backups.back_up(ServerSettings(database_url=database_url), tmp_path / "site.gz")
    restored_url = f"sqlite:///{tmp_path / 'restored.db'}"

    backups.restore(ServerSettings(database_url=restored_url), tmp_path / "site.gz")

    with serving(database_url=restored_url, **SETTINGS) as restored:
        (delivery,) = deliveries(restored, "hook")
    assert (delivery["state"], "restored" in delivery["reason"]) == ("withdrawn", True)


@on_sqlite
def test_retention_clears_only_what_has_ended(serve, receiver):
    api = serve(**SETTINGS)
    member = with_hook(api, receiver)
    take_away(api, member, "sent")
    drained(api, "hook")
    receiver.status = 500
    take_away(api, member, "pending")

    api = serve(**SETTINGS, keep_notifications=timedelta(milliseconds=1))

    eventually(lambda: [each["state"] for each in deliveries(api, "hook")] == ["pending"])


@on_sqlite
def test_an_ordinary_compose_and_release_write_nothing_to_the_outbox(ada, pod):
    inserts = []

    def note(connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO deliveries"):
            inserts.append(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        for caller in (ada, pod):
            caller.compose("big", lines(gpu=2, nvme=1), lease_seconds=3600)
            caller.release("big")
        assert inserts == []
        take_away(pod, ada)
        assert len(inserts) == 1
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
