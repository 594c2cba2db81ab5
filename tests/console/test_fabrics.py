"""Registering, configuring, adopting and removing fabrics, and deleting what is missing."""

import re

import pytest
from pydantic import BaseModel, SecretStr

from rackweave.console import driver_form
from rackweave.drivers import SecretRef, registry
from tests.support.api import SETTLE, chassis
from tests.support.console import MARKUP, Browser
from tests.support.marks import on_sqlite
from tests.support.processes import free_port

pytestmark = on_sqlite


def send(browser, path, page=None, **typed):
    """Fill a form in as a person would. A setting `url` is the field `config-url`."""
    filled = (page or browser.open(path)).filled
    names = {key: key if key in filled else f"config-{key}" for key in typed}
    assert set(names.values()) <= filled.keys()
    return browser.try_submit(path, **filled | {names[key]: typed[key] for key in typed})


def errors(page):
    """The message beside each field that has one."""
    pattern = r'name="([\w-]+)"[^>]*aria-invalid.*?<small class="error sentence">([^<]*)'
    return dict(re.findall(pattern, page.reply.text, re.S))


@pytest.fixture
def api(serve, monkeypatch):
    monkeypatch.setenv("DIRECTOR_PASSWORD", "hunter2")
    return serve(secret_env=["DIRECTOR_PASSWORD"])


def test_a_director_is_registered_changed_and_removed(api, simulate):
    director, admin = simulate(credentials="admin:hunter2"), Browser(api)
    config = {"url": director.url, "username": "admin", "password": "env:DIRECTOR_PASSWORD"}
    typed = {"host_names": "pcpu0 = ada\r\npcpu1=grace", "source_groups": MARKUP, "hot_plug": "no"}

    page = send(admin, "/fabrics/new/liqid", name="rack", pace_seconds="0.5", **config, **typed)

    config |= {"host_names": {"pcpu0": "ada", "pcpu1": "grace"}, "source_groups": [MARKUP]}
    fabric = api.get("fabrics/rack")
    assert fabric["config"] == config | {"hot_plug": False, "pace_seconds": 0.5}
    assert page.path == f"/fabrics/{fabric['id']}"

    settings = f"{page.path}/settings"
    assert "hunter2" not in admin.open(settings).reply.text
    send(admin, settings)
    assert "fabric.reconfigured" not in api.actions()
    send(admin, settings, hot_plug="", pace_seconds="2", observe_seconds="5m")
    changed = api.get("fabrics/rack", wait=SETTLE)
    assert (changed["config"], changed["observe_seconds"]) == (config | {"pace_seconds": 2}, 300)

    assert "2 hosts, 16 GPUs" in admin.open(f"{page.path}/remove").text
    assert "No fabric yet" in send(admin, f"{page.path}/remove").text


def test_errors_stand_beside_their_fields_and_a_typed_secret_is_not_repeated(api):
    admin, url = Browser(api), f"http://127.0.0.1:{free_port()}"

    def refusal(driver="liqid", **typed):
        page = send(admin, f"/fabrics/new/{driver}", **{"name": "rack", **typed})
        assert (page.status, "hunter2" in page.reply.text) == (422, False)
        return page

    page = refusal(url=url, username="admin", password="hunter2", pace_seconds="9999")
    assert errors(page) == {
        "config-password": "must be a reference, env:NAME or file:/PATH, and not the value itself",
        "config-pace_seconds": "must be at most 3600",
    }
    assert (page.filled["config-url"], page.filled["config-pace_seconds"]) == (url, "9999")
    assert "Pace (seconds): must be at most 3600" in page.alert
    for typed in (
        {"url": "http://admin:hunter2@127.0.0.1"},
        {"host_names": "pcpu0"},
        {"host_names": "pcpu0 = a b"},
        {"pace_seconds": "soon"},
        {"api_key": "env:HOME"},
    ):
        assert list(errors(refusal(**{"url": url} | typed))) == [f"config-{key}" for key in typed]
    assert "cannot connect" in refusal(url=url).alert
    nameless = '{"switches": [{"name": ""}], "hosts": [], "devices": []}'
    for topology in ("{", nameless, ""):
        assert list(errors(refusal("mock", topology=topology))) == ["config-topology"]
    assert api.items("fabrics") == []


