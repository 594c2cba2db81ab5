"""`apply` in the console. `carry_out` does what the page's script does."""

import json
import re
from itertools import cycle
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.apply.test_apply_cli import RACK, TWO
from tests.apply.test_site import ROUTE, SITE, SLACK, WORK
from tests.console.test_in_a_browser import sign_in
from tests.support.api import lines, names, with_drives
from tests.support.chromium import chromium
from tests.support.cli import connected
from tests.support.console import MARKUP, Browser
from tests.support.marks import on_sqlite

SHRUNK = re.sub(r"count: (12|4)", "count: 8", RACK).replace(": 2}", ": 1}")


def marked(page, attribute):
    return [tag[attribute] for tag in page.tags if attribute in tag]


def confirm(browser, text, **options):
    [seen] = marked(browser.try_upload("/apply", text, **options), "data-confirm")
    return marked(browser.try_upload("/apply", text, seen=seen, **options), "data-ticket")


def take(browser, ticket):
    while ticket:
        answer = browser.try_upload("/apply/step", ticket).reply.json()
        ticket = answer["ticket"]
    return answer["state"], answer["text"]


def carry_out(browser, text, **options):
    return [take(browser, ticket) for ticket in confirm(browser, text, **options)]


def without_spaces(text):
    return "".join(text.split())


@on_sqlite
def test_a_file_sets_a_site_up_and_its_export_then_changes_nothing(api):
    browser = Browser(api)
    assert "Site: 7 steps" in browser.try_upload("/apply", SITE + WORK).text
    assert api.items("fabrics") == []

    assert carry_out(browser, SITE + WORK) == [("done", "done")] * 6 + [("done", "ready")]

    assert api.get("hosts/host-1")["max_devices"] == 12
    assert len(names(api.get("compositions/first"))) == 2
    exported = browser.open("/exports/site.yaml").reply.content
    assert "Site: no changes" in browser.try_upload("/apply", exported).text
    assert carry_out(browser, "groups: []", prune="on") == [("done", "done")]
    assert api.items("group-mappings") == []


def test_the_steps_and_errors_are_those_of_the_cli_however_the_file_was_saved(
    local_pod, monkeypatch, capsys, tmp_path
):
    monkeypatch.chdir(tmp_path)
    cli, browser = connected(local_pod, monkeypatch, capsys), Browser(local_pod)
    carry_out(browser, RACK)
    mistyped, too_many = SHRUNK.replace("idle", "idel"), SHRUNK.replace("count: 8", "count: 80")

    for text, encoding, status in [
        (SHRUNK, "utf-8-sig", 0),
        (SHRUNK, "utf-16", 0),
        (mistyped, "utf-16", 2),
        (too_many, "windows-1252", 3),
    ]:
        saved = f"# Café\n{text}".replace("\n", "\r\n").encode(encoding)
        Path("rack.yaml").write_bytes(saved)
        printed = cli("apply -f rack.yaml --dry-run", expect=status)
        shown = without_spaces(browser.try_upload("/apply", saved, file="rack.yaml").text)

        expected = re.findall(r"rack.yaml:\d+.*", printed.err) or printed.out.splitlines()[:-1]
        assert expected
        assert status or "WARNING: all data is ERASED" in expected[-1]
        for line in expected:
            assert without_spaces(re.sub(r"^ *\d+\. ", "", line)) in shown


def test_nothing_is_carried_out_but_what_was_shown(local_pod):
    browser = Browser(local_pod)
    [seen] = marked(browser.try_upload("/apply", TWO, prune="on"), "data-confirm")
    local_pod.compose("newcomer", lines(gpu=1))

    page = browser.try_upload("/apply", TWO, prune="on", seen=seen)

    assert "so nothing was done" in page.alert
    assert "release newcomer" in page.text
    assert marked(page, "data-ticket") == []

    release, compose, _ = confirm(browser, TWO, prune="on")
    local_pod.call("PATCH", "compositions/newcomer", {"devices": lines(gpu=2)}, wait=60)
    changed = "newcomer has changed since the steps were worked out"
    assert take(browser, release) == ("failed", changed)
    refused = ("failed", "this step was not confirmed in this session")
    assert take(browser, compose.replace('"count": 1', '"count": 3')) == refused
    assert take(Browser(local_pod), compose) == refused
    assert [each["name"] for each in local_pod.items("compositions")] == ["newcomer"]


def test_a_member_has_only_their_own_permissions_and_a_smaller_limit(local_pod):
    member = local_pod.as_member("vision")
    browser = Browser(member)

    assert carry_out(browser, TWO) == [("done", "ready")] * 2

    assert {each["project"] for each in local_pod.items("compositions")} == {"vision"}
    assert browser.try_upload("/apply", SITE).status == 403
    assert browser.try_upload("/apply", TWO, project="default").status in (403, 404)
    assert browser.try_upload("/apply", TWO + "#" * 2**16).status == 413


@pytest.mark.system
def test_any_replica_takes_the_next_step_and_follows_a_volume(api, beside):
    api.add_fabric(topology=with_drives(1))
    api.volume(protection="none")
    api.compose("a", lines(gpu=1))
    browser, urls = Browser(api), cycle([beside(api).url, api.url])
    entry = "compositions: [{name: a, devices: [{kind: gpu, count: 1}], volumes: [%s]}]"

    def to_the_other_replica(request):
        request.url = request.url.copy_with(port=httpx.URL(next(urls)).port)

    browser.http.event_hooks = {"request": [to_the_other_replica]}

    assert carry_out(browser, entry % "{volume: data, access: read_write}") == [
        ("done", "data is attached")
    ]
    assert carry_out(browser, entry % "") == [("done", "data is detached")]
    assert api.get("compositions/a")["volumes"] == []


