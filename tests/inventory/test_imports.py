"""Importing and exporting through the API. `test_sheets.py` tests the file formats."""

import codecs
import io
from pathlib import Path

from rackweave.sheets import matching
from rackweave_client import connect
from rackweave_client.api.sheets import export_devices_csv, import_sheet
from rackweave_client.types import File
from tests.support.api import blamed, chassis, eventually, names, refused
from tests.support.cli import connected
from tests.support.marks import on_sqlite
from tests.support.sheets import imported, labels, send, workbook


def test_an_import_is_atomic_and_safe_to_repeat(pod):
    serial = pod.get("devices/gpu1")["serial"]
    pod.call("PATCH", "devices/gpu0", {"labels": {"rack": "A1", "owner": "vision"}})
    before = labels(pod)
    sheet = f"Name,Serial,Rack,Owner,Model\ngpu0,,B4,,007\n,{serial.lower()},B5,,\ngpu99,,B6,,\n"
    key = {"Idempotency-Key": "first"}

    dry = imported(pod, sheet, dry_run=True, headers=key)
    assert blamed(send(pod, sheet + "gpu0,,B7,,\n")) == ["row 5"]
    assert labels(pod) == before
    report = imported(pod, sheet, headers=key)

    assert report == dry | {"dry_run": False}
    assert (report["updated"], report["unchanged"]) == (2, 0)
    assert [row["row"] for row in report["unmatched"]] == [4]
    assert report["changes"][0]["before"] == {"rack": "A1", "model": None}
    assert labels(pod) == {
        "gpu0": {"rack": "B4", "owner": "vision", "model": "007"},
        "gpu1": {"rack": "B5"},
    }
    assert imported(pod, sheet, headers=key) == report
    refused(send(pod, sheet + "\n", headers=key), 422, "idempotency_key_reused")
    refused(send(pod, sheet, headers=key, remove_empty=True), 422, "idempotency_key_reused")
    assert imported(pod, sheet)["unchanged"] == 2
    (event,) = pod.items("events", action="fabric.imported")
    assert event["data"] == {"updated": 2, "unmatched": 1, "labels": ["model", "rack"]}
    assert imported(pod, sheet, remove_empty=True)["changes"][0]["after"] == {"owner": None}


@on_sqlite
def test_any_content_type_will_do_and_the_queue_follows_the_labels(pod):
    pod.call("PATCH", "devices/gpu0", {"labels": {"rack": "B4"}})
    wanted = [{"kind": "gpu", "count": 1, "labels": {"rack": "B4"}}]
    pod.start_composing("first", wanted)
    assert pod.start_composing("second", wanted, queue=True)["state"] == "queued"
    book = workbook(GPUs=[["Name", "Rack"], ["gpu5", "B4"]])

    for kind in ("application/x-www-form-urlencoded", "application/vnd.ms-excel", "text/csv"):
        assert imported(pod, book, headers={"Content-Type": kind}, dry_run=True)["updated"] == 1
    refused(send(pod, bytes(2**26 + 1)), 413, "body_too_large")
    refused(send(pod, "not a sheet", fabric="other"), 404, "not_found")
    with connect(pod.url, pod.token) as client:
        report = import_sheet.sync("pod", client=client, body=File(io.BytesIO(book)))
        assert "labels.rack" in export_devices_csv.sync(client=client)

    assert report.changes[0].after["rack"] == "B4"
    assert eventually(lambda: names(pod.get("compositions/second"))) == ["gpu5"]


def test_an_export_has_no_formulas_and_changes_nothing_when_it_comes_back(pod):
    pod.add_fabric("other", chassis(501))
    odd = {"state": "=1+1", "Rack-Row": "'-5", "name": 'a "b"; c,  d', "tag": "007"}
    odd |= {"site": "\uff20Zürich", "x": '="1"'}
    pod.call("PATCH", "devices/gpu0", {"labels": odd}, fabric="pod")
    pod.call("PATCH", "devices/gpu500", {"labels": {"last": "yes"}}, fabric="other")

    text = pod.attempt("GET", "exports/devices.csv").content
    rows = pod.csv("exports/devices.csv")
    report = imported(pod, text, remove_empty=True)

    assert text.startswith(codecs.BOM_UTF8 + b"id,name,kind,")
    assert [row["id"] for row in rows] == [device["id"] for device in pod.items("devices")]
    first = next(row for row in rows if row["name"] == "gpu0")
    assert (first["state"], first["labels.state"]) == ("free", "'=1+1")
    assert (first["labels.site"], rows[-1]["labels.last"]) == ("'\uff20Zürich", "yes")
    assert "labels.last" not in pod.csv("exports/devices.csv", fabric="pod")[0]
    assert (report["updated"], report["unchanged"]) == (0, len(rows) - 501)
    assert {row["reason"] for row in report["unmatched"]} == {"is about the fabric 'other'"}
    pod.call("PATCH", "devices/gpu0", {"labels": dict.fromkeys(odd)}, fabric="pod")
    assert imported(pod, text)["updated"] == 1
    assert labels(pod) == {"gpu0": odd}


@on_sqlite
def test_the_commands_import_and_export(pod, monkeypatch, capsys, tmp_path):
    cli = connected(pod, monkeypatch, capsys)
    monkeypatch.chdir(tmp_path)
    Path("assets.csv").write_text("name;Rack;Price, net\ngpu0;B4;1\ngpu99;B5;2\n")
    pod.compose()

    dry = cli("fabric import pod assets.csv --dry-run --ignore 'Price, net'")
    assert dry.out.splitlines()[1:] == [
        "gpu0    rack=B4",
        "row 3 is unmatched: no device is named 'gpu99'",
        "ignored columns: Price, net",
        "devices: 1 would be updated, 0 unchanged; unmatched rows: 1",
    ]
    assert labels(pod) == {}
    assert cli("fabric import pod assets.csv --json").json["updated"] == 1
    assert "nope.csv: No such file" in cli("fabric import pod nope.csv", 2).err

    cli("device export -o devices.csv")
    assert Path("devices.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"id,")
    assert cli("fabric import pod devices.csv --json").json["updated"] == 0
    assert cli("host export").out.startswith("id,name,fabric,")
    assert cli("host export --format json").json == pod.items("hosts")
    heading, row = cli("usage --format csv").out.splitlines()
    assert heading == "project,kind,model,device_hours,owner"
    assert row.startswith('"default","gpu",')


def test_a_label_that_is_set_while_a_sheet_is_matched_is_kept(pod, monkeypatch):
    match = matching.match

    def match_and_then_edit(*arguments):
        monkeypatch.undo()
        # This write would wait for ever if the sheet were matched under the lock.
        pod.call("PATCH", "devices/gpu0", {"labels": {"owner": "vision"}})
        return match(*arguments)

    monkeypatch.setattr(matching, "match", match_and_then_edit)

    assert imported(pod, "name,rack\ngpu0,B4\n")["updated"] == 1
    assert labels(pod) == {"gpu0": {"owner": "vision", "rack": "B4"}}
