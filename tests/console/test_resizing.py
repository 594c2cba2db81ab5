"""A resize's profile and settings, going on without an agent, and what became of the drives."""

from tests.support.api import lines, names, with_drives
from tests.support.console import Browser
from tests.support.marks import on_sqlite


def confirm(browser, path, **typed):
    page = browser.open(path, **typed)
    browser.submit(page.path, **page.hidden)
    return page.text


def test_a_resize_starts_from_a_profile_and_changes_settings(local_pod):
    local_pod.compose("big", lines(gpu=1, nvme=1), idle_seconds=600, auto_repair=True)
    profile = local_pod.post("profiles", {"name": "dl", "devices": lines(gpu=4, nic=1)})
    browser = Browser(local_pod)
    untouched = browser.open("/compositions/big/resize").filled
    typed = {"profile": "dl", "gpu": 2, "p2p": "false", "same_chassis": "preferred"}
    typed |= {"idle_seconds": "none", "priority": 3, "auto_repair": "false"}

    said = confirm(browser, "/compositions/big/resize", **untouched | typed)

    assert "All data on nvme0 is erased" in said
    assert "asks for 2 GPUs, 1 NIC, with one chassis preferred, peer-to-peer off" in said
    after = local_pod.get("compositions/big", wait=60)
    assert names(after) == ["gpu0", "gpu1", "nic0"]
    settings = [after[name] for name in ("profile", "idle_seconds", "priority", "auto_repair")]
    assert settings == ["dl", None, 3, False]
    link = f"/profiles/{profile['id']}"
    assert link in browser.open("/search", q="dl").reply.text
    assert "4 GPUs, 1 NIC" in browser.open(link).text


def test_a_queued_request_gets_another_priority(local_pod):
    local_pod.compose("first", host="host-1")
    waiting = local_pod.start_composing("next", host="host-1", queue=True)
    browser, path = Browser(local_pod), f"/compositions/{waiting['id']}/resize"
    assert path in browser.open("/queue", project="default").reply.text

    confirm(browser, path, **browser.open(path).filled | {"priority": 5})

    after = local_pod.get("compositions/next")
    assert (after["state"], after["priority"]) == ("queued", 5)


@on_sqlite
def test_an_admin_goes_on_without_an_agent_only_after_being_told_the_risk(api):
    api.add_fabric(real_devices=True)
    api.call("PATCH", "hosts/host-1", {"agentless": True})
    lab = api.as_member("lab")
    lab.compose("big", lines(gpu=2), host="host-1")
    api.call("PATCH", "hosts/host-1", {"agentless": False})
    browser, member, path = Browser(api), Browser(lab), "/compositions/big/resize"

    assert "seen" not in browser.open(path, gpu=3).hidden
    assert "seen" not in member.open(path, gpu=3, ignore_agent="on").hidden
    assert browser.try_submit(path, gpu=3, ignore_agent="on").status == 409
    assert "the host may crash" in confirm(browser, path, gpu=3, ignore_agent="on")
    assert len(names(api.get("compositions/big", wait=60))) == 3

    confirm(member, "/compositions/big/release")
    stuck = api.until("compositions/big", "releasing", "agent")
    assert "ignore_agent" not in member.open("/compositions/big").reply.text
    assert "Release without its agent" in browser.open("/compositions/big").text
    assert "the host may crash" in confirm(browser, "/compositions/big/release", ignore_agent="on")
    api.until(f"compositions/{stuck['id']}", "released")


@on_sqlite
def test_a_released_composition_says_what_became_of_its_drives(api):
    api.add_fabric(topology=with_drives(2))
    erased = api.compose("big", lines(nvme=1))
    api.release()

    assert "nvme0 was erased on" in Browser(api).open(f"/compositions/{erased['id']}").text


@on_sqlite
def test_only_an_admin_repairs_without_an_agent(api):
    api.add_fabric(real_devices=True)
    api.call("PATCH", "hosts/host-1", {"agentless": True})
    lab = api.as_member("lab")
    lab.compose("big", lines(gpu=2), host="host-1")
    api.call("PATCH", "hosts/host-1", {"agentless": False})
    api.configure(failed_devices=["gpu1"])
    browser, path = Browser(api), "/compositions/big/repair"

    assert "seen" not in browser.open(path).hidden
    shown = browser.open(path, ignore_agent="on")
    refused = Browser(lab).try_submit(path, ignore_agent="on", seen=shown.hidden["seen"])
    assert refused.status == 403
    browser.submit(path, **shown.hidden)

    assert "the host may crash" in shown.text
    assert names(api.get("compositions/big", wait=60)) == ["gpu0", "gpu2"]
