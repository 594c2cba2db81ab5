"""PostgreSQL as sites really have it: with their own defaults, behind a pooler, failing over."""

import socket
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
import sqlalchemy as sa

from rackweave.cli.main import run
from rackweave.control.service import Service
from rackweave.domain.errors import Refusal
from rackweave.settings import ServerSettings
from rackweave.store import migrate, postgresql
from rackweave.store.database import Database
from rackweave.store.transaction import Tx
from tests.conftest import migrated, serving
from tests.support import pgbouncer, proxy
from tests.support import postgres as postgres_server
from tests.support.api import eventually, refused

pytestmark = pytest.mark.system

ODD_DEFAULTS = {
    "datestyle": "SQL, DMY",
    "timezone": "Pacific/Chatham",
    "intervalstyle": "sql_standard",
    "client_encoding": "LATIN1",
    "default_transaction_isolation": "serializable",
    "extra_float_digits": "-14",
    "standard_conforming_strings": "off",
    "quote_all_identifiers": "on",
    "search_path": "absent",
}


def execute(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement.format(database=url.rpartition("/")[2]))


def refusal_at_start(url):
    with pytest.raises(Refusal) as refusal, Service(ServerSettings(database_url=url)).running():
        pass
    return refusal.value


def require_a_working_site(api):
    api.add_fabric()
    note = "\u05e9\u05dc\u05d5\u05dd \\n"
    api.call("PATCH", "devices/gpu6", {"in_service": False, "note": note})
    composed = api.compose(lease_seconds=3600)
    left = datetime.fromisoformat(composed["expires_at"]) - datetime.now(UTC)
    assert (composed["state"], api.get("devices/gpu6")["note"]) == ("ready", note)
    assert timedelta(minutes=50) < left <= timedelta(hours=1)
    return api.items("devices")


@pytest.mark.parametrize("source", ["database", "environment"])
def test_inherited_settings_change_nothing(postgres, source, monkeypatch, tmp_path):
    first, second = postgres.new_database(), postgres.new_database()
    if source == "database":
        changes = [f"ALTER DATABASE {{database}} SET {k} = '{v}'" for k, v in ODD_DEFAULTS.items()]
        execute(first, *changes)
        execute(second, *changes)
    else:
        options = (f"-c {name}={value.replace(' ', '')}" for name, value in ODD_DEFAULTS.items())
        monkeypatch.setenv("PGOPTIONS", " ".join(options))
        monkeypatch.setenv("PGDATESTYLE", "German")
        monkeypatch.setenv("PGTZ", "Asia/Kathmandu")
        monkeypatch.setenv("PGCLIENTENCODING", "SJIS")

    with serving(database_url=first) as api:
        devices = require_a_working_site(api)
    for command, url in [("backup", first), ("restore", second)]:
        monkeypatch.setenv("RACKWEAVE_DATABASE_URL", url)
        assert run([command, str(tmp_path / "site.gz")]) == 0

    with serving(database_url=second) as api:
        gpus = [device for device in devices if device["kind"] == "gpu"]
        assert api.items("devices", kind="gpu") == gpus


def test_inherited_time_limits_do_not_cut_a_migration_short(postgres):
    url = postgres.new_database()
    limits = [f"{n}_timeout" for n in ("statement", "lock", "idle_session")]
    execute(url, *(f"ALTER DATABASE {{database}} SET {limit} = '1min'" for limit in limits))

    with closing(Database(url)) as database, migrate.changing_schema(database) as connection:
        assert {connection.exec_driver_sql(f"SHOW {limit}").scalar() for limit in limits} == {"0"}


def test_a_search_path_that_hides_the_tables_does_not_start_an_empty_site(postgres):
    url = postgres.new_database(like=migrated(postgres))
    execute(url, "CREATE SCHEMA other", "ALTER DATABASE {database} SET search_path = other")

    assert "the schema public, which is not in the search_path" in str(refusal_at_start(url))


def test_other_settings_that_cannot_work_are_named_at_start(postgres, monkeypatch):
    url = postgres.new_database()
    execute(url, "CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0", "CREATE USER guest")

    assert "is LATIN1; create one with UTF8" in str(refusal_at_start(postgres.url("latin")))
    assert "lacks a privilege" in str(refusal_at_start(url.replace("rackweave@", "guest@")))
    assert "connection option" in str(refusal_at_start(f"{url}?currentSchema=public"))
    monkeypatch.setenv("PGSSLMODE", "yes")
    assert "connection option" in str(refusal_at_start(url))


