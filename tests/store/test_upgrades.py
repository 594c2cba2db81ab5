"""Every revision's data survives every later migration.

tests/backups/ has a filled site for each revision, made by the code of that time.
"""

import json
from contextlib import closing
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from rackweave.control.identity import access
from rackweave.control.operations import backups as site
from rackweave.settings import ServerSettings
from rackweave.store import migrate
from rackweave.store.backup import backups
from rackweave.store.database import Database
from tests.conftest import serving
from tests.support import filled_site
from tests.support.api import Api, lines, names
from tests.support.counts import miscounted
from tests.support.filled_site import in_file
from tests.support.played_agent import MEASUREMENT

REVISIONS = migrate.revisions()
# Columns that a migration takes away, and where their values go: a table, and its key to the old.
MOVED = {
    ("benchmarks", "agent_instance"): ("runners", "job_id"),
    ("benchmarks", "expires_at"): ("runners", "job_id"),
}
# Those whose values a migration turns into others. Each has a test of its own below.
REPLACED = {("claims", "needs_erase"), ("nodes", "applied"), ("sweeps", "token_id")}
REPLACED |= {("accounts", "project_id")}
REPLACED |= {("tokens", column) for column in ("role", "project_id", "host_id")}
RENAMED = {
    "rooms": "free_counts",
    "leases": "fabric_leases",
    "wish": "placement_request",
    "job": "parameters",
    "letting_go": "release_requested",
    "intended_at": "progressed_at",
    "last_setback": "last_failure",
}
LISTED = ["fabrics", "switches", "hosts", "devices", "projects", "tokens", "benchmarks", "events"]
LISTED += ["sweeps", "profiles", "volumes", "arrays"]
FOR_EVER = dict.fromkeys(["keep_events", "keep_logs", "keep_idempotency_keys"], "forever")


def kept(revision):
    path = filled_site.KEPT / f"{revision}.gz"
    assert path.exists(), "a new revision needs one: python -m tests.support.filled_site"
    return path


def in_database(connection):
    """Read with none of the code that wrote it."""

    def plain(value):
        if isinstance(value, datetime):
            return value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC).isoformat()
        return value

    def rows_of(table):
        """JSON is read as the text that was stored, as a backup has it."""
        columns = (sa.cast(c, sa.Text) if isinstance(c.type, sa.JSON) else c for c in table.c)
        return connection.execute(sa.select(*columns).order_by(*table.primary_key)).mappings()

    found = sa.MetaData()
    found.reflect(connection)
    return {
        name: [{column: plain(value) for column, value in row.items()} for row in rows_of(table)]
        for name, table in found.tables.items()
        if name != migrate.VERSION_TABLE
    }


def assert_survives(before, after):
    # What was one row of `benchmarks` is now one there and one in `jobs`.
    jobs = {job["id"]: job for job in after["jobs"]}
    after = after | {"benchmarks": [jobs[each["id"]] | each for each in after["benchmarks"]]}
    for table in ("runners", "log_lines"):
        after[table] = [row | {"benchmark_id": row["job_id"]} for row in after[table]]
    assert all(len(job["host_ids"]) > len("[]") for job in after["jobs"] if job["started_at"])
    for old_name, old_rows in before.items():
        table = RENAMED.get(old_name, old_name)
        rows = [{RENAMED.get(column, column): v for column, v in row.items()} for row in old_rows]
        assert len(after[table]) == len(rows), table
        for old, new in zip(rows, after[table], strict=True):
            for column in (c for c in old.keys() - new.keys() if (table, c) not in REPLACED):
                home, key = MOVED[table, column]
                moved = [row[column] for row in after[home] if row[key] == old["id"]]
                assert moved == [old[column]] or old["state"] != "running"
            shared = old.keys() & new.keys()
            assert {c: new[c] for c in shared} == {c: old[c] for c in shared}, table


