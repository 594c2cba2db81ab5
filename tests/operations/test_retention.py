"""What retention deletes for its age, and what it must not."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from rackweave.control.operations import backups
from rackweave.control.operations.retention import Retention
from rackweave.domain.errors import Refusal
from rackweave.settings import ServerSettings
from rackweave.store import migrate, tables
from rackweave.store.database import Database
from rackweave.store.queries.operations import retention
from tests.conftest import serving
from tests.support import cli as command
from tests.support import filled_site
from tests.support.api import Api, eventually, refused

SETTINGS = [name for name in ServerSettings.model_fields if name.startswith("keep_")]
FOR_EVER = dict.fromkeys(SETTINGS, "forever")


def counts(database):
    def count(tx):
        query = sa.select(sa.func.count()).select_from
        return {name: tx.one(query(table))[0] for name, table in tables.metadata.tables.items()}

    return database.read(count)


def purge(database, **settings):
    """One whole pass. Returns how many rows each table lost."""
    before, task = counts(database), Retention(database, ServerSettings(**settings))
    while task.run_some_batches():
        pass
    return {name: lost for name, n in counts(database).items() if (lost := before[name] - n)}


@pytest.mark.parametrize("text", ["0", "none", "30", "soon", "99999d"])
def test_a_time_that_could_be_misread_is_refused(text, monkeypatch):
    monkeypatch.setenv("RACKWEAVE_KEEP_LOGS", text)

    with pytest.raises(Refusal, match=r"RACKWEAVE_KEEP_LOGS: .* 90d, or forever"):
        ServerSettings.load()


@pytest.mark.system
def test_each_setting_deletes_its_own_rows_and_no_others(api, database_url, monkeypatch, capsys):
    filled_site.fill(api, database_url)
    cli = command.connected(api, monkeypatch, capsys)
    (done,) = api.items("benchmarks", state="succeeded")
    past, of_a_job = api.items("compositions", state="released")
    monkeypatch.setattr(retention, "BATCH", 5)
    with closing(Database(database_url)) as database:

        def only(setting):
            return purge(database, **FOR_EVER | {setting: timedelta(microseconds=1)})

        assert purge(database, **FOR_EVER) == purge(database, **dict.fromkeys(SETTINGS, "1h")) == {}
        assert only("keep_idempotency_keys") == {"idempotency_keys": 1}
        assert only("keep_revoked_tokens") == {"tokens": 1, "accounts": 1}
        assert only("keep_logs") == {"log_lines": 2 * len(filled_site.LOG)}
        assert only("keep_samples") == {}
        assert only("keep_compositions") == {"compositions": 1, "nodes": 1}
        assert only("keep_usage") == {"holdings": 3}
        assert only("keep_events").keys() == {"events"}

    now = api.get(f"benchmarks/{done['id']}")
    assert (now["result"], bool(now["samples_purged_at"])) == (done["result"] | {"curve": []}, True)
    assert api.get(f"benchmarks/{done['id']}/logs")["purged_at"] == now["log_purged_at"]
    assert "deleted for its age" in cli(f"benchmark logs {done['id']}").err
    refused(api.attempt("GET", f"compositions/{past['id']}"), 404, "not_found")
    assert api.get("jobs/job")["composition"] == of_a_job["name"]
    assert "deleted for its age" in cli("job logs job").err
    assert len(api.items("events")) == 1


@pytest.mark.system
def test_a_composition_with_a_result_stays_and_so_does_a_replaced_admin_token(empty_database_url):
    latest = filled_site.KEPT / f"{migrate.revisions()[-1]}.gz"
    backups.restore(ServerSettings(database_url=empty_database_url), latest, revoke_tokens=True)
    with serving(database_url=empty_database_url, admin_token="a-new-token-for-the-admin") as old:
        api = Api(old.url, "a-new-token-for-the-admin")
        api.pause(False, force=True)
        big = api.release("big")
    with closing(Database(empty_database_url)) as database:
        purge(database, **dict.fromkeys(SETTINGS, timedelta(microseconds=1)))

    with serving(database_url=empty_database_url) as old:
        refused(old.attempt("GET", "whoami"), 401, "unauthenticated")
        api = Api(old.url, "a-new-token-for-the-admin")
        assert len(api.items("benchmarks", composition=big["id"], state="succeeded")) == 1


def test_a_server_works_off_a_backlog_by_itself_in_small_batches(serve, database_url):
    long_ago = datetime.now(UTC) - timedelta(days=400)
    event = dict.fromkeys(["actor", "action", "subject", "subject_id", "message"], "old")
    rows = [{**event, "time": long_ago, "data": {}}] * (3 * retention.BATCH)
    with closing(Database(database_url)) as database:
        database.write(lambda tx: tx.run_many(tables.events.insert(), rows))
        database.write(retention.events, datetime.now(UTC), None)
        assert counts(database)["events"] == 2 * retention.BATCH

    api = serve()

    eventually(lambda: api.actions() == ["token.created"])


def test_six_months_of_history_are_not_taken_for_six_minutes(monkeypatch):
    monkeypatch.setenv("RACKWEAVE_KEEP_EVENTS", "6m")
    with pytest.raises(Refusal, match="minutes or months"):
        ServerSettings.load()

    monkeypatch.setenv("RACKWEAVE_KEEP_EVENTS", "6min")
    assert ServerSettings.load().keep_events.total_seconds() == 360
