"""Behind a reverse proxy that serves Rackweave under a path."""

import re
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect

import rackweave.console
from rackweave.cli.main import run
from rackweave.domain.errors import Refusal
from rackweave.server import Server
from rackweave.settings import ServerSettings
from rackweave_client import connect
from rackweave_client.api.fabrics import list_fabrics
from tests.conftest import serving
from tests.console.test_permissions import TABLE
from tests.support.api import Api, lines
from tests.support.chromium import chromium
from tests.support.console import Browser, Page
from tests.support.haproxy import HAProxy
from tests.support.site import SETTINGS, fill

both_kinds_of_proxy = pytest.mark.parametrize("strips", [True, False], ids=["strips", "keeps"])


@pytest.fixture
def proxied(tmp_path):
    @contextmanager
    def proxied(strips, **settings):
        proxy = HAProxy("/tools/rw", tmp_path)
        with serving(public_url=proxy.url + "/", **settings) as api, proxy.before(api.url, strips):
            yield Api(proxy.url, api.token)

    return proxied


def test_no_template_or_script_has_an_address_from_the_root():
    """This covers the parts of pages that the crawl below never sees, such as empty lists."""
    folder = Path(rackweave.console.__file__).parent
    files = [*folder.glob("templates/**/*.html"), *folder.glob("static/*.[jc]s*")]
    rooted = re.compile(r"""(href|src|action)=["']/|["'`(]/[a-z{]|path=/""")

    assert len(files) > 50
    assert [f"{f.name}: {m[0]}" for f in files for m in rooted.finditer(f.read_text())] == []


@pytest.mark.system
def test_every_address_on_every_page_stays_under_the_prefix(proxied):
    with proxied(strips=True, **SETTINGS) as api:
        references = fill(api).references("id")
        browser = Browser(api)
        known = [row.filled(references) for row in TABLE]
        todo = [api.url + path for method, path, _ in known if method == "GET"]
        todo += [f"{api.url}/docs", f"{api.url}/sign-in"]
        # These pages are for a paused fabric, and nothing links to them while it runs.
        todo = [address for address in todo if not address.endswith("/forget")]
        seen = set()
        while todo:
            address = todo.pop()
            # One of each kind: the pages of two devices have the same links.
            kind = re.sub(r"_[0-9a-f]{22}|=[^&]*", "", address)
            if kind in seen:
                continue
            seen.add(kind)
            reply = browser.http.get(address)
            assert reply.status_code == 200, address
            assert str(reply.url).startswith(f"{api.url}/"), address
            # The manual's pages are many and alike, so only its first is read for links.
            if "content-disposition" in reply.headers or re.search(r"/manual/\w+/", address):
                continue
            for tag in Page(reply).tags:
                for name in {"href", "src", "action"} & tag.keys():
                    target = urljoin(str(reply.url), tag[name]).partition("#")[0]
                    assert target.startswith(f"{api.url}/"), (address, tag)
                    todo += [] if tag["tag"] == "form" else [target]

    assert len(seen) > 70


@both_kinds_of_proxy
def test_redirects_and_the_cookie_stay_under_the_prefix(proxied, strips):
    with proxied(strips) as api:
        stranger = Browser(Api(api.url, None))
        asked = stranger.try_open("/events", actor="admin").reply.url
        assert asked.path == "/tools/rw/sign-in"
        origin = {"Origin": api.url.removesuffix("/tools/rw")}
        arrived = stranger.http.post(asked, data={"token": api.token}, headers=origin)
        assert str(arrived.url) == f"{api.url}/events?actor=admin"
        assert [cookie.path for cookie in stranger.http.cookies.jar] == ["/tools/rw"]
        assert stranger.http.get(api.url).status_code == 200

        for outside in ("/other", "/tools/rwx", "/tools/rw/../x", "/tools/rw/%2E%2e/x"):
            form = {"data": {"token": api.token}, "params": {"next": outside}}
            assert str(stranger.http.post("/sign-in", **form).url) == f"{api.url}/"

        secure = Api(api.url, None).http.post(
            "/sign-in", data={"token": api.token}, headers={"X-Forwarded-Proto": "https"}
        )
        assert re.fullmatch("__Secure-.*Path=/tools/rw;.*Secure", secure.headers["set-cookie"])

        browser = Browser(api)
        assert browser.try_submit("/sign-out").path == "/tools/rw/sign-in"
        assert not browser.http.cookies
        moved = api.http.get("/v1/fabrics/", params={"limit": 1}).headers["location"]
        assert urljoin(api.url, moved) == f"{api.url}/v1/fabrics?limit=1"
        assert api.http.get("/openapi.json").json()["servers"] == [{"url": "/tools/rw"}]


