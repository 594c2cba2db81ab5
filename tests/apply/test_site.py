"""A file declares a site's set-up, and `export` writes that file."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from tests.conftest import serving
from tests.support.api import chassis
from tests.support.cli import connected
from tests.support.console import Browser
from tests.support.marks import on_sqlite
from tests.support.processes import ROOT

MANUAL = (ROOT / "docs/guides/site-file.md").read_text()
SITE = re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1]
SLACK = "https://hooks.slack.com/services/T0/B0/" + "s3cret" * 4
ROUTE = "notification_routes: [{name: chat, type: slack, url: env:CHAT, enabled: false}]\n"
WORK = """\
profiles: [{name: pair, devices: [{kind: gpu, count: 2}]}]
project: vision
compositions: [{name: first, profile: pair, host: host-1}]
"""


@pytest.fixture
def cli(api, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    return connected(api, monkeypatch, capsys)


def apply(cli, text, flags="--yes", expect=0):
    Path("site.yaml").write_text(text)
    return cli(f"apply -f site.yaml {flags}", expect)


def test_one_file_takes_an_empty_server_to_a_composed_node(api, cli):
    shown = apply(cli, SITE, "--dry-run").out
    assert shown.removesuffix("A dry run: nothing was changed.\n") in MANUAL
    assert api.items("fabrics") == []

    apply(cli, SITE + WORK)

    assert api.get("fabrics/lab")["check_interval_seconds"] == 7 * 86400
    assert api.get("hosts/host-1")["max_devices"] == 12
    assert api.get("compositions/first")["lease_seconds"] == 3 * 86400
    assert [(m["group"], m["project"]) for m in api.items("group-mappings")] == [
        ("vision-lab", "vision")
    ]
    assert [price["per_hour"] for price in api.items("prices")] == ["1.20"]
    assert "no changes" in apply(cli, SITE + WORK).out


@pytest.mark.system
def test_an_export_changes_nothing_here_and_makes_the_same_site_elsewhere(
    monkeypatch, capsys, tmp_path, database_url
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CHAT", SLACK)
    tomorrow = (datetime.now(UTC) + timedelta(days=2)).date().isoformat()
    with serving(database_url=database_url, secret_env=["CHAT"]) as first:
        cli = connected(first, monkeypatch, capsys)
        apply(cli, SITE + ROUTE + WORK)
        first.call("PATCH", "hosts/host-2", {"hot_plug": False, "links": {"network": "no"}})
        first.post("group-mappings", {"group": "0710: /staff", "role": "admin"})
        first.post("prices", {"kind": "gpu", "per_hour": "1.50"})
        first.post("prices", {"kind": "gpu", "per_hour": "2", "starts_on": tomorrow})
        exported = cli("export").out

        assert "no changes" in apply(cli, exported, "--prune").out
        assert Browser(first).open("/exports/site.yaml").reply.text == exported

    with serving(data_dir=tmp_path / "second", secret_env=["CHAT"]) as second:
        cli = connected(second, monkeypatch, capsys)
        apply(cli, exported)

        assert cli("export").out == exported
    assert [price["per_hour"] for price in yaml.safe_load(exported)["prices"]] == ["1.50", "2"]
    assert "s3cret" not in exported


@pytest.mark.system
@on_sqlite
def test_an_export_keeps_what_it_says_of_missing_hardware_and_still_applies(
    api, cli, monkeypatch, capsys, tmp_path
):
    whole = chassis(2)
    whole["devices"] += [whole["devices"][0] | {"model": "V100", "count": 1}]
    api.add_fabric(topology=whole)
    limit = [{"kind": "gpu", "model": "V100", "count": 0}]
    api.post("projects", {"name": "vision", "quotas": limit})
    api.call("PATCH", "projects/default", {"person_quotas": limit})
    api.post("prices", {"kind": "gpu", "model": "V100", "per_hour": "1", "currency": "EUR"})
    api.call("PATCH", "hosts/host-2", {"hot_plug": False})
    api.configure(topology=chassis(2, hosts=1))
    exported = cli("export").out
    assert "no changes" in apply(cli, exported).out
    # It is only the mock's default, and must not follow the file to a real fabric.
    assert "agentless" not in exported

    with serving(data_dir=tmp_path / "second", database_url=f"sqlite:///{tmp_path}/2.db") as second:
        cli = connected(second, monkeypatch, capsys)
        mistyped = exported.replace("model: V100", "model: V10", 1)
        assert "V10 is known" in apply(cli, mistyped, expect=None).err
        apply(cli, exported)

        assert second.get("projects/vision")["quotas"][0]["model"] == "V100"
        assert [price["model"] for price in second.items("prices")] == ["V100"]
        second.configure(topology=whole)
        apply(cli, exported)
        assert not second.get("hosts/host-2")["hot_plug"]


@on_sqlite
def test_what_is_left_out_stays_but_a_section_that_is_given_is_whole(api, cli):
    apply(cli, SITE.replace("orange-pod}", "orange-pod, reprogram_seconds: 0.01}"))
    api.call("PATCH", "hosts/host-1", {"links": {"network": "a", "edge_switch": "top"}})
    edited = """\
