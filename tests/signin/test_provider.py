"""Signing in through a real OpenID provider, behind a proxy and under a path."""

import logging

import httpx
import pytest

from rackweave.control.operations import backups
from rackweave.settings import ServerSettings
from tests.conftest import serving
from tests.signin.steps import (
    invite,
    is_signed_in,
    logged_in,
    open_link,
    roles,
    sign_in,
    tokenless,
    visitor,
)
from tests.support import oidc
from tests.support.api import Api
from tests.support.console import Browser, Page
from tests.support.marks import on_sqlite

pytestmark = pytest.mark.system
ADA = "ada@example.org"


def names(api):
    return [person["name"] for person in api.items("users")]


def test_a_first_sign_in_adds_the_person_and_a_new_address_does_not(sso, provider, caplog):
    caplog.set_level(logging.DEBUG, "rackweave")
    provider.knows("ada", "lab", "choir", email="Ada@example.org")

    browser = sign_in(provider, "ada", "/sign-in/provider?next=/rw/queue")
    provider.knows("ada", "lab", email="countess@example.org")
    again = sign_in(provider, "ada", "/sign-in/provider?next=//elsewhere.test/rw/")

    assert (browser.first.path, again.first.path) == ("/rw/queue", "/rw/")
    assert (names(sso), roles(sso, ADA)) == ([ADA], {"vision": "member"})
    assert sso.items("events", action="user.signed_in")[0]["data"] == {"groups": ["choir", "lab"]}
    assert oidc.SECRET not in caplog.text
    browser.try_submit("/sign-out")
    assert [is_signed_in(browser), is_signed_in(again)] == [False, True]


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
def test_one_server_finishes_what_another_began(serve_sso, provider):
    provider.knows("ada", "lab")
    serve_sso()
    browser = visitor(provider.public_url)
    callback = provider.authorize(browser.http, "/sign-in/provider", "ada")

    second = serve_sso()
    browser.http.get(callback.replace(provider.public_url, f"{second.url}/rw"))

    assert is_signed_in(browser)


@on_sqlite
def test_a_provider_that_is_down_stops_only_its_own_sign_ins_and_may_change_keys(
    serve_sso, provider
):
    provider.knows("ada", "lab")
    provider.stop()
    try:
        api = serve_sso()
        page = visitor(provider.public_url).try_open("/sign-in/provider")

        assert (page.status, f"cannot be reached at {provider.url}" in page.alert) == (503, True)
        assert Browser(Api(provider.public_url, api.token)).open("/queue")
    finally:
        provider.start()
    assert is_signed_in(sign_in(provider, "ada"))

    provider.stop()
    provider.start()  # With a new key.
    assert is_signed_in(sign_in(provider, "ada"))


@on_sqlite
def test_a_callback_works_once_and_only_in_the_browser_that_began_it(sso, provider):
    provider.knows("ada", "lab")
    own, other = visitor(provider.public_url), visitor(provider.public_url)
    callback = httpx.URL(provider.authorize(own.http, "/sign-in/provider", "ada"))
    others_state = httpx.URL(provider.authorize(other.http, "/sign-in/provider", "ada")).params
    state, kept = callback.params["state"], httpx.Cookies(own.http.cookies)

    def refusal(browser, **changes):
        page = Page(browser.http.get(callback.copy_merge_params(changes)))
        assert (page.status, is_signed_in(browser)) == (403, False)
        return page.alert

    assert "not started in this browser" in refusal(other)
    assert "not started in this browser" in refusal(own, state=state[:-4] + "ü")
    assert "(access_denied)" in refusal(own, code="", error="access_denied")
    assert "try again" in refusal(other, state=others_state["state"])  # PKCE stops a stolen code.
    provider.authorize(own.http, "/sign-in/provider", "ada")  # Another tab does no harm.
    assert Page(own.http.get(callback)).path == "/rw/"
    own.http.cookies = kept
    assert "already used" in refusal(own)


@on_sqlite
def test_an_id_token_that_is_not_for_this_sign_in_is_refused(sso, provider):
    provider.knows("ada", "lab")
    for cause, forgery in [
        ("'aud'", {"claims": {"aud": "another-client"}}),
        ("'azp'", {"claims": {"aud": ["rackweave", "other"], "azp": "other"}}),
        ("'iss'", {"claims": {"iss": "https://elsewhere.test"}}),
        ("'nonce'", {"claims": {"nonce": "of another sign-in"}}),
        ("expired", {"claims": {"exp": 1_000_000_000}}),
        ("bad_signature", {"other_key": True}),
        ("'none'", {"header": {"alg": "none"}}),
        ("'HS256'", {"header": {"alg": "HS256"}}),
    ]:
        provider.order(forge=forgery)
        page = sign_in(provider, "ada").first
        assert (page.status, cause in page.alert) == (403, True), page.alert

    assert names(sso) == []
    provider.order(forge={})  # Signed again, but unchanged.
    assert is_signed_in(sign_in(provider, "ada"))


@on_sqlite
def test_only_a_verified_address_links_to_a_person_who_was_added(sso, provider):
    sso.post("users", {"name": "ada", "email": ADA, "admin": True})
    sso.post("users", {"name": "ben@example.org"})
    for sub, claims in enumerate(
        [
            {"email": ADA, "email_verified": False},
            {"email": ADA, "email_verified": "false"},
            {"email": "ben@example.org", "email_verified": None},
            {"email": None, "preferred_username": "Ada"},
            {"email": None, "preferred_username": "admin"},
            {"email": None},
        ]
    ):
        provider.knows(str(sub), **claims)
        assert "ask an admin" in sign_in(provider, str(sub)).first.alert, claims
    provider.knows("ada")
    provider.knows("successor", email=ADA)
    provider.knows("eve", email="dean@example.org", email_verified=False)

    assert sign_in(provider, "ada").open("/tokens")
    assert "another account at the provider" in sign_in(provider, "successor").first.alert
    assert is_signed_in(sign_in(provider, "eve"))
    assert names(sso) == ["ada", "ben@example.org", "dean"]
    assert sso.get("users/dean")["email"] is None
    sso.post("users/ada/disable")
    assert "ada is disabled" in sign_in(provider, "ada").first.alert


