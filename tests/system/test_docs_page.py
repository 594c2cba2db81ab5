import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.system


def test_docs_signs_in_and_composes_with_no_internet(local_pod):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    outside = []

    def gate(route):
        if route.request.url.startswith(local_pod.url + "/"):
            route.continue_()
        else:
            outside.append(route.request.url)
            route.abort()

    with sync_playwright() as playwright:
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        page = playwright.chromium.launch(executable_path=chromium, args=[no_names]).new_page()
        page.route("**/*", gate)
        page.goto(local_pod.url + "/docs")
        page.locator("button.authorize").click()
        page.locator(".auth-container input").fill(local_pod.token)
        page.get_by_label("Apply credentials").click()
        page.locator(".btn-done").click()
        operation = page.locator("#operations-compositions-compose")
        operation.locator(".opblock-summary-control").click()
        operation.get_by_role("button", name="Try it out").click()
        operation.get_by_role("button", name="Execute").click()

        expect(
            operation.locator(".live-responses-table .response .response-col_status")
        ).to_have_text("202")

    assert local_pod.get("compositions/big", wait=60)["state"] == "ready"
    assert outside == []
