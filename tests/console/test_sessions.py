import logging

import httpx

from tests.support.api import Api, eventually, refused
from tests.support.console import Browser
from tests.support.marks import on_sqlite


def sign_in(api, token=None, headers=None, **query):
    form = {"token": token or api.token}
    return httpx.post(
        f"{api.url}/sign-in", data=form, headers=headers, params=query, trust_env=False
    )


def is_signed_in(browser):
    return browser.try_open("/compositions").path == "/compositions"


def test_a_session_ends_at_sign_out_and_with_its_token(api, beside):
    member = api.as_member("lab")
    leaving, staying = Browser(member), Browser(member)
    copied = dict(leaving.http.cookies)
    elsewhere = Browser(Api(beside(api).url, None))
    elsewhere.http.cookies.update(dict(staying.http.cookies))

    assert leaving.try_submit("/sign-out").path == "/sign-in"

    assert not leaving.http.cookies
    leaving.http.cookies.update(copied)
    assert [is_signed_in(b) for b in (leaving, staying, elsewhere)] == [False, True, True]
    api.call("DELETE", "tokens/lab-member")
    assert not is_signed_in(staying)
    assert "revoked" in Browser(member).first.alert


@on_sqlite
def test_a_session_expires(serve):
    api = serve(session_seconds=1)
    cookie = sign_in(api).headers["set-cookie"].partition(";")[0]

    def status():
        return httpx.get(api.url, headers={"Cookie": cookie}, trust_env=False).status_code

    assert eventually(lambda: status() == 303, every=0.1)


def test_a_tokens_oldest_session_gives_way(api, monkeypatch):
    monkeypatch.setattr("rackweave.control.identity.sessions.MOST_FOR_A_TOKEN", 2)
    bystander = Browser(api.as_new("watcher", "viewer"))

    browsers = [Browser(api) for _ in range(3)]

    assert [is_signed_in(b) for b in (bystander, *browsers)] == [True, False, True, True]


@on_sqlite
def test_the_cookie_is_no_token_and_scripts_cannot_read_it(api, caplog):
    caplog.set_level(logging.DEBUG, "rackweave")
    plain = sign_in(api).headers["set-cookie"]
    over_tls = {"Origin": "https://rack.example.org", "Sec-Fetch-Site": "same-origin"}
    secure = sign_in(api, headers=over_tls).headers["set-cookie"]
    browser = Browser(api)
    (secret,) = browser.http.cookies.values()

    assert {"HttpOnly", "SameSite=lax"} <= set(plain.split("; "))
    assert secure.startswith("__Host-")
    assert {"HttpOnly", "Secure"} <= set(secure.split("; "))
    assert api.token not in plain + browser.first.reply.text + caplog.text
    assert secret not in browser.first.reply.text + caplog.text
    refused(browser.http.get("/v1/whoami"), 401, "unauthenticated")
    refused(Api(api.url, secret).attempt("GET", "whoami"), 401, "unauthenticated")
    assert "/v1" in refused(api.http.get("/compositions"), 404, "not_found")["detail"]


@on_sqlite
def test_another_site_can_neither_sign_us_in_nor_post_for_us(pod):
    browser, before = Browser(pod), pod.snapshot()
    order = {"name": "big", "gpu": 1}

    for headers in (
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://other.example.org"},
        {"Origin": "null"},
        {"Origin": "http://["},
    ):
        assert sign_in(pod, headers=headers).status_code == 403
        form = order | {"csrf": browser.csrf}
        assert browser.http.post("/compose", data=form, headers=headers).status_code == 403
    for csrf in ("", "ü", Browser(pod).csrf):
        assert "load the page again" in browser.try_submit("/compose", csrf=csrf, **order).alert

    assert pod.snapshot() == before
    assert sign_in(pod, headers={"Origin": pod.url}).status_code == 303


@on_sqlite
def test_signing_in_leads_back_to_the_page_and_never_away(api):
    wanted = httpx.get(f"{api.url}/devices?kind=gpu", trust_env=False).headers["location"]

    assert wanted == "/sign-in?next=%2Fdevices%3Fkind%3Dgpu"
    assert sign_in(api, next="/devices?kind=gpu").headers["location"] == "/devices?kind=gpu"
    for away in ("//example.org", "/\\example.org", "/\t/example.org", "https://example.org"):
        assert sign_in(api, next=away).headers["location"] == "/"


@on_sqlite
def test_bad_input_gets_a_page_that_says_why_under_the_same_policy(pod):
    browser = Browser(pod)
    pages = {
        "unknown or was revoked": Browser(Api(pod.url, "rw_wrong")).first,
        "has agent": Browser(pod.as_agent()).first,
        "no composition 'nope'": browser.try_open("/compositions/nope"),
        "no such page": browser.try_open("/compositions/a/b/c"),
        "holds a NUL": browser.try_open("/devices/a%00"),
        "must be UTF-8": browser.try_open("/devices?model=%ff"),
        "Kind: must be one of gpu": browser.try_open("/devices", kind="tpu"),
        "not a next_cursor": browser.try_open("/hosts", cursor="7"),
        "at most 64 KiB": browser.try_submit("/compose", name="x" * 70_000),
        "GET is not allowed": browser.try_open("/sign-out"),
    }

    for cause, page in pages.items():
        assert (cause in page.alert, page.status // 100) == (True, 4), page.text
    for page in (browser.first, *pages.values()):
        policy = page.reply.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert page.reply.headers["cache-control"] == "no-store"


@on_sqlite
def test_over_https_a_cookie_that_another_host_could_have_set_is_not_read(api):
    browser = Browser(api)

    browser.http.headers["X-Forwarded-Proto"] = "https"

    assert not is_signed_in(browser)


@on_sqlite
def test_a_tokens_sessions_share_its_limits(serve):
    api = serve(waiting_requests=1)
    first, second = Browser(api), Browser(api)
    with first.http.stream("GET", "/live") as stream:
        assert (stream.status_code, second.try_open("/live").status) == (200, 429)

    slow = serve(requests_per_second=0.001)  # One request, and then none for long.
    assert [b.http.get(slow.url).status_code for b in (first, second)] == [200, 429]
