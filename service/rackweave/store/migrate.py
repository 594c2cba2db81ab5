"""Bringing a database up to this release's schema."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from rackweave.domain.errors import Code, Refusal
from rackweave.store import postgresql
from rackweave.store.database import Database

VERSION_TABLE = "alembic_version"

_LOCK = int.from_bytes(b"rackweav")


def upgrade(
    database: Database, revision: str = "head", back_up: Callable[[str], None] = lambda _: None
) -> None:
    """Migrate in one transaction, and only once, however many servers start together.

    If the database is from an earlier release, `back_up` is first called with its revision.
    """
    with changing_schema(database) as connection:
        _require_ours(connection, database)
        if (current := revision_of(connection)) and current in revisions()[:-1]:
            if not database.is_sqlite:
                postgresql.require_no_server(connection)
            back_up(current)
        advance(connection, revision)


def _require_ours(connection: sa.Connection, database: Database) -> None:
    """Refuse another program's database. It may use Alembic too, so a revision is no proof."""
    found = sorted(set(sa.inspect(connection).get_table_names()) - {VERSION_TABLE})
    if found and not ("fabrics" in found and revision_of(connection)):
        some = ", ".join(found[:3]) + (", ..." if found[3:] else "")
        raise Refusal(
            Code.IN_USE,
            f"the database ({database}) holds another program's tables ({some}); "
            "name an empty one in RACKWEAVE_DATABASE_URL",
        )


@contextmanager
def changing_schema(database: Database) -> Iterator[sa.Connection]:
    """Open the transaction for a migration or a restore. Only one runs at a time."""
    with database.connect() as connection:
        if database.is_sqlite:
            # SQLite alters a table by copying it, and dropping the old one would cascade.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            postgresql.require_own_session(connection)
            postgresql.allow_long_work(connection)
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")
            if revision_of(connection) is None:
                _require_fit_for_a_new_site(connection, database)
        yield connection
        connection.commit()


def _require_fit_for_a_new_site(connection: sa.Connection, database: Database) -> None:
    hidden = "SELECT schemaname FROM pg_tables WHERE tablename = 'fabrics' AND tableowner = user"
    if schema := connection.scalar(sa.text(f"{hidden} AND to_regclass('fabrics') IS NULL")):
        raise Refusal(
            Code.WRONG_STATE,
            f"the database ({database}) has Rackweave's tables in the schema {schema}, "
            "which is not in the search_path; add it there",
        )
    # SQL_ASCII stores any bytes, but other encodings refuse most of the world's characters.
    encoding = connection.scalar(sa.text("SHOW server_encoding"))
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise Refusal(
            Code.WRONG_STATE,
            f"the encoding of the database ({database}) is {encoding}; create one with UTF8",
        )


def advance(connection: sa.Connection, revision: str = "head") -> None:
    current = revision_of(connection)
    if current is not None and current not in revisions():
        raise Refusal(
            Code.WRONG_STATE,
            f"the database has format {current}, from a newer Rackweave; upgrade this server",
        )
    if revision == "head" and current == revisions()[-1]:
        return
    config = _config()
    config.attributes["connection"] = connection
    command.upgrade(config, revision)


def revision_of(connection: sa.Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


@cache
def revisions() -> list[str]:
    """The schema revisions that this release knows, the oldest first."""
    scripts = ScriptDirectory.from_config(_config()).walk_revisions()
    return [script.revision for script in scripts][::-1]


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(files("rackweave_migrations")).replace("%", "%%"))
    return config
