"""What a server does when it finds the database of an earlier release."""

from contextlib import ExitStack, closing

import pytest

from rackweave.store import migrate, notices
from rackweave.store.backup import backups
from rackweave.store.database import Database
from tests.conftest import serving
from tests.support.api import eventually, refused
from tests.support.marks import on_postgresql
from tests.support.processes import ROOT

EARLIER = migrate.revisions()[-2]
KEPT = ROOT / f"tests/backups/{EARLIER}.gz"


@pytest.fixture
def earlier(empty_database_url):
    with closing(Database(empty_database_url)) as database:
        with migrate.changing_schema(database) as connection:
            backups.fill(connection, KEPT)
        yield database


@pytest.mark.system
def test_it_backs_the_database_up_before_it_migrates(earlier, empty_database_url, tmp_path):
    for _ in range(2):  # The second start has nothing to migrate, and leaves the file alone.
        with serving(database_url=empty_database_url) as api:
            assert api.items("fabrics")

    (file,) = (tmp_path / "data").glob("before-upgrade-*.gz")
    saved = backups.check(file)
    assert (saved.header.revision, saved.rows) == (EARLIER, backups.check(KEPT).rows)


@on_postgresql
@pytest.mark.parametrize("topics", [[], ["something"]], ids=["quiet", "busy"])
def test_it_waits_until_the_earlier_releases_servers_stop(earlier, empty_database_url, topics):
    with ExitStack() as old_server:
        old_server.enter_context(notices.listening(earlier)).send(topics)
        with serving(database_url=empty_database_url) as api:
            refused(api.http.get("/readyz"), 503, "unavailable")
            with earlier.connect() as connection:
                assert migrate.revision_of(connection) == EARLIER

            old_server.close()

            eventually(lambda: api.http.get("/readyz").is_success)