fabrics: [{name: lab, driver: mock, config: {topology: orange-pod}}]
hosts: [{name: host-1, links: {network: b}}]
projects: [{name: vision, longest_lease: none}]
"""

    assert "config.reprogram_seconds 0.01 -> unset" in apply(cli, edited).out

    host, project = api.get("hosts/host-1"), api.get("projects/vision")
    assert api.get("fabrics/lab")["config"] == {"topology": "orange-pod"}
    assert (host["max_devices"], host["links"]["network"]) == (12, "b")
    assert host["links"]["edge_switch"] != "top"
    assert (project["longest_lease_seconds"], len(project["quotas"])) == (None, 1)


@on_sqlite
def test_only_pruning_removes_and_only_from_the_sections_that_the_file_has(api, cli):
    apply(cli, SITE)
    api.compose(name="work")
    route = {"name": "chat", "type": "slack", "url": SLACK, "enabled": False}
    api.post("notification-routes", route)

    assert "kept without --prune: vision-lab" in apply(cli, "groups: []").out
    assert len(api.items("group-mappings")) == 1
    apply(cli, "groups: []", "--yes --prune")

    assert api.items("group-mappings") == []
    assert api.get("notification-routes/chat")
    assert api.get("compositions/work")["state"] == "ready"
    exported = cli("export")
    assert "s3cret" not in exported.out
    assert "the URLs of the routes chat" in exported.err
    assert "no changes" in apply(cli, exported.out, "--prune").out


@on_sqlite
def test_an_old_price_does_not_come_back_after_a_dated_one_has_started(api, cli):
    today = datetime.now(UTC).date()
    prices = SITE + f"  - {{kind: gpu, per_hour: 2, starts_on: {today}}}\n"
    apply(cli, SITE)
    apply(cli, prices)

    assert "no changes" in apply(cli, prices).out
    assert api.items("prices")[-1]["per_hour"] == "2"


@on_sqlite
def test_a_mistake_is_refused_with_its_line_and_nothing_is_done(api, cli):
    webhook = "notification_routes: [{name: hook, type: webhook, url: env:HOOK}]"
    mistakes = {
        SITE.replace("name: host-1", "name: host-9"): r":7: hosts\[0\]: host-9: .*no host",
        SITE.replace("project: vision", "project: visoin"): r":13: groups\[0\].*visoin",
        SITE.replace("{topology:", "{topolgy:"): r":4: fabrics\[0\].config.topolgy",
        SITE.replace("7d", "7"): r":5: fabrics\[0\].check_interval",
        SITE + SITE.splitlines()[-1]: r":16: prices\[1\].kind: 'gpu' is listed twice",
        SITE + ROUTE.replace("env:CHAT", SLACK): r":16: .*url: a file must hold no secret",
        SITE + webhook: r":16: .*secret: hook: required",
    }
    for text, message in mistakes.items():
        Path("site.yaml").write_text(text)
        error = cli("apply -f site.yaml --yes", expect=None).err

        assert re.search(message, error), error
        assert "s3cret" not in error
    assert api.items("fabrics") + api.items("prices") == []
