"""The import page, and the downloads."""

import codecs
import csv

from tests.support.api import lines
from tests.support.console import MARKUP, Browser
from tests.support.marks import on_sqlite
from tests.support.sheets import labels, workbook

PAGE = "/fabrics/pod/import"


@on_sqlite
def test_a_sheet_is_shown_before_it_is_applied_and_downloads_are_the_apis(pod):
    browser = Browser(pod)
    sheet = workbook(GPUs=[["Name", "Note", MARKUP], ["gpu0", MARKUP, 1], [MARKUP, "x"]])

    dry = browser.try_upload(PAGE, sheet, ignore=MARKUP)
    refused = browser.try_upload(PAGE, "name,u\ngpu0,1\ngpu0,2", apply="on")
    assert labels(pod) == {}
    applied = browser.try_upload(PAGE, sheet, ignore=MARKUP, apply="on")

    assert "1 device would be updated. 0 unchanged, 1 row unmatched. Apply to 1 device" in dry.text
    assert f"3 in “GPUs” no device is named '{MARKUP}'" in dry.text
    assert refused.status == 422
    assert "Row 3: gpu0 has u '2' here, but '1' in row 2" in refused.text
    assert "1 device updated." in applied.text
    assert labels(pod) == {"gpu0": {"note": MARKUP}}
    for name in ("devices", "hosts", "usage", "benchmarks"):
        reply = browser.open(f"/exports/{name}.csv").reply
        assert reply.headers["content-disposition"] == f'attachment; filename="{name}.csv"'
        assert reply.content.startswith(codecs.BOM_UTF8)
        assert reply.content == pod.attempt("GET", f"exports/{name}.csv", bom=True).content
    assert browser.try_open("/exports/usage.csv", since="soon").status == 422
    assert browser.try_open("/exports/devices.csv", fabric="other").status == 404


def test_a_download_has_the_rows_that_its_pages_filters_select(local_pod):
    local_pod.compose("big", lines(gpu=2), host="host-2")
    browser = Browser(local_pod)

    for path, filters, expected in [
        ("/devices", {"kind": "gpu", "host": "host-2"}, ["gpu0", "gpu1"]),
        ("/hosts", {"state": local_pod.get("hosts/host-2")["state"]}, ["host-2"]),
    ]:
        page = browser.open(path, **filters)
        (link,) = (tag["href"] for tag in page.tags if ".csv" in tag.get("href", ""))
        rows = csv.DictReader(browser.open(link).reply.text.splitlines())

        assert [row["name"] for row in rows] == expected
