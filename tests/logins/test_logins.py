"""Who may log in, what they are told, and what a release waits for. The host is a stand-in."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from rackweave.cli.commands.logins import ssh
from rackweave.control.operations import backups
from rackweave.settings import ServerSettings
from tests.conftest import serving
from tests.support.api import Api, blamed, eventually, lines, refused
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.logins import PlayedLogins, new_key
from tests.support.marks import on_sqlite
from tests.support.notifications import lease_ends_in

SHARES = "compositions/big/shares"


@pytest.fixture
def host(pod):
    return PlayedLogins(pod)


@pytest.fixture
def service(pod):
    return pod.as_member("lab")


@pytest.fixture
def ada(pod, service):
    return pod.as_person("ada", "lab")


@pytest.fixture
def ben(pod, service):
    return pod.as_person("ben", "lab")


def add_key(person):
    return person.post("users/me/ssh-keys", {"public_key": new_key()})["public_key"]


def login_of(caller):
    return caller.get("compositions/big/logins")["nodes"][0]


def test_the_host_is_told_of_the_owner_and_of_those_it_is_shared_with(pod, host, ada, ben):
    key = add_key(ada)
    ada.compose(host="host-1", lease_seconds=3600)
    assert host.people() == {"ada": [key]}
    assert host.orders()["grant"]["until"] == ada.get("compositions/big")["expires_at"]

    assert ada.post(SHARES, {"user": "BEN"})["shared_with"] == ["ben"]
    assert host.people() == {"ada": [key], "ben": []}
    refused(ben.attempt("DELETE", "compositions/big"), 403, "forbidden")
    refused(ben.attempt("POST", SHARES, {"user": "ada"}), 403, "forbidden")

    pod.post("users/ada/disable")
    assert list(host.people()) == ["ben"]
    ben.call("DELETE", f"{SHARES}/me")
    assert host.people() == {}


@on_sqlite
def test_a_waiting_agent_hears_of_a_new_key_and_of_a_handover(pod, host, ada, ben):
    ada.compose(host="host-1")
    host.obey()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(host.orders, wait=60)
        key = add_key(ada)
        assert waiting.result()["grant"]["people"][0]["keys"] == [key]

    ada.post("users/me/handover", {"to": "ben"})
    assert list(host.people()) == ["ben"]


@pytest.mark.system
@on_sqlite
def test_the_host_gets_both_warnings_of_a_long_lease_until_it_is_renewed(host, ada, database_url):
    big = ada.compose(host="host-1", lease_seconds=7 * 86_400)

    def warnings():
        return [warning["id"] for warning in host.orders()["grant"]["warnings"]]

    lease_ends_in(database_url, big, hours=23)
    early = eventually(warnings)
    lease_ends_in(database_url, big, minutes=10)
    eventually(lambda: warnings() not in ([], early))
    ada.post("compositions/big/renew", {})
    assert warnings() == []


@on_sqlite
def test_it_is_shared_only_with_people_of_its_project(pod, host, ada, ben):
    pod.as_person("eve", "default")
    ada.compose(host="host-1")
    pod.post("users/ben/disable")

    refused(ada.attempt("POST", SHARES, {"user": "eve"}), 404, "not_found")
    assert (
        "not in project lab"
        in refused(pod.attempt("POST", SHARES, {"user": "eve"}), 409, "wrong_state")["detail"]
    )
    assert (
        "is disabled"
        in refused(ada.attempt("POST", SHARES, {"user": "ben"}), 409, "wrong_state")["detail"]
    )


@on_sqlite
def test_nobody_logs_in_to_a_programs_node_until_its_token_or_a_lead_says_so(
    pod, host, service, ada, ben
):
    lead, other_token = (
        pod.as_person("lea", "lab", role="lead"),
        pod.as_new("ci", "member", project="lab"),
    )
    service.compose(host="host-1")
    assert host.people() == {}
    assert "a project lead can run `rackweave share big ada`" in login_of(ada)["reason"]

    for caller in (ada, other_token):
        refused(caller.attempt("POST", SHARES, {"user": "ada"}), 403, "forbidden")
    service.post(SHARES, {"user": "ada"})
    lead.post(SHARES, {"user": "ben"})

    assert list(host.people()) == ["ada", "ben"]


@on_sqlite
def test_the_api_the_cli_and_the_console_say_what_is_in_the_way(pod, ada, ben, monkeypatch, capsys):
    def says(caller, obstacle, words, in_console=None):
        assert login_of(caller)["obstacle"] == obstacle
        shown = connected(caller, monkeypatch, capsys)("show big")
        assert words in shown.out + shown.err
        assert (in_console or words) in Browser(caller).open("/compositions/big").text

    assert "logins are off" in ada.compose(host="host-1")["nodes"][0]["no_address_reason"]
    says(ada, "logins_off", "logins are off on host-1")

    host = PlayedLogins(pod)
    assert ben.get("compositions/big")["nodes"][0]["address"] == "192.0.2.11"
    says(ben, "not_shared", "ada can run `rackweave share big ben`")
    says(ada, "no_key", "rackweave ssh-key add", "You have no SSH key yet")
    add_key(ada)
    host.obey(accounts=[{"user": "ada", "problem": "useradd failed"}])
    says(ada, "not_admitted", "host-1 has not admitted you: useradd failed")
    host.obey()
    says(ada, None, "rackweave ssh big", "rw-ada@192.0.2.11 rackweave ssh big")


@on_sqlite
def test_the_cli_and_the_console_share_and_unshare(pod, ada, ben, monkeypatch, capsys):
    cli, browser = connected(ada, monkeypatch, capsys), Browser(ada)
    ada.compose()

    assert cli("share big ben").out == "big is shared with ben\n"
    assert ["shared", "with", "ben"] in cli("show big").rows
    assert "Stop sharing" not in browser.submit("/compositions/big/unshare/ben").text
    assert "ben Stop sharing" in browser.submit("/compositions/big/share", user="ben").text
    assert cli("unshare big ben").out == "big is shared with nobody\n"
    assert "logins are off" in cli("scratch big", expect=6).err
    assert "logins are off" in cli("ssh big", expect=6).err


def test_the_host_is_not_free_until_it_has_ended_its_logins(pod, host, ada, hardware):
    ada.compose(host="host-1")
    host.obey()
    assert not ada.resize("big", lines(gpu=1))["rolled_back"]
    assert "home folders" in Browser(ada).open("/compositions/big/release").text

    releasing = ada.release(wait=0)
    ada.until("compositions/big", "releasing", "waiting for the host to end its logins")
    assert host.orders()["grant"] is None
    host.obey(is_clean=False, problem="some processes do not die")
    ada.until("compositions/big", "releasing", "cannot end its logins: some processes do not die")
    assert len(hardware.devices_on("host-1")) == 1

    host.obey(problem=None)
    assert ada.settled(releasing)["state"] == "released"


@on_sqlite
def test_an_admin_can_release_past_a_silent_agent(pod, host, ada):
    ada.compose(host="host-1")
    host.obey()

    assert pod.release(ignore_agent=True)["state"] == "released"
    assert host.orders()["grant"] is None


@on_sqlite
def test_only_an_admin_sets_a_persons_directory_account(pod, ada, ben, monkeypatch, capsys):
    host = PlayedLogins(pod, mode="directory")
    ada.compose(host="host-1")
    assert login_of(ada)["obstacle"] == "no_directory_account"

    refused(ada.attempt("PATCH", "users/me", {"directory_account": "ada1"}), 403, "forbidden")
    for bad in ("-oProxyCommand=x", "../ada", "a b", "ada\n"):
        reply = pod.attempt("PATCH", "users/ada", {"directory_account": bad})
        assert blamed(reply) == ["directory_account"]
    Browser(pod).submit(
        "/people/ada/edit", directory_account="ada1", **{"projects[0].project": "lab"}
    )
    refused(pod.attempt("PATCH", "users/ben", {"directory_account": "ada1"}), 409, "name_taken")

    assert host.orders()["grant"]["people"][0]["directory_account"] == "ada1"
    cli = connected(pod, monkeypatch, capsys)
    assert "ada1" not in cli("user set ada --directory-account none").out
    assert "ada1" in cli("user set ben --directory-account ada1").out


@pytest.mark.system
@on_sqlite
def test_a_restore_drops_the_keys_and_tells_hosts_to_change_nothing(
    host, ada, database_url, tmp_path
):
    add_key(ada)
    ada.compose(host="host-1")
    backups.back_up(ServerSettings(database_url=database_url), tmp_path / "site.gz")
    url = f"sqlite:///{tmp_path / 'restored.db'}"
    backups.restore(ServerSettings(database_url=url), tmp_path / "site.gz")

    with serving(database_url=url) as api:
        api.post("tokens/confirm")
        host.api = Api(api.url, host.api.token)
        assert host.orders()["is_on_hold"]
        api.pause(False)
        assert host.people() == {"ada": []}


@on_sqlite
def test_an_agent_cannot_report_what_ssh_would_take_for_an_option(host):
    sound = host.report["ssh"]
    for field, bad in (("address", "-oProxyCommand=x"), ("host_keys", [f"{new_key()}\n* x"])):
        reply = host.api.attempt(
            "POST", "agent/logins", host.report | {"ssh": sound | {field: bad}}
        )
        assert blamed(reply)[0].startswith(f"ssh.{field}")


@on_sqlite
@pytest.mark.parametrize(
    "bad",
    [
        {"address": "-oProxyCommand=x"},
        {"address": "node\nProxyCommand x"},
        {"account": "ada $(x)"},
        {"port": "22 -v"},
        {"host_keys": ["@cert-authority * ssh-ed25519 AAAA"]},
    ],
)
def test_nor_does_the_cli_take_that_from_a_server(api, bad, monkeypatch, capsys):
    sound = {"address": "node", "port": 22, "account": "ada", "host_keys": [], "needs_key": False}
    monkeypatch.setattr(ssh, "_login", lambda *_: sound | {"obstacle": None} | bad)

    outcome = connected(api, monkeypatch, capsys)("ssh big --config", expect=1)

    assert (outcome.out, "is not valid" in outcome.err) == ("", True)


@on_sqlite
def test_an_agent_refuses_login_flags_that_cannot_work(api, monkeypatch, capsys):
    cli = connected(api, monkeypatch, capsys)

    assert "needs --allow-logins" in cli("agent --directory-accounts", expect=2).err
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    assert "runs as root" in cli("agent --allow-logins", expect=2).err
