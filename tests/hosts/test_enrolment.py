"""Enrolment tokens. tests/operations/ runs `rackweave join`, under systemd and under Ansible."""

import gzip
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from rackweave.agent.install import settings_file
from rackweave.control.operations import backups
from rackweave.domain.errors import Refusal
from rackweave.settings import ServerSettings
from tests.conftest import serving
from tests.support.api import Api, blamed, eventually, lines, refused
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.played_agent import PlayedAgent


def enrol(api, *hosts, **spec):
    return api.post("enrolments", {"hosts": hosts, **spec})


def join(api, enrolment, host):
    body = {"secret": enrolment["secret"], "host": host}
    return Api(api.url, None).http.post("/sign-ins/agent", json=body)


def joined(api, enrolment, host):
    reply = join(api, enrolment, host)
    assert reply.status_code == 201, reply.text
    return Api(api.url, reply.json()["secret"])


def after(**length):
    return (datetime.now(UTC) + timedelta(**length)).isoformat()


def test_one_token_lets_each_host_join_once_and_does_nothing_else(pod):
    enrolment = enrol(pod, fabric="pod")
    life = [datetime.fromisoformat(enrolment[key]) for key in ("created_at", "expires_at")]
    assert life[1] - life[0] == timedelta(hours=1)
    refused(Api(pod.url, enrolment["secret"]).attempt("GET", "whoami"), 401, "unauthenticated")

    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: join(pod, enrolment, "host-1"), range(4)))
    assert sorted(reply.status_code for reply in replies) == [201, 409, 409, 409]
    me = joined(pod, enrolment, "HOST-2.example.org").get("whoami")
    assert (me["role"], me["host"], me["expires_at"]) == ("agent", "host-2", None)
    assert pod.items("enrolments")[0]["joined"] == ["host-1", "host-2"]

    pod.call("DELETE", "tokens/host-2-agent")
    refused(join(pod, enrolment, "host-2"), 409, "in_use")
    assert enrolment["secret"] not in str([pod.items("events"), pod.items("enrolments")])


def test_a_machine_of_another_name_cannot_join_even_if_only_one_host_is_waiting(local_pod):
    problem = refused(join(local_pod, enrol(local_pod, "host-1"), "host-2"), 404, "not_found")

    assert "not for 'host-2', but for host-1" in problem["detail"]


def test_hosts_of_one_name_in_two_fabrics_join_by_their_ids(local_pod):
    local_pod.add_fabric("other")
    ids = [host["id"] for host in local_pod.items("hosts") if host["name"] == "host-1"]
    enrolment = enrol(local_pod, *ids)

    refused(join(local_pod, enrolment, "host-1"), 409, "ambiguous_name")
    assert [joined(local_pod, enrolment, key).get("agent/host")["id"] for key in ids] == ids


def test_an_agent_is_replaced_only_if_the_admin_said_so(pod):
    earlier = enrol(pod, "host-1")
    old = pod.as_agent("host-1")

    refused(join(pod, earlier, "host-1"), 409, "in_use")
    refused(pod.attempt("POST", "enrolments", {"hosts": ["host-1", "host-2"]}), 409, "in_use")
    assert enrol(pod, fabric="pod")["waiting"] == ["host-2"]
    old.get("whoami")

    first, second = (enrol(pod, "host-1", replace=True) for _ in range(2))
    new = joined(pod, first, "host-1")
    refused(old.attempt("GET", "whoami"), 401, "unauthenticated")
    refused(join(pod, second, "host-1"), 409, "in_use")  # Its maker never knew of this agent.
    new.get("whoami")


