"""One-time links, and how someone with no provider stays signed in."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from rackweave.control.operations import backups
from rackweave.control.signin import invitations
from rackweave.settings import ServerSettings
from tests.conftest import serving
from tests.signin.steps import claim, invite, is_signed_in, logged_in, open_link, visitor
from tests.support.api import eventually, refused
from tests.support.console import Browser
from tests.support.marks import on_sqlite


@pytest.fixture
def site(api):
    api.post("users", {"name": "ada", "projects": [{"project": "default"}]})
    return api


@on_sqlite
def test_a_link_survives_a_scanner_works_once_and_is_stored_nowhere(site, caplog, tmp_path):
    caplog.set_level(logging.DEBUG, "rackweave")
    key = {"Idempotency-Key": "once"}
    first, replayed = (site.attempt("POST", "users/ada/invitations", None, key) for _ in range(2))
    link, scanner = first.json()["secret_link"], visitor(site.url)

    assert scanner.try_open(link).status == 200
    assert not is_signed_in(scanner)
    assert open_link(link).open("/compositions")
    assert "already used" in open_link(link).first.alert
    refused(claim(site, link), 404, "not_found")
    assert replayed.json()["secret_link"] is None
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("rackweave.db*"))
    assert b"user.invited" in stored
    assert link.partition("#")[2].encode() not in stored + caplog.text.encode()


def test_only_one_of_those_who_race_for_a_link_gets_in(site):
    link = invite(site, "ada")

    with ThreadPoolExecutor(4) as pool:
        statuses = sorted(pool.map(lambda _: claim(site, link).status_code, range(4)))

    assert statuses == [200, 404, 404, 404]


@on_sqlite
def test_a_link_ends_with_a_newer_one_with_disabling_and_with_time(site, monkeypatch):
    replaced, of_disabled = invite(site, "ada"), invite(site, "ada")
    refused(claim(site, replaced), 404, "not_found")
    site.post("users/ada/disable")
    refused(site.attempt("POST", "users/ada/invitations"), 409, "wrong_state")
    site.post("users/ada/enable")
    refused(claim(site, of_disabled), 404, "not_found")

    monkeypatch.setitem(invitations.LIVES, "invitation", timedelta(0))
    refused(claim(site, invite(site, "ada")), 404, "not_found")


@on_sqlite
@pytest.mark.parametrize(
    "removal",
    [
        ("POST", "users/ben/disable"),
        ("PATCH", "users/ben", {"admin": False}),
        ("DELETE", "tokens/script"),
    ],
)
def test_a_former_admin_cannot_come_back_through_a_link_that_they_made(site, removal):
    ben, script = site.as_person("ben", admin=True), site.as_new("script", "admin")
    link = invite(script if "tokens/script" in removal else ben, "ada")

    site.call(*removal)

    refused(claim(site, link), 404, "not_found")


@on_sqlite
def test_a_restore_ends_links_and_sign_ins(site, database_url, tmp_path):
    ada = logged_in(site, invite(site, "ada"))
    link, url = invite(site, "ada"), f"sqlite:///{tmp_path / 'restored.db'}"
    backups.back_up(ServerSettings(database_url=database_url), tmp_path / "site.gz")
    backups.restore(ServerSettings(database_url=url), tmp_path / "site.gz")

    with serving(database_url=url) as restored:
        restored.post("tokens/confirm")
        refused(claim(restored, link), 404, "not_found")
        assert "unknown" in visitor(restored.url).try_submit("/sign-in", token=ada.token).alert


@on_sqlite
def test_one_device_signs_in_the_next_and_a_lost_one_can_be_revoked(site):
    laptop = open_link(Browser(site).submit("/people/ada/invite").filled["link"])
    terminal = logged_in(site, laptop.submit("/people/me/invite").filled["link"])
    own = terminal.post("users/me/invitations")
    phone = open_link(own["secret_link"])

    assert datetime.fromisoformat(own["expires_at"]) < datetime.now(UTC) + timedelta(minutes=11)
    lost, *_ = listed = terminal.items("tokens")
    assert [token["kind"] for token in listed] == ["console", "login", "console"]
    terminal.call("DELETE", f"tokens/{lost['id']}")
    assert [is_signed_in(laptop), is_signed_in(phone)] == [False, True]
    phone.try_submit("/sign-out")
    eventually(lambda: [token["kind"] for token in terminal.items("tokens")] == ["login"])


def test_using_a_sign_in_extends_it_but_no_other_token(site):
    issued = claim(site, invite(site, "ada")).json()["token"]
    end = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    personal = site.post("tokens", {"name": "script", "user": "ada", "expires_at": end})
    for token in (issued, personal):
        site.http.get("/v1/whoami", headers={"Authorization": f"Bearer {token['secret']}"})

    ends = [token["expires_at"] for token in site.items("tokens", user="ada")]

    assert datetime.fromisoformat(ends[0]) > datetime.fromisoformat(issued["expires_at"])
    assert ends[1] == personal["expires_at"]


@on_sqlite
def test_a_persons_oldest_sign_in_gives_way(site, monkeypatch):
    monkeypatch.setattr("rackweave.control.signin.sign_ins.MOST_OF_A_KIND", 2)
    browser = open_link(invite(site, "ada"))

    machines = [logged_in(site, invite(site, "ada")) for _ in range(3)]

    assert [each.attempt("GET", "whoami").status_code for each in machines] == [401, 200, 200]
    assert is_signed_in(browser)


@on_sqlite
def test_a_sign_in_that_has_ended_is_deleted(site, monkeypatch):
    monkeypatch.setattr("rackweave.control.signin.sign_ins.SIGN_IN_LIFE", timedelta(0))

    assert logged_in(site, invite(site, "ada")).attempt("GET", "whoami").status_code == 401
    eventually(lambda: site.items("tokens", user="ada") == [])
