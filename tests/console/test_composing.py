import re

from tests.support.api import chassis, lines, names, with_drives
from tests.support.console import MARKUP, Browser
from tests.support.marks import on_sqlite
from tests.support.played_agent import Crew, PlayedAgent
from tests.support.processes import free_port


def planned(page):
    return [tag["title"].partition(":")[0] for tag in page.having("slot", "planned")]


def link(page, to):
    (found,) = (tag["href"] for tag in page.tags if tag.get("href", "").startswith(to))
    return found


@on_sqlite
def test_the_plan_and_its_estimate_come_first_and_composing_makes_just_that(pod):
    browser, before = Browser(pod), pod.snapshot()
    form = {"name": "big", "gpu": 10, "nvme": 1, "lease_seconds": "2h", "workload": "resnet50"}
    asked = {"devices": lines(gpu=10, nvme=1)}
    training = {"workload": "resnet50", "batch_size": 256, "single_gpu_rate": 2000}
    estimate = pod.post("plans", asked | {"estimate": training})["estimate"]

    unmeasured = browser.open("/compose", **form)
    page = browser.open("/compose", **form, single_gpu_rate=2000)

    assert "No estimate." in unmeasured.text
    assert planned(unmeasured) == planned(page)
    assert f"≈ {estimate['rate']:,.0f} images/s, estimated" in page.text
    assert pod.snapshot() == before
    assert browser.submit("/compose", **page.hidden).path.startswith("/compositions/")
    made = pod.get("compositions/big", wait=60)
    assert planned(page) == [made["nodes"][0]["host"], *names(made)]
    assert made["lease_seconds"] == 7200


@on_sqlite
def test_a_refusal_offers_the_nearest_fit_and_the_queue(pod):
    pod.compose("first", lines(gpu=10))
    browser = Browser(pod)

    page = browser.open("/compose", name="next", gpu=8)

    assert "wanted 8 gpu, 6 free" in page.text
    assert len(planned(browser.open(link(page, "/compose?")))) == 1 + 6
    never = browser.open("/compose", name="next", gpu=17)
    assert ("even with everything free" in never.text, "queue" in never.hidden) == (True, False)
    assert "Place in the queue 1" in browser.submit("/compose", **page.hidden).text
    leaving = browser.open("/compositions/next/release")
    assert "gives up its place in the queue" in leaving.text
    assert "released" in browser.submit(leaving.path, **leaving.hidden).text


@on_sqlite
def test_devices_are_listed_and_asked_for_by_a_label(pod):
    for gpu in ("gpu3", "gpu9"):
        pod.call("PATCH", f"devices/{gpu}", {"labels": {"rack": "B4"}})
    browser = Browser(pod)

    listed = browser.open("/devices", label="rack=B4")
    too_many = browser.open("/compose", gpu=3, gpu_label="rack=B4")

    assert re.findall(r"\bgpu\d+ A100", listed.text) == ["gpu3 A100", "gpu9 A100"]
    assert "key and value" in browser.open("/devices", label="ra").text  # As it is typed.
    assert planned(browser.open("/compose", gpu=2, gpu_label="rack=B4"))[1:] == ["gpu3", "gpu9"]
    assert len(planned(browser.open(link(too_many, "/compose?")))) == 1 + 3
    assert "key and value" in browser.open("/compose", gpu=1, gpu_label="B4").text


@on_sqlite
def test_a_refused_form_keeps_what_was_typed(pod):
    pod.compose("big")
    browser = Browser(pod)

    for typed, cause in [
        ({"name": "big"}, "already has a composition 'big'"),
        ({"name": MARKUP}, "use letters, digits"),
        ({"gpu": "1.5"}, "GPUs: must be a whole number"),
        ({"lease_seconds": "8"}, "write 90m, 8h"),
        ({"host": "host-9"}, "no host 'host-9'"),
    ]:
        form = {"name": "new", "gpu": "1"} | typed
        page = browser.try_submit("/compose", **form)

        shown = {tag["name"]: tag["value"] for tag in page.tags if "autocomplete" in tag}
        assert cause in page.alert
        assert form.items() <= shown.items()
        assert [tag["name"] for tag in page.tags if "aria-invalid" in tag] == [*typed]


def test_a_shrink_says_what_it_erases_and_changes_nothing_until_confirmed(api):
    api.add_fabric(topology=with_drives(4))
    api.compose("big", [{"kind": "gpu", "count": 4, "model": "A100"}, *lines(nvme=2)])
    browser, before = Browser(api), api.snapshot()

    grown = browser.open("/compositions/big/resize", gpu=6)
    page = browser.open("/compositions/big/resize", gpu=3, nvme=1)

    assert "Nothing will be lost It gets 2 GPUs: gpu4, gpu5." in grown.text
    assert "All data on nvme1 is erased." in page.text
    assert "It gives up 1 GPU, 1 NVMe drive: gpu3, nvme1." in page.text
    assert "wanted 9 gpu" in browser.open(page.path, gpu=9).text
    assert "release it" in browser.open(page.path, gpu=0, nvme=0).text
    assert browser.try_submit(page.path, gpu=3, nvme=1).status == 409
    assert api.snapshot() == before
    browser.submit(page.path, **page.hidden)
    now = api.get("compositions/big", wait=60)
    assert names(now) == ["gpu0", "gpu1", "gpu2", "nvme0"]
    assert now["request"]["devices"][0]["model"] == "A100"


