"""`rackweave backup` and `rackweave restore`."""

import gzip
import json
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from rackweave.cli.main import run
from rackweave.common import durable
from rackweave.store import migrate, tables
from rackweave.store.backup import backup_file
from rackweave.store.database import Database
from tests.conftest import serving
from tests.support import filled_site
from tests.support.api import Api, lines, refused
from tests.support.cli import Outcome
from tests.support.filled_site import in_file
from tests.support.marks import on_sqlite

LATEST = filled_site.KEPT / f"{migrate.revisions()[-1]}.gz"


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def cli(command, url, expect=0):
        monkeypatch.setenv("RACKWEAVE_DATABASE_URL", url)
        outcome = Outcome(run(shlex.split(command)), *capsys.readouterr())
        assert outcome.status == expect, outcome
        return outcome

    return cli


@pytest.fixture
def other_url(tmp_path):
    """Always SQLite. The kept backups, which came from SQLite, cross the other way."""
    return f"sqlite:///{tmp_path / 'other.db'}"


def table_names(url):
    with closing(Database(url)) as database, database.connect() as connection:
        return sa.inspect(connection).get_table_names()


@pytest.mark.system
def test_a_filled_site_comes_back_as_it_was(cli, api, database_url, other_url, tmp_path):
    filled_site.fill(api, database_url)
    kinds = ("devices", "hosts", "compositions", "tokens", "volumes", "baselines", "profiles")
    before = {kind: api.items(kind) for kind in (*kinds, "projects", "events")}
    results = api.items("benchmarks", state="succeeded")

    rows = cli("backup site.gz --json", database_url).json["rows"]
    restored = cli("restore site.gz --json", other_url).json

    assert (tmp_path / "site.gz").stat().st_mode & 0o777 == 0o600
    assert {name for name in rows if rows[name]} == set(tables.metadata.tables), "filled_site.py"
    assert (restored["rows"], restored["paused_fabrics"]) == (rows, ["pod"])
    with serving(database_url=other_url) as again:
        again.post("tokens/confirm")
        after = {kind: again.items(kind) for kind in before}
        for site in (before, after):
            (queued,) = (each for each in site["compositions"] if each["state"] == "queued")
            queued |= {"reason": None, "expected_start": None}
            site["tokens"] = [token | {"last_used_at": None} for token in site["tokens"]]
        news = after["events"][len(before["events"]) :]
        assert after == before | {"events": before["events"] + news}
        assert "fabric.paused" in [event["action"] for event in news]
        assert again.items("benchmarks", state="succeeded") == results


@pytest.mark.system
def test_a_backup_made_under_load_is_of_one_moment(cli, pod, database_url, tmp_path):
    stop = threading.Event()

    def churn():
        while not stop.is_set():
            pod.compose(devices=lines(gpu=4))
            pod.release()

    with ThreadPoolExecutor() as pool:
        churning = pool.submit(churn)
        try:
            for _ in range(4):
                cli("backup site.gz", database_url)
                found = in_file(tmp_path / "site.gz")
                claimed = {row["device_id"] for row in found["claims"]}
                assert claimed == {r["device_id"] for r in found["holdings"] if not r["ended"]}
                assert claimed == {r["id"] for r in found["devices"] if r["state"] != "free"}
                asked = [r for r in found["events"] if r["action"] == "composition.requested"]
                assert len(asked) == len(found["compositions"])
        finally:
            stop.set()
            churning.result()


def rewritten(path, header=(), row=lambda table, row: row):
    """A sound file, with other contents."""
    with backup_file.writing(path, backup_file.header(LATEST).model_copy(update=header)) as write:
        for entry in backup_file.entries(LATEST):
            if isinstance(entry, backup_file.TableStart):
                write(start := entry)
            else:
                write(row(start.table, entry))


def test_a_bad_file_is_refused_and_no_database_is_made(cli, other_url, tmp_path):
    packed = LATEST.read_bytes()
    text, middle = gzip.decompress(packed), len(packed) // 2
    rewritten(tmp_path / "newer", {"revision": "9999"})
    rewritten(tmp_path / "newer-kind", {"version": 2})
    for content, status, said in [
        (packed[:middle], 2, "cut short"),
        (packed[:-1], 2, "cut short"),
        (gzip.compress(text[: text.rindex(b"\n", 0, -1) + 1]), 2, "cut short"),
        (packed[:middle] + bytes([packed[middle] ^ 1]) + packed[middle + 1 :], 2, "is damaged"),
        (gzip.compress(text.replace(b"gpu7", b"gpu8")), 2, "checksum"),
        (packed + packed, 2, "checksum"),
        (b"", 2, "not a Rackweave backup"),
        (b"SQLite format 3\0", 2, "not a Rackweave backup"),
        (gzip.compress(json.dumps([1]).encode()), 2, "not a Rackweave backup"),
        ((tmp_path / "newer").read_bytes(), 6, "newer Rackweave"),
        ((tmp_path / "newer-kind").read_bytes(), 6, "newer Rackweave"),
    ]:
        (tmp_path / "bad.gz").write_bytes(content)
        assert said in cli("restore bad.gz", other_url, status).err
    assert "no file" in cli("restore absent.gz", other_url, 2).err
    assert "checked" in cli(f"restore --check {LATEST}", other_url).out
    assert not (tmp_path / "other.db").exists()


