"""What needs scripts, once more in real Firefox."""

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.support.api import eventually, names
from tests.support.firefox import firefox

pytestmark = [pytest.mark.system, pytest.mark.timeout(400)]


def test_signing_in_composing_a_live_update_a_download_and_an_upload(local_pod, tmp_path):
    with firefox(tmp_path) as browser:

        def see(text):
            shown = "return document.readyState == 'complete' ? document.body.innerText : ''"
            eventually(lambda: text in (browser.execute_script(shown) or ""), 60, every=0.1)

        def press(selector):
            # One script finds and clicks, since a live part may be replaced in between.
            browser.execute_script("document.querySelector(arguments[0]).click()", selector)

        browser.get(f"{local_pod.url}/compose")
        browser.find_element(By.NAME, "token").send_keys(local_pod.token, Keys.ENTER)
        see("Say what each node should have")
        browser.find_element(By.NAME, "name").send_keys("big")
        browser.find_element(By.NAME, "gpu").send_keys("2")
        see("2 GPUs on host-")
        press("[data-commits]")
        see("Run a benchmark")
        assert names(local_pod.get("compositions/big", wait=60)) == ["gpu0", "gpu1"]

        local_pod.configure(failed_devices=["gpu1"])
        see("gpu1 has failed")

        browser.get(f"{local_pod.url}/devices")
        press("a[href*='devices.csv']")
        saved = tmp_path / "devices.csv"
        eventually(lambda: saved.exists() and '"gpu15"' in saved.read_text(), seconds=60)
        local_pod.call("PATCH", "devices/gpu3", {"labels": {"rack": "B4"}})
        see("rack=B4")  # The download has not ended the page's updates.

        (rack := tmp_path / "rack.yaml").write_text("compositions: []")
        browser.get(f"{local_pod.url}/apply")
        browser.find_element(By.NAME, "prune").click()
        browser.find_element(By.CSS_SELECTOR, "[type=file]").send_keys(str(rack))
        see("release big")
        press("[data-confirm]")
        see("Every step is done.")
        assert local_pod.items("compositions") == []
