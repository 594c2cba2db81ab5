"""A site with something in every table, made through the API.

Run as a module, it keeps a backup of one in tests/backups/, under this release's revision.
"""

import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from rackweave.domain.common.ids import new_id
from rackweave.store import migrate, tables
from rackweave.store.backup import backup_file, backups
from rackweave.store.database import Database
from tests.conftest import serving
from tests.support import receivers
from tests.support.api import eventually, lines, with_drives
from tests.support.console import Browser
from tests.support.logins import new_key
from tests.support.played_agent import MEASUREMENT, PlayedAgent
from tests.support.user_jobs import JobAgent, run_job

KEPT = Path(__file__).parents[1] / "backups"
LOG = ["step 1", 'zwölf "Boxkämpfer" \\ 🥊', ""]
CURVE = [{"step": 1, "seconds": 0.1, "loss": 1 / 3, "validation_loss": None}]


def fill(api, database_url):
    agent = add_compositions_and_benchmarks(api)
    add_trial_and_recording(api)
    add_job(api)
    add_sweep_and_baseline(api, agent)
    add_profile_and_queue(api)
    add_volume(api)
    add_deleted_drive(api)
    add_people(api)
    add_reservation_and_window(api)
    api.post("prices", {"kind": "gpu", "per_hour": "1.20", "currency": "EUR"})
    add_notifications(api)
    add_ways_to_sign_in(api)
    api.post("enrolments", {"hosts": ["host-1"], "replace": True})
    add_backup_attempt(database_url)
    Browser(api)


def add_compositions_and_benchmarks(api):
    api.add_fabric(topology=with_drives(6, hosts=5))
    member = api.as_member("lab")
    api.as_new("gone", "viewer")
    api.call("DELETE", "tokens/gone")
    api.call("PATCH", "devices/gpu7", {"labels": {"rack": "Ü 7"}, "in_service": False})
    member.compose("past", lines(gpu=1, nvme=1))
    member.release("past")
    body = {"name": "big", "devices": lines(gpu=2, nvme=1), "host": "host-1"}
    member.attempt("POST", "compositions", body, {"Idempotency-Key": "once"}, wait=60)
    agent = PlayedAgent(api.as_agent())
    done, failed, running, _queued = (member.benchmark() for _ in range(4))
    agent.take()
    agent.report(done, lines=LOG, measurement={**MEASUREMENT, "curve": CURVE})
    agent.take()
    agent.report(failed, error="out of memory")
    agent.take()
    agent.report(running, lines=LOG[:1])
    return agent


def add_trial_and_recording(api):
    api.post("fabrics/pod/trials", {"host": "host-5", "devices": ["gpu6"]}, wait=60)
    # The server itself is no director, so this registration fails, and is recorded.
    api.attempt("POST", "fabrics", {"name": "no", "driver": "liqid", "config": {"url": api.url}})


def add_job(api):
    """Its host is left with no agent, so that the sweep goes on waiting for one."""
    agent = JobAgent(api, "host-2")
    job = run_job(api, arguments=["--name", "zwölf"], secrets={"HF_TOKEN": "hf_not_in_a_backup"})
    agent.start().save({"checkpoints/last.pt": b"weights"})
    agent.succeed(lines=LOG, job_measurement={"rate": 1 / 3, "curve": CURVE})
    api.until(f"jobs/{job['id']}", "succeeded")
    api.call("DELETE", "hosts/host-2/agent")


def add_sweep_and_baseline(api, agent):
    (done,) = api.items("benchmarks", state="succeeded")
    api.post("baselines", {"benchmark": done["id"]})
    sweep = api.sweep(gpus=[1, 2])
    eventually(lambda: "waiting" in (api.get(f"sweeps/{sweep['id']}")["reason"] or ""))


def add_profile_and_queue(api):
    api.post("profiles", {"name": "pair", "devices": lines(gpu=2)})
    api.call("PATCH", "projects/lab", {"quotas": [{"kind": "gpu", "count": 6}]})
    api.compose("leased", lines(gpu=1), lease_seconds=3600 * 24 * 3000)
    api.start_composing("waiting", lines(gpu=7), queue=True)


def add_volume(api):
    api.call("PATCH", "compositions/waiting", {"priority": -1})
    api.volume(project="lab")
    assert api.attach("big")["state"] == "attached"


def add_deleted_drive(api):
    api.configure(topology=with_drives(7, hosts=5))
    api.configure(topology=with_drives(6, hosts=5))
    api.call("DELETE", "devices/nvme6")


def add_people(api):
    ada = api.as_person("ada@example.org", "lab", role="lead")
    api.call("PATCH", "projects/lab", {"person_quotas": [{"kind": "gpu", "count": 4}]})
    ada.post("users/me/ssh-keys", {"public_key": f"{new_key()} ada@laptop"})
    ada.post("compositions/big/shares", {"user": "me"})
    assert ada.volume("notes", size_gib=1)["owner"] == "ada@example.org"


def add_reservation_and_window(api):
    start = datetime.now(UTC) + timedelta(days=300)
    api.start_composing("course", lines(gpu=1), starts_at=start.isoformat(), lease_seconds=3600)
    period = {"starts_at": start.isoformat(), "ends_at": (start + timedelta(hours=2)).isoformat()}
    api.post("maintenance-windows", {"fabric": "pod", "host": "host-1", "note": "Lüfter", **period})


def add_notifications(api):
    """The route ends up disabled, so that no restored copy of the site sends anything."""
    api.post("users/ada@example.org/mail", {"mute": ["run_ended"]})
    api.call("PATCH", "users/ada@example.org", {"admin": True})
    api.call("PATCH", "hosts/host-5", {"agentless": False})  # This needs attention.
    with receivers.mailbox() as mailbox:
        api.post("notification-routes", {"name": "mail", "type": "email", "url": mailbox.url})
        eventually(lambda: api.get("notification-routes/mail")["last_sent_at"])
        api.call("PATCH", "notification-routes/mail", {"enabled": False})


def add_ways_to_sign_in(api):
    api.call("POST", "group-mappings", {"group": "/physics/lab", "project": "lab"})
    api.post("users/ada@example.org/invitations")


def add_backup_attempt(database_url):
    """Only `rackweave backup` makes one. These values say nothing of the machine that runs this."""
    attempt = tables.backup_attempts.insert().values(
        id=new_id("bkp"),
        machine="control-1",
        file="/var/backups/site.gz",
        size_bytes=2**33,
        by_timer=False,
        ended_at=datetime.now(UTC),
    )
    with closing(Database(database_url)) as database:
        database.write(lambda tx: tx.run(attempt))


def in_file(path):
    """A backup's rows, by table."""
    found = {}
    for entry in backup_file.entries(path):
        if isinstance(entry, backup_file.TableStart):
            start, found[entry.table] = entry, []
        else:
            found[start.table].append(dict(zip(start.columns, entry, strict=True)))
    return found


def keep_a_backup():
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/rackweave.db"
        with serving(database_url=url, data_dir=folder) as api, closing(Database(url)) as database:
            fill(api, url)
            backups.save(database, KEPT / f"{migrate.revisions()[-1]}.gz")


if __name__ == "__main__":
    keep_a_backup()