class TestAFrozenDatabase:
    @pytest.fixture
    def server(self):
        with postgres_server.running() as server:
            yield server

    @pytest.fixture(autouse=True)
    def short_limit(self, monkeypatch):
        monkeypatch.setattr(postgresql, "_REPLY_SECONDS", 1)

    @pytest.mark.parametrize(
        "send", [Tx.all, Tx.all_of, lambda tx, query: None], ids=["query", "pipeline", "commit"]
    )
    def test_a_transaction_gives_up_and_the_next_one_works(self, server, send):
        one = sa.select(sa.literal_column("1"))
        frozen = ExitStack()

        def freeze_midway(tx):
            tx.all(one)
            frozen.enter_context(server.frozen())
            send(tx, one)

        with closing(Database(server.url("postgres"))) as database:
            with frozen, pytest.raises(Refusal, match="not answering") as refusal:
                database.write(freeze_midway)

            assert isinstance(refusal.value.__cause__.orig, postgresql.NoReply)
            assert database.read(Tx.scalars, one) == [1]

    def test_callers_get_503_until_it_runs_again(self, server):
        with serving(database_url=server.new_database()) as api:
            api.add_fabric()
            with server.frozen():
                refused(api.attempt("GET", "devices"), 503, "unavailable")

            eventually(lambda: api.http.get("/readyz").is_success)
            assert api.compose()["state"] == "ready"

    def test_a_slow_migration_is_not_taken_for_one(self, postgres):
        url = postgres.new_database()
        with closing(Database(url)) as database, migrate.changing_schema(database) as connection:
            assert connection.scalar(sa.text("SELECT 1 FROM pg_sleep(1.5)")) == 1


class TestBehindPgBouncer:
    @pytest.fixture
    def pooled(self, processes, tmp_path, postgres):
        url = postgres.new_database()
        return lambda **settings: pgbouncer.start(processes, tmp_path, postgres, url, **settings)

    def test_session_mode_works_and_a_later_change_of_mode_is_named(self, pooled):
        url = pooled(pool_mode="session")
        with serving(database_url=url) as api:
            require_a_working_site(api)

            execute(url.rpartition("/")[0] + "/pgbouncer", "SET pool_mode = 'transaction'")
            reply = eventually(lambda: (got := api.attempt("GET", "devices")).is_error and got)

        assert "pool_mode = session" in refused(reply, 503, "unavailable")["detail"]

    @pytest.mark.parametrize(
        "settings",
        [
            {"pool_mode": "transaction"},
            {"pool_mode": "transaction", "server_round_robin": 1, "min_pool_size": 5},
            {"pool_mode": "statement"},
        ],
    )
    def test_other_modes_end_the_server_at_start(self, pooled, processes, settings):
        server = processes.rackweave("serve", "--port", 0, database_url=pooled(**settings))

        assert server.wait(60) != 0
        assert "pool_mode = session" in server.log.read_text()
        assert "Traceback" not in server.log.read_text()


class TestFailover:
    @pytest.fixture
    def primary(self):
        with postgres_server.running() as primary:
            yield primary

    def require_read_only(self, api):
        eventually(lambda: "read-only" in api.http.get("/readyz").text)
        refused(api.http.get("/readyz"), 503, "unavailable")
        assert "read-only" in refused(api.try_compose("refused"), 503, "unavailable")["detail"]

    def require_recovery(self, api):
        eventually(lambda: api.http.get("/readyz").is_success)
        assert api.compose("after")["state"] == "ready"
        assert api.release("before")["state"] == "released"

    def test_with_both_servers_in_the_url_it_follows_a_promotion(self, primary):
        name = primary.new_database().rpartition("/")[2]
        with postgres_server.running(standby_of=primary) as standby:
            hosts = f"host=127.0.0.1:{standby.port}&host=127.0.0.1:{primary.port}"
            with serving(database_url=f"postgresql://rackweave@/{name}?{hosts}") as api:
                api.add_fabric()
                api.compose("before")

                primary.stop()  # A clean stop sends the standby all that it lacks.
                self.require_read_only(api)
                standby.promote()

                self.require_recovery(api)

    def test_it_leaves_a_standby_when_its_address_moves_to_the_primary(self, primary, monkeypatch):
        """As with a virtual IP or a name in DNS. The connections to the standby stay open."""
        name = primary.new_database().rpartition("/")[2]
        with (
            postgres_server.running(standby_of=primary) as stays,
            postgres_server.running(standby_of=primary) as promoted,
            proxy.running() as address,
        ):
            target = primary
            connect = socket.create_connection
            monkeypatch.setattr(address, "connect", lambda: connect(("127.0.0.1", target.port)))
            url = f"postgresql://rackweave@127.0.0.1:{address.server_address[1]}/{name}"
            with serving(database_url=url) as api:
                api.add_fabric()
                api.compose("before")

                target = stays
                primary.stop()
                self.require_read_only(api)
                assert api.get("compositions/before")["state"] == "ready"
                promoted.promote()
                target = promoted

                self.require_recovery(api)