def test_a_token_ends_when_it_expires_is_withdrawn_or_its_maker_leaves(pod):
    withdrawn, expired = enrol(pod, fabric="pod"), enrol(pod, "host-1", expires_at=after(seconds=1))
    agent = joined(pod, withdrawn, "host-2")
    orphaned = enrol(pod.as_new("former", "admin"), "host-1")

    pod.call("DELETE", f"enrolments/{withdrawn['id']}")
    pod.call("DELETE", "tokens/former")
    eventually(lambda: expired["id"] not in str(pod.items("enrolments")))

    for enrolment in (withdrawn, expired, orphaned):
        refused(join(pod, enrolment, "host-1"), 404, "not_found")
    agent.get("whoami")


def test_a_token_needs_hosts_and_a_short_life(local_pod):
    for spec, field in (
        ({}, "hosts"),
        ({"fabric": "pod", "expires_at": after(days=8)}, "expires_at"),
    ):
        assert blamed(local_pod.attempt("POST", "enrolments", spec)) == [field]


@pytest.mark.system
def test_a_backup_has_no_secret_and_a_restore_ends_the_token(tmp_path):
    file, old, new = tmp_path / "site.gz", tmp_path / "old", tmp_path / "new"
    with serving(data_dir=old) as api:
        api.add_fabric()
        once = {"Idempotency-Key": "once"}
        enrolment = api.attempt("POST", "enrolments", {"fabric": "pod"}, once).json()
        backups.back_up(ServerSettings(data_dir=old), file)
    stored = gzip.decompress(file.read_bytes()).decode()
    assert enrolment["id"] in stored
    assert enrolment["secret"] not in stored

    backups.restore(ServerSettings(data_dir=new), file)
    with serving(data_dir=new) as api:
        refused(join(api, enrolment, "host-1"), 404, "not_found")


def test_an_agent_reads_its_host_but_not_who_has_it(local_pod):
    local_pod.compose("big", lines(gpu=1), host="host-1")
    agent = local_pod.as_agent()
    PlayedAgent(agent).take()

    host = agent.get("agent/host")

    assert (host["name"], host["agent"]["online"], host["composition"]) == ("host-1", True, None)


def test_the_cli_and_the_console_enrol_hosts_and_show_their_versions(
    local_pod, monkeypatch, capsys
):
    cli, browser = connected(local_pod, monkeypatch, capsys), Browser(local_pod)
    secret = cli("enrolment create host-1 --expires 4h").out.strip()
    PlayedAgent(joined(local_pod, {"secret": secret}, "host-1")).take(version="7.8.9")
    assert "--replace: required" in cli("enrolment create host-1", expect=6).err
    assert "7.8.9" in cli("host list").rows[1]
    assert "7.8.9" in browser.open("/hosts").text

    page = browser.submit("/enrolments", hosts="host-1, host-2", replace="on")
    (secret,) = [tag["value"] for tag in page.tags if tag.get("id") == "secret"]
    joined(local_pod, {"secret": secret}, "host-1")
    assert secret not in browser.open("/enrolments").reply.text

    first, second = (each["id"] for each in cli("enrolment list --json").json)
    cli(f"enrolment withdraw {first}")
    browser.submit(f"/enrolments/{second}/withdraw")
    assert local_pod.items("enrolments") == []


def test_changing_the_agents_settings_keeps_every_other_line():
    text = '# Ours\nHTTPS_PROXY=http://proxy\nRACKWEAVE_ALLOW_JOBS=true\nRACKWEAVE_INTERFACE="ib0"'
    wanted = {"allow_jobs": "", "interface": "ib0", "scratch_dirs": "/a $b #c"}

    changed = settings_file.with_settings(text, wanted)

    assert changed.splitlines() == [
        "# Ours",
        "HTTPS_PROXY=http://proxy",
        'RACKWEAVE_INTERFACE="ib0"',
        "RACKWEAVE_SCRATCH_DIRS='/a $b #c'",
    ]
    assert settings_file.with_settings(changed, wanted) == changed
    with pytest.raises(Refusal, match="line break"):
        settings_file.with_settings(text, {"interface": "ib0\nRACKWEAVE_TRUST_JOBS=true"})