def test_a_release_is_held_to_what_its_confirmation_showed(api):
    api.add_fabric(topology=with_drives(6))
    api.compose("big", lines(gpu=1, nvme=1), host="host-1")
    api.volume()
    api.attach("big")
    browser, agent = Browser(api), PlayedAgent(api.as_agent())
    first = browser.open("/compositions/big/release")
    run = api.benchmark()
    agent.take()

    second = browser.try_submit(first.path, **first.hidden)

    assert "All data on nvme0 is erased." in first.text
    assert "The volume data is unmounted" in first.text
    assert "has changed since" in second.alert
    assert f"benchmark {run['id']} is cancelled" in second.text
    assert api.get(f"benchmarks/{run['id']}")["reason"] is None
    assert "releasing" in browser.submit(second.path, **second.hidden).text


@on_sqlite
def test_renewing_and_repairing(pod):
    pod.compose("big", lines(gpu=2), lease_seconds=3600)
    pod.configure(failed_devices=["gpu1"])
    browser = Browser(pod)
    assert "gpu1 has failed" in browser.open("/compositions", state="degraded").text

    assert (
        "no length of time" in browser.try_submit("/compositions/big/renew", lease_seconds=3).alert
    )
    assert (
        "Lease ends in 3 days" in browser.submit("/compositions/big/renew", lease_seconds="3d").text
    )
    page = browser.open("/compositions/big/repair")
    assert "It gives up 1 GPU: gpu1. It gets 1 GPU: gpu2." in page.text
    browser.submit(page.path, **page.hidden)

    assert names(pod.get("compositions/big", wait=60)) == ["gpu0", "gpu2"]


@on_sqlite
def test_a_confirmation_holds_only_for_that_composition_as_it_was(api):
    topology = chassis(1, hosts=1)
    topology["devices"] = [{"kind": "nvme", "model": "SSD", "capacity_gib": 9, "host": "host-1"}]
    api.add_fabric(topology=topology)
    api.compose("big", lines(nvme=1))
    api.start_composing("next", lines(nvme=1), queue=True)
    browser = Browser(api)
    held, queued = (browser.open(f"/compositions/{name}/release") for name in ("big", "next"))
    assert "What will be lost" in held.text
    assert "All data on nvme0 is erased" in held.text

    api.release("big")
    api.until("compositions/next", "ready")
    assert "has changed since" in browser.try_submit(queued.path, **queued.hidden).alert
    api.release("next")
    api.compose("big", lines(nvme=1))
    assert "has changed since" in browser.try_submit(held.path, **held.hidden).alert


def test_a_confirmation_names_a_sweep_a_pause_and_a_drive_that_cannot_be_erased(pod):
    pod.compose("big", lines(nvme=2), host="host-2")
    crew, sweep = Crew(pod), pod.sweep(gpus=[1, 2])
    its = crew.start()["composition_id"]
    pod.configure(failed_devices=["nvme0"])
    pod.pause()
    browser = Browser(pod)

    said = browser.open("/compositions/big/release").text

    assert "All data on nvme1 is erased" in said
    assert "nvme0 is not erased: it will be held with its data, since it has failed" in said
    assert "until the fabric pod is resumed" in said
    assert (
        f"{sweep['name']}, which is cancelled" in browser.open(f"/compositions/{its}/release").text
    )


@on_sqlite
def test_a_repair_that_needs_a_power_cycle_asks_for_it(pod):
    pod.compose("big", lines(gpu=2), host="host-1")
    pod.call("PATCH", "hosts/host-1", {"hot_plug": False})
    pod.configure(failed_devices=["gpu1"])
    browser = Browser(pod)

    page = browser.open(
        link(browser.open("/compositions/big/repair"), "/compositions/big/repair?allow")
    )

    assert "host-1 cannot hot-plug, and is switched off" in page.text
    assert not pod.get("compositions/big")["allow_power_cycle"]
    browser.submit(page.path, **page.hidden)
    assert names(pod.get("compositions/big", wait=60)) == ["gpu0", "gpu2"]


@on_sqlite
def test_a_plan_says_that_its_fabric_does_not_answer(api, simulate):
    simulate().register(api)
    api.call(
        "PATCH", "fabrics/pod", {"config": {"url": f"http://127.0.0.1:{free_port()}"}}, wait=60
    )

    assert "pod does not answer now" in Browser(api).open("/compose", gpu=1).text