def test_a_restore_that_fails_midway_leaves_nothing(cli, empty_database_url, tmp_path):
    def orphan(table, row):
        return ["bmk_unknown", *row[1:]] if table == "log_lines" and row[1] == 2 else row

    rewritten(tmp_path / "bad.gz", row=orphan)

    assert "log_lines cannot be restored" in cli("restore bad.gz", empty_database_url, 2).err
    assert table_names(empty_database_url) == []


@pytest.mark.system
def test_only_a_database_with_no_data_is_restored_into(cli, database_url):
    assert "token confirm --all" in cli(f"restore {LATEST}", database_url).err

    assert "holds data" in cli(f"restore {LATEST}", database_url, 6).err
    with serving(database_url=database_url) as api:
        api.pause(False, force=True)
        api.release("leased")
        assert api.compose("new", lines(nvme=1), priority=1)["state"] == "ready"


@on_sqlite
@pytest.mark.system
def test_tokens_can_be_revoked_in_the_restore(cli, api, database_url, other_url):
    viewer = api.as_new("watcher", "viewer")
    cli("backup site.gz", database_url)

    cli("restore site.gz --revoke-tokens", other_url)

    with serving(database_url=other_url, admin_token="a-new-token-for-the-admin") as again:
        for token in (viewer.token, api.token):
            refused(Api(again.url, token).attempt("GET", "whoami"), 401, "unauthenticated")
        assert Api(again.url, "a-new-token-for-the-admin").get("whoami")["role"] == "admin"


@pytest.mark.system
def test_a_backup_replaces_only_a_backup_and_only_when_it_is_whole(cli, other_url, tmp_path):
    assert "no Rackweave database" in cli("backup site.gz", other_url, 5).err
    assert not (tmp_path / "other.db").exists()
    cli(f"restore {LATEST}", other_url)
    assert "only an earlier backup" in cli("backup other.db", other_url, 2).err
    assert "no folder" in cli("backup absent/site.gz", other_url, 2).err
    assert f"a folder; name a file in it, such as {tmp_path}/" in cli("backup .", other_url, 2).err
    assert "is a folder" in cli("restore .", other_url, 2).err
    cli("backup site.gz", other_url)
    whole = (tmp_path / "site.gz").read_bytes()

    with pytest.raises(ZeroDivisionError):
        rewritten(tmp_path / "site.gz", row=lambda *_: 1 / 0)

    assert (tmp_path / "site.gz").read_bytes() == whole
    assert list(tmp_path.glob(".*")) == []


@pytest.mark.system
def test_a_mistyped_setting_does_not_lead_to_another_database(cli, other_url, monkeypatch):
    assert "other.db" in cli(f"restore {LATEST}", other_url).err
    monkeypatch.setenv("RACKWEAVE_DATABSE_URL", other_url)

    assert "RACKWEAVE_DATABSE_URL: is not a setting" in cli("backup site.gz", "", 2).err


def test_a_password_with_an_at_sign_is_refused_and_not_shown(cli):
    said = cli("backup site.gz", "postgresql://rackweave:pg@hush@127.0.0.1:1/site", 2).err

    assert "%40" in said
    assert "hush" not in said


@on_sqlite
def test_only_a_good_backup_pushes_the_oldest_out(cli, database_url, tmp_path, monkeypatch):
    folder = tmp_path / "nightly"
    folder.mkdir()
    # The last is from a clock that was wrong.
    dated = [f"rackweave-{year}0101T030000Z.gz" for year in (2001, 2002, 2999)]
    for name in (*dated, "rackweave-before-the-move.gz"):
        (folder / name).touch()
    before = set(folder.iterdir())

    cli("backup nightly --keep 1", f"sqlite:///{tmp_path / 'gone.db'}", expect=5)
    with monkeypatch.context() as bad_disk:
        bad_disk.setattr(durable, "sync_folder", lambda _: damage(set(folder.iterdir()) - before))
        cli("backup nightly --keep 1", database_url, expect=2)
    assert set(folder.iterdir()) == before

    made = cli("backup nightly --keep 2 --json", database_url).json
    assert made["deleted"] == [f"nightly/{name}" for name in (dated[1], dated[0])]
    made = cli("backup nightly --keep 1 --json", database_url).json
    assert set(folder.iterdir()) == {
        tmp_path / made["file"],
        folder / "rackweave-before-the-move.gz",
    }


def damage(files):
    (file,) = files
    file.write_bytes(file.read_bytes()[:-20])