@pytest.mark.system
@pytest.mark.parametrize(
    "revision", [REVISIONS[0], *(pytest.param(r, marks=pytest.mark.system) for r in REVISIONS[1:])]
)
def test_a_filled_database_keeps_every_value_and_is_served(revision, engine, empty_database_url):
    stored = in_file(kept(revision))
    with closing(Database(empty_database_url)) as database:
        with migrate.changing_schema(database) as connection:
            backups.fill(connection, kept(revision))
            assert migrate.revision_of(connection) == revision
            before = in_database(connection)
        assert [table for table, rows in before.items() if not rows] == [], "see filled_site.py"
        assert before == stored, "the migration has changed since its backup was made"

        migrate.upgrade(database)
        with database.connect() as connection:
            assert_survives(before, in_database(connection))

    if engine and revision not in (REVISIONS[0], REVISIONS[-1]):
        return  # The same values are served from SQLite, and a server is most of the cost.
    with serving(database_url=empty_database_url, **FOR_EVER) as api:
        assert_served(api, stored)
        api.release("big", force=True, wait=0)
        assert api.compose("new", lines(nvme=1), priority=1)["state"] == "ready"


@pytest.mark.system
def test_a_backup_of_the_first_revision_restores(empty_database_url):
    revision = REVISIONS[0]
    site.restore(ServerSettings(database_url=empty_database_url), kept(revision))

    with serving(database_url=empty_database_url, **FOR_EVER) as api:
        assert_served(api, in_file(kept(revision)))
        assert api.get("fabrics/pod")["paused"]


ERASED = """
    INSERT INTO events (id, time, actor, action, subject, subject_id, message, data)
    SELECT 9999, observed_at, '(system)', 'device.erased', 'nvme5', devices.id, 'erased', '{}'
    FROM devices JOIN fabrics ON fabrics.id = fabric_id WHERE devices.name = 'nvme5'
"""


def upgraded_from_0009(url, *statements):
    """The filled site of the last release with these changes to it."""
    with closing(Database(url)) as database:
        with migrate.changing_schema(database) as connection:
            backups.fill(connection, kept("0009"))
            for statement in statements:
                connection.execute(sa.text(statement))
        migrate.upgrade(database)
        with database.connect() as connection:
            after = in_database(connection)
    assert miscounted(url) == []
    return after, {row["name"]: row for row in after["devices"] if row["kind"] == "nvme"}


@pytest.mark.system
def test_an_upgrade_holds_the_free_drives_that_were_never_erased(empty_database_url):
    after, drives = upgraded_from_0009(
        empty_database_url, "UPDATE fabrics SET driver = 'liqid'", ERASED
    )

    assert [
        (drives[name]["state"], drives[name]["contents"]) for name in ("nvme0", "nvme4", "nvme5")
    ] == [
        ("attached", "used"),
        ("held", "unknown"),
        ("free", "blank"),
    ]
    assert not any(host["agentless"] for host in after["hosts"])


@pytest.mark.system
def test_an_upgrade_holds_a_drive_that_was_given_out_again_after_its_erase(empty_database_url):
    _, drives = upgraded_from_0009(
        empty_database_url,
        "UPDATE fabrics SET driver = 'liqid'",
        ERASED,
        """
        INSERT INTO holdings (id, project_id, composition_id, device_id, kind, model, began, ended)
        SELECT 9999, (SELECT min(id) FROM projects), 'cmp_0', id, kind, model, 4e9, 4e9
        FROM devices WHERE name = 'nvme5'
        """,
    )

    assert drives["nvme5"]["state"] == "held"


@pytest.mark.system
def test_an_upgrade_holds_a_real_fabrics_free_memory(empty_database_url):
    after, _ = upgraded_from_0009(
        empty_database_url,
        "UPDATE fabrics SET driver = 'liqid'",
        "UPDATE devices SET kind = 'memory' WHERE name IN ('nvme0', 'nvme5')",
    )

    units = {
        d["name"]: (d["state"], d["contents"]) for d in after["devices"] if d["kind"] == "memory"
    }
    assert units == {"nvme0": ("attached", "used"), "nvme5": ("held", "unknown")}


@pytest.mark.system
def test_an_upgrade_tells_the_redfish_driver_which_hosts_are_in_use(empty_database_url):
    taken = "UPDATE hosts SET is_foreign = TRUE WHERE ref = 'host-3'"
    recount = "UPDATE rooms SET hosts = hosts - 1"
    after, _ = upgraded_from_0009(
        empty_database_url, "UPDATE fabrics SET driver = 'redfish'", taken, recount
    )

    (state,) = (json.loads(row["state"]) for row in after["driver_states"])
    refs = {host["id"]: host["ref"] for host in after["hosts"]}
    used = {refs[row["host_id"]] for row in after["nodes"] + after["agents"] if row["host_id"]}
    assert set(state.pop("hosts")) == used | {"host-3"} != set(refs.values())
    assert state, "what the driver had remembered is gone"


