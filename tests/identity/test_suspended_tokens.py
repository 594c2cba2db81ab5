"""Tokens that a restore brings back, which may have been revoked since the backup."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from rackweave.agent.retry import call_until_answered
from rackweave.control.operations import backups
from rackweave.remote import Remote
from rackweave.settings import ServerSettings
from tests.conftest import serving
from tests.support.api import Api, eventually, lines, refused
from tests.support.console import Browser
from tests.support.marks import on_sqlite


@pytest.fixture
def back_up(database_url, tmp_path):
    return lambda: backups.back_up(ServerSettings(database_url=database_url), tmp_path / "site.gz")


@pytest.fixture
def restored(engine, tmp_path):
    @contextmanager
    def restored(**settings):
        url = engine.new_database() if engine else f"sqlite:///{tmp_path / 'restored.db'}"
        backups.restore(ServerSettings(database_url=url), tmp_path / "site.gz")
        with serving(database_url=url, **settings) as api:
            yield api

    return restored


def whoami(site, token):
    return Api(site.url, token).attempt("GET", "whoami")


@pytest.mark.system
def test_restored_tokens_work_only_once_they_are_confirmed(api, back_up, restored):
    leaked, kept, other = (api.as_new(name, "admin") for name in ("leaked", "kept", "other"))
    cookies = Browser(kept).http.cookies
    back_up()
    api.call("DELETE", "tokens/leaked")

    with restored() as site:
        for holder in (leaked, kept, kept):
            why = refused(whoami(site, holder.token), 401, "unauthenticated")["detail"]
            assert "rackweave token confirm" in why
        assert "suspended" in Browser(Api(site.url, leaked.token)).first.alert

        assert site.post("tokens/kept/confirm")["suspended_at"] is None
        assert whoami(site, kept.token).is_success
        assert whoami(site, other.token).status_code == 401

        site.call("DELETE", "tokens/leaked")
        assert [token["name"] for token in site.post("tokens/confirm")["confirmed"]] == ["other"]
        assert whoami(site, other.token).is_success
        leaked_id = site.items("tokens")[1]["id"]
        refused(site.attempt("POST", f"tokens/{leaked_id}/confirm"), 409, "wrong_state")
        assert whoami(site, leaked.token).status_code == 401

        # It may have been signed out since, and nobody is asked about sessions.
        browser = Browser(Api(site.url, None))
        browser.http.cookies = cookies
        assert browser.try_open("/").path == "/sign-in"


@pytest.mark.system
@on_sqlite
def test_an_agent_waits_until_its_token_is_confirmed(pod, back_up, restored, caplog):
    token = pod.as_agent().token
    back_up()

    with ThreadPoolExecutor() as pool, restored() as site:
        remote = Remote(site.url, token)
        asking = pool.submit(call_until_answered, lambda: remote.call("GET", "whoami"))
        eventually(lambda: asking.done() or "rackweave token confirm" in caplog.text)
        assert not asking.done()

        site.post("tokens/confirm")

        assert asking.result()["host"] == "host-1"


@pytest.mark.system
def test_a_suspended_tokens_request_waits_and_holds_nobody_up(pod, back_up, restored):
    pod.compose("big", lines(gpu=16))
    waiting = pod.as_member("vision").start_composing("waiting", lines(gpu=16), queue=True)
    back_up()

    with restored() as site:
        site.pause(False, force=True)
        site.release("big")
        site.until(f"compositions/{waiting['id']}", "queued", "suspended")
        assert site.compose("later", lines(gpu=16))["state"] == "ready"
        site.release("later")

        site.post("tokens/vision-member/confirm")

        assert site.settled(waiting)["state"] == "ready"


@pytest.mark.system
@on_sqlite
def test_the_admin_token_file_gets_a_new_token(serve, back_up, restored, tmp_path):
    serve(admin_token=None)
    file = tmp_path / "data/admin-token"
    old = file.read_text().strip()
    back_up()

    with restored(admin_token=None) as site:
        assert whoami(site, old).status_code == 401
        assert whoami(site, file.read_text().strip()).json()["role"] == "admin"


@pytest.mark.system
@on_sqlite
def test_a_configured_admin_token_that_was_revoked_since_stays_revoked(api, back_up, restored):
    back_up()
    api.call("DELETE", "tokens/admin")

    with restored() as site:
        refused(site.attempt("GET", "whoami"), 401, "unauthenticated")


@pytest.mark.system
@on_sqlite
def test_an_admin_confirms_tokens_in_the_console(api, back_up, restored):
    first, second = (api.as_new(name, "viewer") for name in ("first", "second"))
    back_up()

    with restored() as site:
        browser = Browser(site)
        assert "2 tokens are suspended" in browser.open("/tokens").text
        assert "1 token is suspended" in browser.submit("/tokens/first/confirm").text
        assert [whoami(site, one.token).status_code for one in (first, second)] == [200, 401]
        assert "second" in browser.open("/tokens/confirm").text
        assert "suspended" not in browser.submit("/tokens/confirm").text
        assert whoami(site, second.token).is_success
