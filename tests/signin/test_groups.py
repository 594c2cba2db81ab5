"""Group mappings, and what they give and take away."""

import pytest

from tests.signin.steps import invite, is_signed_in, logged_in, roles, sign_in
from tests.support import cli as command
from tests.support import receivers
from tests.support.api import Api, blamed, eventually, lines, refused
from tests.support.console import MARKUP, Browser
from tests.support.logins import PlayedLogins, new_key
from tests.support.marks import on_sqlite

ADA = "ada@example.org"


def map_group(api, group, project=None, role="member"):
    return api.call("POST", "group-mappings", {"group": group, "project": project, "role": role})


def token_of(api, name):
    return Api(api.url, api.post("tokens", {"name": "script", "user": name})["secret"])


def test_an_admin_edits_mappings_with_the_cli_and_the_console(api, monkeypatch, capsys):
    cli, browser = command.connected(api, monkeypatch, capsys), Browser(api)
    cli("project create vision")
    cli("group map /uni/lab --project vision")
    cli("group map /uni/lab --project vision --role lead")
    browser.submit("/groups", group=MARKUP, role="admin")

    lead, admin = cli("group list --json").json
    assert (lead["group"], lead["role"], admin["project"]) == ("/uni/lab", "lead", None)
    assert MARKUP in browser.open("/groups").text
    assert "--project" in cli("group unmap /uni/lab", 5).err
    assert "required" in browser.try_submit("/groups", group="lab", role="lead").alert
    wrong = {"group": "lab", "role": "admin", "project": "vision"}
    assert blamed(api.attempt("POST", "group-mappings", wrong)) == ["project"]

    cli("group unmap /uni/lab --project vision")
    browser.submit(f"/groups/{admin['id']}/remove")
    assert api.items("group-mappings") == []


@pytest.mark.system
@on_sqlite
def test_each_sign_in_gives_and_takes_roles_but_leaves_those_given_by_hand(sso, provider):
    sso.post("projects", {"name": "speech"})
    sso.post("users", {"name": ADA, "projects": [{"project": "speech"}]})
    sso.post("users", {"name": "ben@example.org", "admin": True})
    map_group(sso, "pis", "vision", "lead")
    map_group(sso, "pis", "speech", "lead")
    map_group(sso, "staff", role="admin")

    def roles_with(sub, *groups):
        provider.knows(sub, *groups)
        sign_in(provider, sub)
        return roles(sso, f"{sub}@example.org")

    by_hand = {"speech": "member"}
    assert roles_with("ada", "pis", "lab", "staff") == by_hand | {"vision": "lead", "site": "admin"}
    assert roles_with("ada", "lab", "Staff") == by_hand | {"vision": "member"}
    assert roles_with("ada") == by_hand
    assert roles_with("ben", "staff") == roles_with("ben") == {"site": "admin"}


@pytest.mark.system
def test_a_change_of_a_mapping_reaches_those_who_are_signed_in(sso, provider):
    sso.add_fabric()
    sso.compose("hog", lines(gpu=16))
    provider.knows("ada", "lab", "staff")
    browser, ada = sign_in(provider, "ada"), token_of(sso, ADA)
    queued = ada.start_composing("waiting", lines(gpu=16), queue=True)

    admins = map_group(sso, "staff", role="admin")
    assert ADA in browser.open(f"/groups/{admins['id']}/remove").text
    for mapping in sso.items("group-mappings"):
        sso.call("DELETE", f"group-mappings/{mapping['id']}")

    refused(ada.attempt("GET", "compositions"), 403, "forbidden")
    assert browser.try_open("/groups").status == 403
    assert "left the project" in sso.get(f"compositions/{queued['id']}")["reason"]


@pytest.mark.system
@on_sqlite
def test_tokens_pause_until_the_provider_has_confirmed_the_groups_again(serve_sso, provider):
    api = serve_sso(oidc_groups_seconds=0.001)
    api.post("users", {"name": "cy@example.org", "projects": [{"project": "vision"}]})
    for sub in ("ada", "ben", "cy"):
        provider.knows(sub, "lab")
    browser, *_ = [sign_in(provider, sub) for sub in ("ada", "ben", "cy")]
    ada, ben, by_hand = (token_of(api, f"{sub}@example.org") for sub in ("ada", "ben", "cy"))

    eventually(lambda: not ada.attempt("GET", "compositions").is_success)
    assert (
        "rackweave login" in refused(ben.attempt("GET", "whoami"), 401, "unauthenticated")["detail"]
    )
    assert not is_signed_in(browser)
    assert by_hand.items("compositions") == []
    map_group(api, "lab", role="admin")
    assert roles(api, ADA) == {"vision": "member"}

    api = serve_sso()
    ada = Api(api.url, ada.token)
    assert ada.attempt("GET", "whoami").status_code == 401
    sign_in(provider, "ada")
    assert ada.items("compositions") == []
    assert logged_in(api, invite(api, "ben@example.org")).get("users/me")["projects"] == []


@pytest.mark.system
@on_sqlite
def test_an_admin_whose_groups_are_out_of_date_is_sent_no_alerts(serve_sso, provider):
    api = serve_sso(oidc_groups_seconds=0.001)
    api.add_fabric()
    map_group(api, "staff", role="admin")
    provider.knows("ada", "staff")
    sign_in(provider, "ada")

    with receivers.mailbox() as mailbox:
        api.call("PATCH", "hosts/host-1", {"agentless": False})  # This needs attention.
        api.post("notification-routes", {"name": "mail", "type": "email", "url": mailbox.url})
        path = "notification-routes/mail/deliveries"
        ended = eventually(lambda: [each for each in api.items(path) if each["ended_at"]])

    assert {(each["user"], each["state"]) for each in ended} == {(ADA, "withdrawn")}


@pytest.mark.system
def test_ssh_keys_pause_while_groups_are_out_of_date_but_the_account_stays(serve_sso, provider):
    api = serve_sso()
    api.add_fabric()
    provider.knows("ada", "lab")
    sign_in(provider, "ada")
    host, ada = PlayedLogins(api), token_of(api, ADA)
    key = ada.post("users/me/ssh-keys", {"public_key": new_key()})["public_key"]
    ada.compose(host="host-1")
    assert host.people() == {ADA: [key]}

    host.api = Api(serve_sso(oidc_groups_seconds=0.001).url, host.api.token)
    sign_in(provider, "ada")

    eventually(lambda: host.people() == {ADA: []}, seconds=10)