@on_sqlite
def test_a_step_is_not_taken_twice_nor_after_its_sender_has_lost_the_right(pod):
    pod.post("projects", {"name": "vision"})
    pod.post("projects", {"name": "speech"})
    browser = Browser(pod.as_person("ada@example.org", "vision", "speech"))
    first, second = confirm(browser, TWO, project="vision")
    pod.configure(faults=[{"call": "reprogram", "effect": "unavailable", "times": None}])

    following = browser.try_upload("/apply/step", first).reply.json()["ticket"]
    assert take(browser, first)[0] == "failed"
    pod.call("DELETE", "projects/vision/members/ada@example.org")

    assert take(browser, following)[0] == "unknown"
    assert take(browser, second)[0] == "failed"
    pod.call("PUT", "projects/vision/members/ada@example.org", {"role": "member"})
    cookies = httpx.Cookies(browser.http.cookies)
    browser.try_submit("/sign-out")
    browser.http.cookies = cookies
    assert browser.try_upload("/apply/step", second).path == "/sign-in"
    assert len(pod.items("compositions")) == 1


@on_sqlite
def test_a_file_makes_the_server_look_a_secret_up_only_if_it_is_trusted(
    serve, monkeypatch, tmp_path
):
    monkeypatch.setenv("CHAT", SLACK)
    (tmp_path / "password").write_text("s3cret")
    api = serve(secret_env=["CHAT"], secret_dirs=[tmp_path])
    browser = Browser(api)

    def fabric(password):
        config = {"url": api.url, "username": "me", "password": password}
        return json.dumps({"fabrics": [{"name": "lab", "driver": "liqid", "config": config}]})

    for text in (ROUTE, fabric("env:CHAT"), fabric(f"file:{tmp_path}/password")):
        page = browser.try_upload("/apply", text)
        assert re.search(r"text:1: \S+ \w+: it refers to a secret on the server", page.text)
    for text in (ROUTE.replace("env:CHAT", SLACK), fabric("s3cret"), "password: s3cret"):
        page = browser.try_upload("/apply", text)
        assert page.status == 422
        assert "s3cret" not in page.reply.text
    assert api.post("support-bundle", {})["recordings"] == []  # No fabric was called.

    assert carry_out(browser, ROUTE, trust="on") == [("done", "done")]
    api.call("PATCH", "notification-routes/chat", {"enabled": True})
    assert carry_out(browser, ROUTE) == [("done", "done")]
    assert not api.get("notification-routes/chat")["enabled"]
    assert browser.try_upload("/apply", ROUTE.replace("CHAT", "OTHER")).status == 422


@pytest.mark.system
@pytest.mark.timeout(400)
def test_in_chromium_a_file_is_previewed_confirmed_and_followed(local_pod):
    with chromium(local_pod.url) as page:
        report, button = page.locator("#report"), page.get_by_role("button", name="Carry this out")
        sign_in(page, local_pod, "/apply")
        saved = {"name": f"{MARKUP}.yaml", "mimeType": "text/yaml", "buffer": b"\n\nnonsense: 1"}
        page.locator("[type=file]").set_input_files(saved)
        expect(report).to_contain_text(f"{MARKUP}.yaml:3: nonsense")
        page.locator("[type=file]").set_input_files(saved | {"buffer": RACK.encode("utf-16")})
        button.click()
        expect(report).to_contain_text("Every step is done.")
        assert len(names(local_pod.get("compositions/notebook"))) == 4

        page.get_by_label("Or paste its text").fill(SHRUNK)
        page.get_by_role("button", name="Show the steps").click()
        expect(report).to_contain_text("WARNING: all data is ERASED on 1 drive of train")
        page.get_by_label("Remove what the file leaves out").check()
        expect(button).to_have_count(0)
        page.get_by_role("button", name="Show the steps").click()

        def interfere(route):
            if '"name": "train"' in route.request.post_data:
                local_pod.call("PATCH", "compositions/train", {"devices": lines(gpu=1)}, wait=60)
            route.continue_()

        page.route("**/apply/step", interfere)
        button.click()
        expect(report).to_contain_text("Stopped at step 2 of 3.")
        expect(report).to_contain_text("train has changed since the steps were worked out")
        assert len(names(local_pod.get("compositions/notebook"))) == 4


@pytest.mark.system
@pytest.mark.timeout(400)
def test_in_chromium_a_step_waits_out_the_rate_limit_and_says_why_it_was_refused(local_pod):
    local_pod.post("projects", {"name": "vision"})
    ada, membership = local_pod.as_person("ada", "vision"), "projects/vision/members/ada"
    with chromium(local_pod.url) as page:
        report, sent = page.locator("#report"), []

        def interfere(route):
            sent.append(ticket := route.request.post_data)
            if len(sent) == 1:
                route.fulfill(status=429)
                return
            if ticket != sent[0] and '"follow"' not in ticket:
                local_pod.call("DELETE", membership)
            route.continue_()

        sign_in(page, ada, "/apply")
        page.route("**/apply/step", interfere)
        page.get_by_label("Or paste its text").fill(TWO)
        page.get_by_role("button", name="Show the steps").click()
        page.get_by_role("button", name="Carry this out").dblclick()

        expect(report).to_contain_text("Stopped at step 2 of 2.")
        expect(report).to_contain_text(re.compile("stopped .*project"))
    assert [each["name"] for each in local_pod.items("compositions")] == ["a"]
