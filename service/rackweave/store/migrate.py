"""Bringing a database up to this release's schema."""

from importlib.resources import files

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from rackweave.domain.errors import Code, Refusal
from rackweave.store.database import Database

_LOCK = int.from_bytes(b"rackweav")


def upgrade(database: Database, revision: str = "head") -> None:
    """All or nothing, and once only, however many servers start together."""
    config = Config()
    config.set_main_option("script_location", str(files("rackweave_migrations")).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with database.connect() as connection:
        connection.detach()  # Its settings must not reach the pool.
        if database.is_sqlite:
            # SQLite alters a table by copying it, and dropping the old one would cascade.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql("RESET ALL")  # Those for requests: short waits, and indexes.
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")
        current = MigrationContext.configure(connection).get_current_revision()
        if current is not None and current not in known:
            raise Refusal(
                Code.WRONG_STATE,
                f"the database has format {current}, from a newer Rackweave; upgrade this server",
            )
        config.attributes["connection"] = connection
        command.upgrade(config, revision)
        connection.commit()