@both_kinds_of_proxy
def test_the_cli_and_the_client_take_an_address_with_a_path(proxied, strips, monkeypatch, capsys):
    with proxied(strips) as api:
        api.add_fabric()
        monkeypatch.setenv("RACKWEAVE_URL", f"{api.url}/")
        monkeypatch.setenv("RACKWEAVE_TOKEN", api.token)

        for command in ("compose big --gpus 1", "metrics", "token create ci --role viewer"):
            assert run(command.split()) == 0, capsys.readouterr()
        assert run(["token", "revoke", "admin"]) == 0
        shown = capsys.readouterr().out
        assert re.search(r"It still holds:\n.*\ncomposition +big +default", shown)

        client = connect(api.url, re.search(r"rw_\S+", shown)[0])
        assert [fabric.name for fabric in list_fabrics.sync(client=client).items] == ["pod"]


def test_a_prefix_that_could_be_taken_for_one_of_our_own_paths_is_refused():
    for path in ("/v1", "/hosts/rw", "/docs"):
        with pytest.raises(Refusal, match=r"RACKWEAVE_PUBLIC_URL: .*choose another"):
            Server(ServerSettings(public_url=f"http://127.0.0.1{path}"), "127.0.0.1", 0)


@pytest.mark.thorough
@pytest.mark.system
@pytest.mark.timeout(400)
@both_kinds_of_proxy
def test_a_browser_asks_for_nothing_outside_the_prefix(proxied, strips):
    with proxied(strips) as api, chromium(api.url) as page:
        api.add_fabric()
        page.goto(f"{api.url}/compose")
        page.get_by_label("Token").fill(api.token)
        with page.expect_response(f"{api.url}/live"):
            page.keyboard.press("Enter")
        page.get_by_label("Name", exact=True).fill("big")
        page.get_by_label("GPUs").fill("2")
        expect(page.locator(".slot.planned")).to_have_count(3)
        page.get_by_role("button", name="Compose").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("big ready")

        page.get_by_role("link", name="Resize").click()
        expect(page.locator("main")).to_contain_text("2 GPUs")
        api.resize("big", lines(gpu=2, nvme=1))
        page.get_by_label("GPUs").fill("4")
        page.get_by_role("link", name="Start again").click()
        expect(page.get_by_label("GPUs")).to_be_empty()
        expect(page.locator("main")).to_contain_text("1 NVMe drive")

        page.get_by_role("button", name="Theme").click()
        assert {cookie["path"] for cookie in page.context.cookies()} == {urlsplit(api.url).path}
        page.get_by_role("link", name="Quotas and usage").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download CSV").click()
        assert "device_hours" in download.value.path().read_text()

        page.get_by_role("link", name="API").click()
        operation = page.locator("#operations-health-check_alive")
        operation.locator(".opblock-summary-control").click()
        operation.get_by_role("button", name="Try it out").click()
        with page.expect_response(f"{api.url}/healthz") as answered:
            operation.get_by_role("button", name="Execute").click()
        assert answered.value.ok

        with page.expect_response(f"{api.url}/live"):
            page.goto(f"{api.url}/compositions")
        api.call("DELETE", "tokens/admin")
        expect(page.get_by_label("Token")).to_be_visible()
