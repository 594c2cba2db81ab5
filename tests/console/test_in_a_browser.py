"""Real Chromium, which can reach nothing but the server."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.api import lines, with_drives
from tests.support.chromium import chromium
from tests.support.console import MARKUP
from tests.support.marks import on_sqlite
from tests.support.played_agent import PlayedAgent
from tests.support.sheets import labels, workbook

pytestmark = [pytest.mark.system, pytest.mark.timeout(400)]


def sign_in(page, api, path="/"):
    page.goto(path)
    page.get_by_label("Token").fill(api.token)
    page.keyboard.press("Enter")
    page.wait_for_url(api.url + path)


def test_from_sign_in_through_compose_and_benchmark_to_release(local_pod, processes):
    processes.agent(local_pod)

    with chromium(local_pod.url) as page:
        heading, main = page.get_by_role("heading", level=1), page.get_by_role("main")
        sign_in(page, local_pod.as_member("vision"))
        main.get_by_role("link", name="Compose").click()
        page.get_by_label("Name", exact=True).fill("big")
        page.get_by_label("GPUs").fill("17")
        expect(main).to_contain_text("wanted 17 gpu, 16 free")
        page.get_by_label("GPUs").fill("10")
        page.get_by_label("Drives").fill("1")
        expect(page.locator(".slot.planned")).to_have_count(1 + 10 + 1)
        assert local_pod.everything_is_free()
        page.get_by_role("button", name="Compose").click()
        expect(heading).to_have_text("big ready")

        page.get_by_role("link", name="Resize").click()
        page.get_by_label("GPUs").fill("8")
        expect(main).to_contain_text("It gives up 2 GPUs: gpu8, gpu9.")
        page.get_by_role("button", name="Resize big").click()
        expect(heading).to_have_text("big ready")

        page.get_by_role("link", name="Run a benchmark").click()
        page.get_by_label("Timed steps").fill("3")
        page.get_by_role("button", name="Start the run").click()
        expect(heading).to_contain_text("succeeded")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download report").click()
        assert "images/s" in download.value.path().read_text()

        main.get_by_role("link", name="big", exact=True).click()
        page.get_by_role("link", name="Release").click()
        expect(main).to_contain_text("All data on nvme0 is erased.")
        page.get_by_role("button", name="Release big").click()
        expect(heading).to_have_text("big released")
        assert page.evaluate("document.cookie") == ""
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()

    assert local_pod.everything_is_free()


def test_pages_keep_up_by_themselves_and_work_by_keyboard(local_pod):
    api, viewer = local_pod, local_pod.as_new("watcher", "viewer")

    with chromium(api.url, color_scheme="light") as page:
        with page.expect_response("/live"):
            sign_in(page, viewer, "/fabrics/pod")
        gpu = {n: page.get_by_role("link", name=re.compile(f"^gpu{n}:")) for n in (0, 1)}
        gpu[0].focus()
        api.compose("big", lines(gpu=2), host="host-1")
        expect(gpu[0]).to_contain_text("big")
        page.keyboard.press("ArrowRight")
        expect(gpu[1]).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator(".slot.lit")).to_have_count(3)
        expect(page.locator(".wire.narrowest")).to_have_count(1)
        expect(gpu[1]).to_be_focused()

        page.get_by_role("button", name="Theme").click()
        run, agent = api.benchmark(), PlayedAgent(api.as_agent())
        agent.take()
        page.goto(f"/benchmarks/{run['id']}")
        expect(page.locator("html")).to_have_css("color-scheme", "dark")
        for step in (1, 2):
            progress = {"step": step, "total_steps": 9, "loss": 3 - step, "unit": "images/s"}
            said = {"lines": [f"{step} {MARKUP}"], "first_line": step}
            agent.report(run, progress=progress | {"rate": 700 + step}, **said)
            expect(page.locator("#log")).to_contain_text(f"{step} {MARKUP}")
            expect(page.get_by_role("main")).to_contain_text(f"{700 + step}")

        page.locator("#log pre").select_text()
        agent.report(run, lines=["third line"], first_line=3)
        expect(page.locator("#stale")).to_contain_text("text is selected")
        assert MARKUP in page.evaluate("String(getSelection())")
        page.evaluate("getSelection().removeAllRanges()")
        expect(page.locator("#log")).to_contain_text("third line")

        details = page.locator("#findings details").first
        details.locator("summary").click()
        agent.report(run, progress=progress | {"step": 3, "rate": 987})
        expect(page.locator("#findings")).to_contain_text("987")
        expect(details).to_have_attribute("open", "")
        expect(details.locator("summary")).to_be_focused()

        api.call("DELETE", "tokens/watcher")
        expect(page.get_by_label("Token")).to_be_visible()


def test_a_chosen_sheet_is_applied_as_its_last_report_showed(local_pod, tmp_path):
    sheet = tmp_path / "assets.xlsx"
    sheet.write_bytes(workbook(GPUs=[["Name", "Rack", "Price"], ["gpu0", "B4", 9800]]))

    with chromium(local_pod.url) as page:
        sign_in(page, local_pod, "/fabrics/pod/import")
        report = page.locator("#report")
        page.locator("[type=file]").set_input_files(sheet)
        expect(report).to_contain_text("The label price")
        page.get_by_label("Columns to leave out").fill("price")
        expect(report).to_contain_text("Ignored")
        assert labels(local_pod) == {}
        page.get_by_role("button", name="Apply to 1 device").click()
        expect(report).to_contain_text("1 device updated")

    assert labels(local_pod) == {"gpu0": {"rack": "B4"}}


def test_docs_signs_in_and_composes(local_pod):
    with chromium(local_pod.url) as page:
        page.goto("/docs")
        page.locator("button.authorize").click()
        page.locator(".auth-container input").fill(local_pod.token)
        page.get_by_label("Apply credentials").click()
        page.locator(".btn-done").click()
        operation = page.locator("#operations-compositions-compose")
        operation.locator(".opblock-summary-control").click()
        operation.get_by_role("button", name="Try it out").click()
        operation.get_by_role("button", name="Execute").click()

        status = operation.locator(".live-responses-table .response .response-col_status")
        assert status.inner_text() == "202"

    assert local_pod.get("compositions/big", wait=60)["state"] == "ready"


def test_a_resize_outlasts_a_network_cut_and_closes_when_its_composition_ends(local_pod):
    local_pod.compose("big", lines(gpu=2))

    with chromium(local_pod.url) as page:
        sign_in(page, local_pod, "/compositions/big/resize")
        page.context.set_offline(True)
        page.get_by_label("GPUs").fill("3")
        expect(page.locator("#stale")).to_contain_text("the server does not answer")
        page.context.set_offline(False)
        expect(page.get_by_role("button", name="Resize big")).to_be_enabled()
        expect(page.locator("#stale")).to_be_hidden()

        local_pod.release()
        page.get_by_label("GPUs").fill("4")
        expect(page.get_by_role("alert")).to_have_text("big is already released")


def test_ticks_outlast_an_update_and_an_estimate_appears_as_it_is_typed(local_pod):
    with chromium(local_pod.url) as page:
        sign_in(page, local_pod, "/devices?switch=jbog-2")
        page.get_by_label("All on this page").check()
        page.get_by_label("Select gpu8", exact=True).uncheck()
        local_pod.call("PATCH", "devices/gpu9", {"labels": {"rack": "B4"}})
        expect(page.locator("#devices")).to_contain_text("rack=B4")
        page.get_by_role("button", name="Take out of service").click()
        page.get_by_role("button", name="Take 7 devices out of service").click()
        page.wait_for_url("**/devices?*")

        page.goto("/compose?gpu=2&workload=resnet50")
        page.get_by_label("One GPU's rate").fill("2000")
        expect(page.get_by_text("images/s, estimated")).to_be_visible()

    assert local_pod.devices_in("unavailable") == [f"gpu{n}" for n in range(9, 16)]


def test_a_download_after_the_session_has_ended_asks_to_sign_in(local_pod):
    with chromium(local_pod.url) as page:
        sign_in(page, local_pod, "/costs")  # It does not refresh, so it cannot notice by itself.
        page.context.clear_cookies()
        page.get_by_role("link", name="Download CSV").click()
        page.get_by_label("Token").fill(local_pod.token)
        page.keyboard.press("Enter")

        page.wait_for_url(f"{local_pod.url}/costs")


STICKING_OUT = """[...document.querySelectorAll("html, main :is(a, button, input, select)")]
  .filter((each) => !each.closest(".scroll:not(:has(.reflow)), .rack, svg"))
  .filter((each) => (each.tagName == "HTML" ? each.scrollWidth
    : each.getBoundingClientRect().right) > innerWidth)
  .map((each) => each.outerHTML.slice(0, 80))"""


@on_sqlite
def test_the_longest_name_pushes_nothing_off_a_phones_screen(api):
    name = "w" * 63
    api.add_fabric(name, with_drives(4))
    api.post("profiles", {"name": name, "devices": lines(gpu=1)})
    api.post("projects", {"name": name})
    owner = api.as_person(name, name)
    node = owner.compose(name, lines(gpu=2), lease_seconds=600)["id"]
    volume = owner.volume(name)["id"]
    run = owner.benchmark(node)["id"]
    paths = [
        *("/", "/attention", "/compositions", "/volumes", "/profiles", "/benchmarks", "/people"),
        *(f"/compose?name={name}&gpu=1", f"/compose?name=new&profile={name}"),
        *(f"/compositions/{node}{page}" for page in ("", "/release", "/resize?gpu=1", "/renew")),
        *(f"/volumes/{volume}{page}" for page in ("", "/attach", "/delete", "/seal")),
        *(f"/benchmarks/{page}" for page in (run, f"{run}/cancel", f"new?composition={node}")),
        *(f"/{root}/{name}" for root in ("projects", "people", "fabrics")),
        *(f"/profiles/{name}", "/devices/selected?chassis=tor", f"/estimate?composition={name}"),
        *(f"/profiles/{name}/edit", f"/people/{name}/handover", f"/fabrics/{name}/remove"),
    ]

    with chromium(api.url, viewport={"width": 360, "height": 740}) as page:
        sign_in(page, api)
        found = {path: page.goto(path).ok and page.evaluate(STICKING_OUT) for path in paths}

    assert found == {path: [] for path in paths}
