import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from rackweave.domain.errors import Refusal
from rackweave.server import Server
from rackweave.settings import ServerSettings
from rackweave.store import migrate, tables
from rackweave.store.database import Database
from tests.conftest import serving
from tests.support.api import Api, lines
from tests.support.played_agent import MEASUREMENT, PlayedAgent


@pytest.mark.system
def test_migrations_started_together_build_the_schema_that_the_code_expects(empty_database_url):
    program = (
        "from rackweave.store import database, migrate\n"
        f"migrate.upgrade(database.Database({empty_database_url!r}))"
    )
    started = [subprocess.Popen([sys.executable, "-c", program]) for _ in range(3)]
    assert [process.wait() for process in started] == [0] * 3

    with Database(empty_database_url).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


@pytest.mark.system
def test_servers_started_together_on_an_empty_postgresql_set_it_up_once(postgres):
    url = postgres.new_database()
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        servers = list(pool.map(stack.enter_context, [serving(database_url=url) for _ in range(3)]))

        assert [api.actions() for api in servers] == [["token.created"]] * 3


def test_a_database_from_a_newer_release_is_refused(empty_database_url):
    database = Database(empty_database_url)
    migrate.upgrade(database)
    with database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(Refusal, match="newer Rackweave"):
        migrate.upgrade(database)


@pytest.mark.parametrize("revision", [None, "0001", "3f9a"])
def test_another_programs_database_is_refused_and_left_as_it_was(empty_database_url, revision):
    database = Database(empty_database_url)
    with database.engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE invoices (id INTEGER)")
        if revision:
            connection.exec_driver_sql(
                f"CREATE TABLE alembic_version AS SELECT '{revision}' AS version_num"
            )
    before = sa.inspect(database.engine).get_table_names()

    with pytest.raises(Refusal, match=r"another program's tables \(invoices\)"):
        Server(ServerSettings(database_url=empty_database_url), "127.0.0.1", 0).run()

    assert sa.inspect(database.engine).get_table_names() == before


SINCE_CHANGED = {
    "benchmarks": sa.select(
        tables.jobs,
        tables.benchmarks.c.parameters.label("job"),
        *(sa.column(name, sa.JSON) for name in ("progress", "context", "measurement")),
    ).join(tables.benchmarks),
    "compositions": sa.select(
        tables.compositions, tables.compositions.c.progressed_at.label("intended_at")
    ),
    "tokens": sa.select(tables.tokens, *tables.accounts.c["role", "host_id"]).join(tables.accounts),
    "nodes": sa.select(tables.nodes, sa.true().label("applied")),
    "log_lines": sa.select(tables.log_lines, tables.log_lines.c.job_id.label("benchmark_id")),
}


@pytest.mark.system
def test_benchmarks_of_the_first_format_open_and_one_that_was_running_goes_on(
    empty_database_url, tmp_path
):
    """Today's server makes the rows, which are then put in the first format's tables."""
    today = f"sqlite:///{tmp_path / 'today.db'}"
    with serving(database_url=today) as api:
        api.add_fabric()
        api.compose(devices=lines(gpu=2))
        agent = PlayedAgent(api.as_agent())
        done, running, queued = (api.benchmark() for _ in range(3))
        agent.take()
        agent.report(done, measurement=MEASUREMENT)
        agent.take()
        agent.report(running, lines=["before"])
        before = [api.get(f"benchmarks/{run['id']}") for run in (done, running)]
    old, first_format = Database(empty_database_url), sa.MetaData()
    migrate.upgrade(old, "0001")
    first_format.reflect(old.engine)
    later = datetime.now(UTC) + timedelta(hours=1)
    since_moved = {"benchmarks": {"agent_instance": agent.instance, "expires_at": later}}
    since_moved["claims"] = {"needs_erase": False}
    with Database(today).engine.connect() as source, old.engine.begin() as target:
        for table in first_format.sorted_tables:
            if table.name not in ("alembic_version", "events", "leases"):
                query = SINCE_CHANGED.get(table.name, tables.metadata.tables[table.name].select())
                for row in source.execute(query).mappings():
                    kept = {k: v for k, v in row.items() if k in table.c and v is not None}
                    target.execute(table.insert(), kept | since_moved.get(table.name, {}))

    with serving(database_url=empty_database_url) as api:
        assert [api.get(f"benchmarks/{run['id']}") for run in (done, running)] == before
        agent = PlayedAgent(Api(api.url, agent.api.token))
        agent.report(running, lines=["before", "after"], measurement=MEASUREMENT)
        assert (api.outcome(running)["state"], api.log(running)) == (
            "succeeded",
            ["before", "after"],
        )
        assert agent.take()["benchmark_id"] == queued["id"]
