"""The manual's commands work as they are written."""

import re
import shlex

import pytest
import yaml

from rackweave.cli.main import run
from tests.support.processes import ROOT


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)
    lines = [line for block in blocks for line in block.splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("rackweave ")]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/composing.md",
        "docs/estimates.md",
        "docs/placement.md",
        "docs/queue.md",
        "docs/sharing.md",
        "docs/sheets.md",
        "docs/simulator.md",
        "docs/volumes.md",
    ],
)
def test_a_pages_commands_succeed_in_order(page, local_pod, monkeypatch, tmp_path):
    monkeypatch.setenv("RACKWEAVE_URL", local_pod.url)
    monkeypatch.setenv("RACKWEAVE_TOKEN", local_pod.token)
    monkeypatch.chdir(tmp_path)
    for sheet in re.findall(r"```csv\n(.*?)```", (ROOT / page).read_text(), re.S):
        (tmp_path / "assets.csv").write_text(sheet)
    for topology in re.findall(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.S):
        (tmp_path / "rack.yaml").write_text(topology)
        local_pod.call("DELETE", "fabrics/pod")
        local_pod.add_fabric(topology=yaml.safe_load(topology))
    if (tmp_path / "rack.yaml").exists():
        local_pod.call("DELETE", "fabrics/pod")

    assert commands(page)
    for command in commands(page):
        # Training itself is tested elsewhere, and is slow.
        trains = command[0] in ("benchmark", "sweep") and command[1] != "export"
        assert run([*command, "--no-wait"] if trains else command) == 0, command


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            headings = re.findall(
                r"^#+ (.*)", (page.parent / (name or page.name)).read_text(), re.M
            )
            assert anchor in ["", *(h.lower().replace(" ", "-") for h in headings)], (page, name)
