"""`rackweave login` and `logout`, and the page that approves a login."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from rackweave.cli.main import run
from rackweave.common import saved_login
from rackweave.control.signin import login_requests
from tests.conftest import serving
from tests.signin.steps import claim, invite, open_link, tokenless
from tests.support import cli as command
from tests.support.api import Api, blamed, eventually, refused
from tests.support.console import Browser
from tests.support.marks import on_sqlite


@pytest.fixture
def browser(api):
    api.post("users", {"name": "ada", "projects": [{"project": "default"}]})
    return open_link(invite(api, "ada"))


@pytest.fixture
def cli(api, monkeypatch, capsys, tmp_path):
    """The CLI on another machine, which knows of no server."""
    cli = command.connected(api, monkeypatch, capsys)
    monkeypatch.delenv("RACKWEAVE_URL")
    monkeypatch.delenv("RACKWEAVE_TOKEN")
    monkeypatch.setenv("RACKWEAVE_DATA_DIR", str(tmp_path / "elsewhere"))
    return cli


def request_login(api):
    return tokenless(api, "requests", machine="login-1").json()


@on_sqlite
@pytest.mark.parametrize(("decision", "status"), [("approve", 0), ("deny", 4)])
def test_login_waits_for_the_decision(api, browser, cli, capsys, monkeypatch, decision, status):
    monkeypatch.setattr(login_requests, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(login_requests, "LIFE", timedelta(seconds=60))
    shown = []
    monkeypatch.setattr("rackweave.cli.output.note", shown.append)

    with ThreadPoolExecutor() as pool:
        login = pool.submit(run, ["login", api.url])
        (code,) = eventually(lambda: re.findall(r"code ([A-Z-]{9})", " ".join(shown)))
        browser.submit("/approve", code=code.lower().replace("-", " "), decision=decision)

    assert f"{api.url}/approve" in shown[0]
    assert (login.result(), saved_login.path().exists()) == (status, decision == "approve")


@on_sqlite
def test_a_login_is_private_is_for_one_server_and_ends_at_logout(
    api, browser, cli, monkeypatch, tmp_path
):
    assert "quotes" in cli(f"login {api.url}/invitation", 2).err
    cli(f"login {invite(api, 'ada')}")
    replaced = Api(api.url, saved_login.load().token)
    assert "as ada" in cli(f"login {cli('user invite me').out}").out
    current = Api(api.url, json.loads(saved_login.path().read_text())["token"])

    assert saved_login.path().stat().st_mode & 0o777 == 0o600
    assert cli("whoami --json").json["user"] == "ada"
    assert replaced.attempt("GET", "whoami").status_code == 401
    with monkeypatch.context() as patch, serving(data_dir=tmp_path / "other") as other:
        patch.setenv("RACKWEAVE_URL", other.url)
        assert f"no token for {other.url}" in cli("whoami", 4).err
        patch.setenv("RACKWEAVE_URL", f"{api.url}/")
        assert cli("whoami --json").json["user"] == "ada"
        patch.setenv("RACKWEAVE_TOKEN", api.token)
        assert cli("whoami --json").json["name"] == "admin"
        cli("logout")

    assert (saved_login.path().exists(), api.get("whoami")["name"]) == (False, "admin")
    assert current.attempt("GET", "whoami").status_code == 401
    assert "not signed in" in cli("logout").err


@on_sqlite
def test_a_login_that_has_ended_says_what_to_do(api, browser, cli):
    cli(f"login {invite(api, 'ada')}")
    api.post("users/ada/disable")

    assert "rackweave login" in cli("list", 4).err
    assert "signed out" in cli("logout").out


@on_sqlite
def test_a_token_that_expires_cannot_be_traded_for_a_sign_in(api):
    issued = api.as_person("ada").post("tokens", {"name": "script", "user": "me"})
    script, code = Api(api.url, issued["secret"]), request_login(api)["user_code"]

    refused(script.attempt("POST", "users/me/invitations"), 403, "forbidden")
    assert "expires" in Browser(script).try_submit("/approve", code=code, decision="approve").alert


def test_only_a_person_who_types_the_code_and_confirms_approves_it(api, browser):
    request = request_login(api)
    code, secret = request["user_code"], request["device_code"]

    followed = browser.open("/approve", code=code, decision="approve")
    asked = browser.submit("/approve", code=code)
    assert code not in followed.reply.text
    assert all(words in asked.text for words in ("login-1", "127.0.0.1", "all that ada can"))
    assert browser.try_submit("/approve", csrf="", code=code, decision="approve").status == 403
    assert Browser(api).try_submit("/approve", code=code, decision="approve").status == 403
    assert open_link(f"{api.url}/invitation#{secret}").first.status == 403
    refused(claim(api, code), 404, "not_found")
    assert claim(api, secret).json() == {"token": None}

    browser.submit("/approve", **asked.hidden, decision="approve")

    assert "no sign-in is waiting" in browser.try_submit("/approve", code=code).alert
    token = claim(api, secret).json()["token"]
    assert (token["user"], token["kind"], token["name"]) == ("ada", "login", "login-1")
    refused(claim(api, secret), 404, "not_found")


@on_sqlite
def test_codes_expire_are_stored_hashed_and_are_limited(api, browser, monkeypatch, tmp_path):
    monkeypatch.setattr(login_requests, "MOST_FROM_AN_ADDRESS", 1)
    with monkeypatch.context() as patch:
        patch.setattr(login_requests, "LIFE", timedelta(0))
        expired = request_login(api)
    assert browser.try_submit("/approve", code=expired["user_code"]).status == 404
    refused(claim(api, expired["device_code"]), 404, "not_found")

    waiting = request_login(api)

    refused(tokenless(api, "requests", machine="login-2"), 429, "rate_limited")
    assert blamed(tokenless(api, "requests", machine="<b>")) == ["machine"]
    refused(tokenless(api, "requests", machine="x" * 70_000), 413, "body_too_large")
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("rackweave.db*")).decode(
        "latin-1"
    )
    assert "login-1" in stored
    assert waiting["device_code"] not in stored
    assert waiting["user_code"].replace("-", "") not in stored


@on_sqlite
def test_addresses_and_people_who_try_codes_are_slowed(serve, monkeypatch):
    monkeypatch.setattr("rackweave.api.rate_limit._SIGN_INS_A_SECOND", 0.001)  # One, then none.
    api = serve()
    browser = Browser(api.as_person("ada"))

    assert [claim(api, "wrong").status_code for _ in range(2)] == [404, 429]
    assert [browser.try_submit("/approve", code="BBBB").status for _ in range(2)] == [404, 429]
