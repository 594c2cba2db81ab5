"""What all forms share: errors in the form's own words, and nothing to press on finished things."""

import re

import pytest

from tests.support.api import chassis, lines, names, with_drives
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew
from tests.support.sheets import labels


def buttons(page):
    """Those of the page itself, without the two in the frame."""
    return [tag for tag in page.tags if tag["tag"] == "button" and tag.get("class") != "quiet"]


@pytest.mark.system
def test_an_error_names_a_field_by_its_label(local_pod):
    local_pod.compose("big", host="host-1")
    local_pod.call("PATCH", "hosts/host-2", {"hot_plug": False})
    browser, new = Browser(local_pod), {"name": "new", "gpu": 1}

    for path, typed, said in [
        ("/sweeps/new", {"gpus": "1, x"}, "GPUs per node: must be a whole number"),
        ("/sweeps/new", {"steps": "0"}, "Timed steps: must be at least 1"),
        ("/compose", new | {"node_count": 2, "host": "host-2"}, "so “Nodes” must be 1"),
        ("/compose", new | {"host": "host-2"}, "needs permission to switch it off"),
        ("/compose", new | {"gpu_size": "big"}, "GPU memory, GiB: must be a number"),
        ("/compose", new | {"device": "node_count"}, "Also these devices: there is no device 'no"),
        ("/compose", new | {"gpu_size": "0"}, "GPU memory, GiB: must be more than 0"),
        ("/compose", new | {"gpu_size": "1e10"}, "must be at most 1,000,000,000"),
        ("/compose", new | {"lease_seconds": "9999d"}, "Lease: must be at most 3653d"),
        ("/compose", new | {"nvme_size": "900"}, "Drives: also say how many"),
        ("/benchmarks/new", {"composition": "big", "workload": "llm", "steps": "x"}, "Timed steps"),
        ("/volumes/new", {"name": "v", "size_gib": "0"}, "Usable size, GiB: must be at least"),
    ]:
        page = browser.try_submit(path, **typed)

        assert said in page.alert
        assert not re.search(r"[^']\b[a-z]+_[a-z]+|\[\d|Input should", page.text), page.text
    refused = browser.try_submit("/sweeps/new", gpus="1, x")
    assert [tag["name"] for tag in refused.tags if "aria-invalid" in tag] == ["gpus"]


def test_commas_separate_batch_sizes_unless_they_could_mark_thousands(local_pod):
    browser = Browser(local_pod)

    def plan(workload, typed):
        return browser.open("/sweeps/new", workload=workload, batch_size=typed).text

    for workload, typed in ("resnet50", "32,64,128"), ("vgg19", "64,128"), ("llm", "32,64,128"):
        assert re.findall(r"batch (\d+)", plan(workload, typed)) == typed.split(",")
    assert "write 10240 for one size" in plan("transformer", "10,240")
    assert "write 1024 for one size" in plan("resnet50", "512, 1,024")


def test_a_taken_name_is_refused_in_the_plan(local_pod):
    local_pod.compose("big")
    Crew(local_pod)
    sweep, browser = local_pod.sweep(gpus=[1]), Browser(local_pod)

    for path, name in ("/compose", "big"), ("/sweeps/new", sweep["name"]):
        taken, free = (browser.open(path, name=each, gpu=1) for each in (name, "other"))

        assert f"'{name}'" in taken.text
        assert ["data-commits" in page.reply.text for page in (taken, free)] == [False, True]


def test_a_volume_goes_to_any_fabric_that_has_room(api):
    api.add_fabric("bare", chassis(1))
    api.add_fabric("paused", with_drives(3))
    api.call("PATCH", "fabrics/paused", {"paused": True})
    api.add_fabric("roomy", with_drives(3))
    browser = Browser(api)
    form = browser.open("/volumes/new").filled | {"name": "data"}

    too_large = browser.try_submit("/volumes/new", **form | {"size_gib": "1000000"})
    browser.submit("/volumes/new", **form | {"size_gib": "100"})

    assert (too_large.status, "roomy" in too_large.alert) == (409, True)
    assert api.get("volumes/data")["fabric"] == "roomy"


def test_a_heading_with_a_comma_can_be_left_out_of_an_import(local_pod):
    sheet = 'Name,"Price, USD",Owner,Rack\ngpu0,9800,Ada,B4'

    Browser(local_pod).try_upload(
        "/fabrics/pod/import", sheet, ignore="Price, USD\r\nOwner", apply="on"
    )

    assert labels(local_pod) == {"gpu0": {"rack": "B4"}}


@on_sqlite
def test_a_resize_names_the_built_in_devices_that_it_gains_and_loses(api):
    topology = chassis(1, hosts=1)
    topology["devices"] = [{"kind": "gpu", "model": "V100", "host": "host-1", "count": 4}]
    api.add_fabric(topology=topology)
    api.compose("big", lines(gpu=2))
    browser = Browser(api)

    assert "It gets 1 GPU: gpu2." in browser.open("/compositions/big/resize", gpu=3).text
    page = browser.open("/compositions/big/resize", gpu=1)

    assert "It gives up 1 GPU: gpu1." in page.text
    browser.submit(page.path, **page.hidden)
    assert names(api.get("compositions/big", wait=60)) == ["gpu0"]


@on_sqlite
def test_a_finished_thing_offers_no_button(api):
    api.add_fabric(topology=with_drives(3))
    node, volume, crew = api.compose("big", host="host-1"), api.volume(), Crew(api)
    api.benchmark()
    run = crew.finish(crew.start())
    api.release()
    api.call("DELETE", "volumes/data", wait=60)
    sweep = api.sweep(gpus=[1])
    api.post(f"sweeps/{sweep['id']}/cancel")
    browser = Browser(api)

    assert not buttons(browser.try_open("/benchmarks/new", composition=node["id"]))
    for path, actions in {
        f"/compositions/{node['id']}": ("resize", "renew", "repair", "release", "share"),
        f"/volumes/{volume['id']}": ("attach", "grow", "seal", "delete"),
        f"/benchmarks/{run['id']}": ("cancel",),
        f"/sweeps/{sweep['id']}": ("cancel",),
    }.items():
        offered = browser.open(path).reply.text
        for action in actions:
            page = browser.try_open(f"{path}/{action}")

            assert f"{path}/{action}" not in offered
            assert (page.status, buttons(page)) == (409, []), page.path
            assert f'href="{path}"' in page.reply.text
