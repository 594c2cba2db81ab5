import pytest
from playwright.sync_api import expect

from tests.support.chromium import chromium
from tests.support.sheets import labels, workbook

pytestmark = pytest.mark.system


def test_a_chosen_sheet_is_applied_as_its_last_report_showed(local_pod, tmp_path):
    sheet = tmp_path / "assets.xlsx"
    sheet.write_bytes(workbook(GPUs=[["Name", "Rack", "Price"], ["gpu0", "B4", 9800]]))

    with chromium(local_pod.url) as page:
        page.goto("/fabrics/pod/import")
        page.locator("[name=token]").fill(local_pod.token)
        page.keyboard.press("Enter")
        report = page.locator("#report")
        page.locator("[type=file]").set_input_files(sheet)
        expect(report).to_contain_text("The label price")
        page.get_by_label("Columns to leave out").fill("price")
        expect(report).to_contain_text("Ignored")
        assert labels(local_pod) == {}
        page.get_by_role("button", name="Apply to 1 device").click()
        expect(report).to_contain_text("1 device updated")

    assert labels(local_pod) == {"gpu0": {"rack": "B4"}}