@on_sqlite
def test_an_invitation_links_a_person_whose_address_is_not_verified(sso, provider):
    provider.knows("u123", "lab", email="a.l@example.org", email_verified=None)
    sign_in(provider, "u123")
    sso.post("users", {"name": ADA})
    browser, link = visitor(provider.public_url), invite(sso, ADA)

    page = browser.try_submit("/invitation", link=link, with_provider="yes")
    sign_in(provider, "u123", page.reply.headers["refresh"].partition("url=")[2], browser)

    assert ADA in sign_in(provider, "u123").first.text
    assert (roles(sso, ADA), roles(sso, "a.l")) == ({"vision": "member"}, {})
    assert "already used" in browser.try_submit("/invitation", link=link).alert
    assert "through the identity provider" in browser.try_submit("/people/me/invite").alert


@on_sqlite
def test_a_persons_address_follows_the_provider(sso, provider):
    provider.knows("ada", "lab")
    sign_in(provider, "ada")
    provider.knows("ada", "lab", email="lovelace@example.org")

    sign_in(provider, "ada")

    assert sso.get(f"users/{ADA}")["email"] == "lovelace@example.org"


@on_sqlite
def test_linking_another_identity_signs_the_old_one_out(sso, provider):
    provider.knows("ada", "lab")
    provider.knows("u123", "lab", email=None)
    old, new = sign_in(provider, "ada"), visitor(provider.public_url)

    page = new.try_submit("/invitation", link=invite(sso, ADA), with_provider="yes")
    sign_in(provider, "u123", page.reply.headers["refresh"].partition("url=")[2], new)

    assert (is_signed_in(old), is_signed_in(new)) == (False, True)


@on_sqlite
def test_claims_are_read_as_other_providers_send_them(serve_sso, provider):
    api = serve_sso(oidc_client_id="public", oidc_client_secret=None)
    provider.knows("ada", "lab", email_verified=None, xms_edov=True)
    provider.order(only_in_userinfo=True)
    sign_in(provider, "ada")
    assert roles(api, ADA) == {"vision": "member"}

    provider.order(userinfo={"sub": "ben"})
    assert "another in userinfo" in sign_in(provider, "ada").first.alert
    provider.reset()
    provider.knows("ada", groups=None, hasgroups=True)
    assert "in too many" in sign_in(provider, "ada").first.alert
    assert roles(api, ADA) == {"vision": "member"}

    api = serve_sso(oidc_scopes="email site", oidc_groups_claim="isMemberOf")
    provider.knows("ben", isMemberOf="lab")
    sign_in(provider, "ben")
    assert roles(api, "ben@example.org") == {"vision": "member"}


@on_sqlite
def test_a_wrong_client_secret_is_named_but_not_shown(serve_sso, provider, caplog):
    serve_sso(oidc_client_secret="mistyped-secret")
    provider.knows("ada")

    page = sign_in(provider, "ada").first

    assert "_CLIENT_SECRET" in page.alert
    assert "_CLIENT_SECRET" in caplog.text
    assert "mistyped-secret" not in page.text + caplog.text


@on_sqlite
def test_a_terminals_token_cannot_stand_in_for_the_provider(sso, provider):
    provider.knows("ada", "lab")
    first, second = (tokenless(sso, "requests", machine="login-1").json() for _ in range(2))
    sign_in(provider, "ada").submit("/approve", code=first["user_code"], decision="approve")
    pasted = Browser(Api(provider.public_url, logged_in(sso, first["device_code"]).token))

    page = pasted.try_submit("/approve", code=second["user_code"], decision="approve")

    assert (page.status, "through the identity provider" in page.alert) == (403, True)


@on_sqlite
def test_after_a_restore_nobody_signs_in_until_an_admin_confirms(
    sso, provider, front, database_url, tmp_path
):
    for sub in ("ada", "ben", "cy", "dee", "newcomer"):
        provider.knows(sub, "lab")
    for sub in ("ada", "ben", "cy"):
        sign_in(provider, sub)
    sso.post("users", {"name": "dee@example.org", "admin": True})
    url = f"sqlite:///{tmp_path / 'restored.db'}"
    backups.back_up(ServerSettings(database_url=database_url), tmp_path / "site.gz")
    backups.restore(ServerSettings(database_url=url), tmp_path / "site.gz")

    def admitted():
        subs = ("ada", "ben", "cy", "dee", "newcomer")
        return [sub for sub in subs if is_signed_in(sign_in(provider, sub))]

    with serving(database_url=url, **provider.settings) as restored:
        front.point_at(httpx.URL(restored.url).port)
        assert admitted() == []
        assert "restored from a backup" in sign_in(provider, "ada").first.alert
        restored.post("users/ben@example.org/enable")
        assert is_signed_in(open_link(invite(restored, "cy@example.org")))
        assert admitted() == ["ben", "cy"]
        restored.post(f"users/{ADA}/disable")
        restored.post("tokens/confirm")
        assert admitted() == ["ben", "cy", "dee", "newcomer"]