def test_forms_that_were_left_open_undo_nothing(api):
    api.add_fabric(topology=chassis(2))
    admin = Browser(api)
    pages = {path: admin.open(path) for path in ("/fabrics/pod/settings", "/fabrics/pod/remove")}
    api.configure(failed_devices=["gpu0"])

    answers = [send(admin, path, page) for path, page in pages.items()]

    assert [answer.status for answer in answers] == [412, 412]
    assert answers[0].filled["config-failed_devices"] == "gpu0"
    assert api.get("fabrics/pod")["config"]["failed_devices"] == ["gpu0"]


def test_a_setting_that_is_too_long_for_the_form_is_kept(api):
    api.add_fabric(topology=(topology := chassis(1, hosts=200)))

    send(Browser(api), "/fabrics/pod/settings", foreign_machines='{"host-2": ["gpu0"]}')

    config = api.get("fabrics/pod")["config"]
    assert config == {"topology": topology, "foreign_machines": {"host-2": ["gpu0"]}}


def test_a_plug_in_gets_a_form_that_takes_no_secret_itself(api, monkeypatch):
    class Login(BaseModel):
        key: SecretRef

    class Config(registry.driver_class("plain").config_model):
        name: str = ""
        pin: SecretStr | None = None
        password: str = ""
        logins: list[Login] | None = None

    monkeypatch.setattr(registry.driver_class("plain"), "config_model", Config)
    monkeypatch.setattr(driver_form, "settings_of", driver_form.settings_of.__wrapped__)
    admin = Browser(api)
    assert "plain : A plug-in" in admin.open("/fabrics/new").text

    page = send(admin, "/fabrics/new/plain", name="odd", logins='[{"key": "hunter2"}]')
    assert (list(errors(page)), "hunter2" in page.reply.text) == (["config-logins"], False)
    forged = {"config-pin": "hunter2", "config-name": "inner", "config-quirk": "ignores"}
    admin.submit("/fabrics/new/plain", name="odd", **forged)
    assert api.get("fabrics/odd")["config"] == {"name": "inner", "quirk": "ignores"}

    api.configure("odd", pin="hunter2", password="hunter2")
    assert "hunter2" not in admin.open("/fabrics/odd/settings").reply.text


def test_an_adopted_machine_keeps_its_fabric_from_being_removed(api):
    api.add_fabric(topology=chassis(3), foreign_machines={"host-2": ["gpu1", "gpu2"]})
    admin = Browser(api)
    assert "gpu1 A100" in admin.open("/hosts/host-2/adopt").text
    assert list(errors(send(admin, "/hosts/host-2/adopt", name="a b"))) == ["name"]

    page = send(admin, "/hosts/host-2/adopt", name="legacy")

    assert page.path == f"/compositions/{api.get('compositions/legacy')['id']}"
    assert api.devices_in("attached") == ["gpu1", "gpu2"]
    assert "Release these first" in admin.open("/fabrics/pod/remove").text
    assert "first release legacy" in send(admin, "/fabrics/pod/remove").alert


def test_only_the_missing_things_that_were_shown_are_deleted(api):
    api.add_fabric(topology=chassis(5, hosts=3))
    api.compose(devices=[{"device": "gpu4"}], host="host-1")
    api.configure(topology=chassis(2))
    admin, path = Browser(api), "/fabrics/pod/missing"
    shown = admin.open(path)
    assert "Delete 1 host and 2 devices" in shown.text
    assert "gpu4 is held by big" in shown.text

    assert "is not missing" in send(admin, "/devices/gpu0/delete").alert
    assert send(admin, "/devices/gpu2/delete").path == "/devices"
    assert send(admin, path, shown).status == 412
    assert send(admin, path).status == 200

    left = [each["name"] for each in api.items("devices") + api.items("hosts")]
    assert left == ["gpu0", "gpu1", "gpu4", "host-1", "host-2"]