def test_an_upgrade_turns_a_note_that_a_drive_may_hold_data_into_state(empty_database_url):
    set_aside = """
        UPDATE devices SET state = 'unavailable', in_service = FALSE,
        note = 'may hold data; not erased, because secret was forgotten' WHERE name = 'nvme5'
    """
    after, drives = upgraded_from_0009(empty_database_url, set_aside)

    assert [drives[name]["state"] for name in ("nvme4", "nvme5")] == ["free", "held"]
    assert "secret" not in str(drives)
    assert all(host["agentless"] for host in after["hosts"])


def test_an_upgrade_gives_each_token_an_account_that_owns_its_work(empty_database_url):
    same_name_earlier_and_later = (
        f"""
        INSERT INTO tokens (id, name, role, digest, from_settings, created_by, created_at,
            revoked_at)
        VALUES ('tok_{year}', 'admin', 'viewer', '{year}', FALSE, 'x', '{time}', '{time}')
        """
        for year in (2001, 2999)
        for time in [f"{year}-01-01 00:00:00"]
    )
    after, _ = upgraded_from_0009(empty_database_url, *same_name_earlier_and_later)

    accounts = {account["id"]: account for account in after["accounts"]}
    for account in accounts.values():
        own = (m["project_id"] for m in after["memberships"] if m["account_id"] == account["id"])
        account["project_id"] = next(own, None)
    account_of = {token["id"]: accounts[token["account_id"]] for token in after["tokens"]}
    assert len(accounts) == len(account_of)
    for token in in_file(kept("0009"))["tokens"]:
        moved = {column: token[column] for column in ("name", "role", "project_id", "host_id")}
        assert moved.items() <= account_of[token["id"]].items()
    for old, new in zip(in_file(kept("0009"))["sweeps"], after["sweeps"], strict=True):
        assert new["owner_id"] == account_of[old["token_id"]]["id"]
    for work in after["compositions"] + after["jobs"] + after["volumes"] + after["attachments"]:
        owner = accounts[work["owner_id"]]
        assert (owner["name"], owner["role"] != "viewer") == (work["created_by"], True)
        assert work["owner"] is None


@pytest.mark.system
def test_every_token_of_the_last_release_works_after_the_upgrade(empty_database_url):
    before = [token for token in in_file(kept("0009"))["tokens"] if not token["from_settings"]]
    # Only their hashes were stored, so each token is given its own name as its secret.
    known_secrets = (
        f"UPDATE tokens SET digest = '{access.digest(t['name'])}' WHERE id = '{t['id']}'"
        for t in before
    )
    upgraded_from_0009(empty_database_url, *known_secrets)

    with serving(database_url=empty_database_url, **FOR_EVER) as api:
        replies = {t["name"]: Api(api.url, t["name"]).attempt("GET", "whoami") for t in before}
        assert replies.pop("gone").status_code == 401
        shown = ("role", "project", "host", "user", "expires_at")
        assert {name: [r.json()[field] for field in shown] for name, r in replies.items()} == {
            "lab-member": ["member", "lab", None, None, None],
            "host-1-agent": ["agent", None, "host-1", None, None],
        }
        member = Api(api.url, "lab-member")
        assert [(c["name"], c["owner"]) for c in member.items("compositions")] == [("big", None)]
        assert member.release("big", force=True, wait=0)["state"] == "releasing"


def assert_served(api, stored):
    for kind in LISTED:
        rows = [row for row in stored.get(kind, ()) if row.get("name") != "(storage)"]
        assert {row["id"] for row in rows} <= {item["id"] for item in api.items(kind)}, kind
    for row in stored["compositions"]:
        assert api.get(f"compositions/{row['id']}")["state"] == row["state"]
    assert names(api.get("compositions/big")) == ["gpu0", "gpu1", "nvme0"]
    assert api.get("devices/gpu7")["labels"] == {"rack": "Ü 7"}
    (done,) = api.items("benchmarks", state="succeeded")
    assert (done["result"]["rate"], api.log(done)) == (MEASUREMENT["rate"], filled_site.LOG)
    assert len(api.items("baselines")) == len(stored.get("baselines", ()))
    assert api.items("usage", since="2020-01-01T00:00:00Z")
