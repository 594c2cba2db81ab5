from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from rackweave.domain.errors import Refusal
from rackweave.store import migrate, tables
from rackweave.store.database import Database


def test_migrations_started_together_build_the_schema_that_the_code_expects(database_url):
    with ProcessPoolExecutor(3, mp_context=get_context("spawn")) as pool:
        list(pool.map(upgrade, [database_url] * 3))

    with Database(database_url).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def upgrade(url):
    migrate.upgrade(Database(url))


def test_a_database_from_a_newer_release_is_refused(database_url):
    database = Database(database_url)
    migrate.upgrade(database)
    with database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(Refusal, match="newer Rackweave"):
        migrate.upgrade(database)
