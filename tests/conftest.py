import asyncio
import atexit
import gc
import os
import shutil
import sqlite3
import tempfile
import threading
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
import uvicorn.server
from hypothesis import settings as hypothesis_settings

from rackweave.server import Server
from rackweave.settings import ServerSettings
from rackweave.store import migrate
from rackweave.store.database import Database

pytest.register_assert_rewrite("tests.support")

from tests.support import director  # noqa: E402
from tests.support import postgres as postgres_server  # noqa: E402
from tests.support.api import Api, eventually  # noqa: E402
from tests.support.counts import miscounted  # noqa: E402
from tests.support.hardware import Hardware  # noqa: E402
from tests.support.processes import ADMIN_TOKEN, STARTUP, Processes  # noqa: E402

gc.set_threshold(50_000)  # As in tests/startup.
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slow ones first, so that no worker is left alone with one at the end."""

    def rank(item):
        is_long = item.path.name.startswith(
            ("test_real_", "test_slurm.", "test_install", "test_suites")
        )
        return not is_long, item.path.parent.name != "faults", "processes" not in item.fixturenames

    items.sort(key=rank)


def pytest_collection_finish():
    gc.freeze()  # Or every full collection would walk through all of PyTorch.


def pytest_sessionfinish():
    """Collect garbage now, before pytest does at exit, where xdist interrupts it after 5 s."""
    gc.collect()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@sa.event.listens_for(sa.Pool, "connect")
def _never_wait_for_the_disk(connection, _):
    """No test cuts this machine's power. Servers in processes of their own still sync."""
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = OFF")


class _SharedStatementCache(dict):
    """SQLAlchemy's keys begin with the engine's own dialect. Here its name is enough."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


# Each test has a new engine, and would spend a sixth of its time compiling the same statements.
sa.create_engine = partial(
    sa.create_engine, execution_options={"compiled_cache": _SharedStatementCache()}
)

# To stop, uvicorn sleeps for 0.1 s two or three times, which would be a third of a typical test.
# This shortens only its own sleeps, and only in this process. Its time limits go by the clock.
uvicorn.server.asyncio = SimpleNamespace(
    **vars(asyncio) | {"sleep": lambda seconds: asyncio.sleep(seconds / 10)}
)


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("RACKWEAVE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("RACKWEAVE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("RACKWEAVE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(STARTUP), prepend=os.pathsep)
    # Tests run side by side: threads would fight for the cores, and a GPU may be someone's.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.fixture(scope="session")
def postgres():
    with postgres_server.running() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.system)])
def engine(request):
    """Every test that needs a database runs on both."""
    return request.getfixturevalue("postgres") if request.param == "postgresql" else None


@pytest.fixture
def empty_database_url(engine, tmp_path):
    return engine.new_database() if engine else f"sqlite:///{tmp_path / 'rackweave.db'}"


@cache
def migrated(engine):
    """A database to copy, since migrating costs more than most tests do: its URL, or its file."""
    folder = tempfile.mkdtemp(prefix="rackweave-template-")
    atexit.register(shutil.rmtree, folder)
    file = Path(folder, "rackweave.db")
    url = engine.new_database() if engine else f"sqlite:///{file}"
    with closing(Database(url)) as database:
        migrate.upgrade(database)
    return url if engine else file


@pytest.fixture
def database_url(engine, tmp_path):
    if engine:
        yield (url := engine.new_database(like=migrated(engine)))
        engine.drop(url)  # Before it is ever written to the disk.
    else:
        yield f"sqlite:///{shutil.copy(migrated(None), tmp_path / 'rackweave.db')}"


@contextmanager
def serving(**settings):
    """The real server on a real port, in a thread. Its default database is already migrated."""
    settings = ServerSettings(**{"admin_token": ADMIN_TOKEN, "retry_seconds": 0.01, **settings})
    default_database = settings.data_dir / "rackweave.db"
    if not settings.database_url and not default_database.exists():
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.copy(migrated(None), default_database)
    server = Server(settings, "127.0.0.1", 0)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        eventually(lambda: server.uvicorn.started or not thread.is_alive(), every=0.005)
        assert server.uvicorn.started
        yield Api(server.url, ADMIN_TOKEN)
    finally:
        server.uvicorn.should_exit = True
        thread.join()


@pytest.fixture
def serve(engine, database_url):
    """Starts a server with these settings. SQLite takes only one, so there the last is stopped."""
    with ExitStack() as stack:

        def start(**settings):
            if engine is None:
                stack.close()
            return stack.enter_context(serving(database_url=database_url, **settings))

        yield start
    assert miscounted(database_url) == []


@pytest.fixture
def beside(engine, serve):
    """Starts a second server beside one. On SQLite the first has to do for both."""
    return lambda first, **settings: serve(**settings) if engine else Api(first.url, first.token)


@pytest.fixture
def api(serve):
    """An admin, on a server with no fabric."""
    return serve()


@pytest.fixture
def pod(api):
    """An admin, on a server with the `orange-pod` as the fabric `pod`."""
    api.add_fabric()
    return api


@pytest.fixture
def local_pod():
    """Like `pod`, on the default database only: for tests of what lies outside the server."""
    with serving() as api:
        api.add_fabric()
        yield api


@pytest.fixture
def hardware(database_url):
    return Hardware.of_mock(database_url)


@pytest.fixture
def simulate():
    """Starts a simulated Liqid director with these settings."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(director.running(**settings))


@pytest.fixture
def data(tmp_path):
    """An empty folder to use as an agent's data root."""
    (tmp_path / "datasets").mkdir()
    return tmp_path / "datasets"


@pytest.fixture
def processes(tmp_path):
    started = Processes(tmp_path)
    yield started
    started.end_all()
