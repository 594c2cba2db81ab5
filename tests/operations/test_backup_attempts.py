"""Admins can see how backups went, and hear of a timer's backup that fails or does not come."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from rackweave.control.operations import backups
from rackweave.settings import ServerSettings
from rackweave.store import migrate, tables
from rackweave.store.database import Database
from rackweave.store.queries.operations import backup_attempts
from tests.conftest import serving
from tests.support import filled_site, receivers
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.records import change

NIGHTLY = "backup nightly --keep 2 --next-in 1d"


@pytest.fixture
def api(serve):
    return serve(attention_seconds=0.05)


@pytest.fixture
def cli(api, database_url, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RACKWEAVE_DATABASE_URL", database_url)
    return connected(api, monkeypatch, capsys)


def concerns(api):
    return [concern["kind"] for concern in api.items("attention")]


@pytest.mark.system
def test_a_timers_failed_or_overdue_backup_needs_attention(api, cli, database_url, tmp_path):
    browser, viewer = Browser(api), api.as_new("watcher", "viewer")
    assert "No backup is on record" in browser.open("/backups").text
    cli("backup nowhere/site.gz", expect=None)
    assert concerns(api) == []  # Whoever typed it has seen the error.
    assert "The last attempt failed" in browser.open("/backups").text

    api.post("users", {"name": "ada@example.org", "admin": True})
    with receivers.mailbox() as mailbox:
        api.post("notification-routes", {"name": "mail", "type": "email", "url": mailbox.url})
        cli(NIGHTLY, expect=None)
        mailbox.wait_for("backup failed")
        api.call("DELETE", "notification-routes/mail")
    cli("backup by-hand.gz")
    assert concerns(viewer) == ["backup_failed"]
    assert "nightly" not in str(viewer.items("attention"))
    assert concerns(api.as_member("vision")) == []
    assert "See the backups" in browser.open("/attention").text
    assert "The timer's last attempt failed" in browser.open("/backups").text

    (tmp_path / "nightly").mkdir()
    cli(NIGHTLY)
    [file], latest = (tmp_path / "nightly").iterdir(), cli("backups --json").json[-1]
    assert (latest["file"], latest["size_bytes"]) == (str(file), file.stat().st_size)
    overdue_at, ended_at = (datetime.fromisoformat(latest[f]) for f in ("overdue_at", "ended_at"))
    assert overdue_at - ended_at == timedelta(hours=30)
    assert concerns(api) == []

    change(database_url, tables.backup_attempts, latest["id"], overdue_at=datetime.now(UTC))
    assert concerns(api) == ["backup_overdue"]
    assert "The timer's backup is overdue" in browser.open("/backups").text
    cli("backup last.gz --next-in none")
    assert concerns(api) == []


@on_sqlite
def test_failures_do_not_push_the_last_backup_off_the_list(api, cli, monkeypatch):
    monkeypatch.setattr(backup_attempts, "_KEPT", 2)
    cli("backup good.gz")
    for number in range(3):
        cli(f"backup nowhere/{number}.gz", expect=None)

    assert [row[-1].rpartition("/")[2] for row in cli("backups").rows[1:2]] == ["good.gz"]
    files = [attempt["file"].rpartition("/")[2] for attempt in api.items("backup-attempts")]
    assert files == ["good.gz", "1.gz", "2.gz"]
    assert "at most 366d" in cli("backup good.gz --next-in 9999w", expect=2).err


def test_a_database_of_an_earlier_release_is_backed_up_with_no_record(tmp_path):
    url = f"sqlite:///{tmp_path}/old.db"
    with closing(Database(url)) as database:
        migrate.upgrade(database, migrate.revisions()[0])

    saved = backups.back_up(ServerSettings(database_url=url), tmp_path / "old.gz", 86_400)

    assert saved.header.revision == migrate.revisions()[0]


@pytest.mark.system
def test_a_site_restored_from_the_last_release_records_its_backups(empty_database_url, tmp_path):
    settings = ServerSettings(database_url=empty_database_url)
    backups.restore(settings, filled_site.KEPT / "0009.gz")

    backups.back_up_and_prune(settings, tmp_path, 2, 86_400)

    with serving(database_url=empty_database_url) as api:
        [attempt] = api.items("backup-attempts")
    assert (attempt["error"], attempt["by_timer"]) == (None, True)
