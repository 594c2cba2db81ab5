"""The manual's commands work as they are written."""

import re
import shlex
from itertools import takewhile

import pytest
import yaml

from rackweave.cli.main import every_command, run
from tests.conftest import serving
from tests.support.api import eventually
from tests.support.cli import connected
from tests.support.processes import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
SMALL = ["--steps", "1", "--warmup-steps", "1", "--batch-size", "2"]


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)
    lines = [line for block in blocks for line in block.replace("\\\n", "").splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("rackweave ")]


def follow(page):
    """Runs its commands, but for a server's own."""
    assert commands(page)
    for command in commands(page):
        # Training itself is tested elsewhere, and is slow.
        trains = command[0] in ("benchmark", "sweep") and command[1] != "export"
        if command[0] != "serve":
            assert run([*command, "--no-wait"] if trains else command) == 0, command


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/guides/composing.md",
        "docs/guides/drives.md",
        "docs/guides/estimates.md",
        "docs/guides/memory.md",
        "docs/concepts/placement.md",
        "docs/guides/queue.md",
        "docs/concepts/security.md",
        "docs/guides/sharing.md",
        "docs/guides/sheets.md",
        "docs/guides/simulator.md",
        "docs/guides/usage.md",
        "docs/guides/volumes.md",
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

    follow(page)


@pytest.mark.system
def test_a_first_site_trains_and_erases_only_what_its_admin_gave_up(
    simulate, processes, monkeypatch, tmp_path, capsys
):
    director = simulate(credentials="admin:its-password", drives_with_data=["nvme0", "nvme1"])
    monkeypatch.setenv("DIRECTOR_PASSWORD", "its-password")
    monkeypatch.chdir(tmp_path)

    with serving(secret_env=["DIRECTOR_PASSWORD"]) as api:
        monkeypatch.setenv("RACKWEAVE_TOKEN", api.token)
        for command in commands("docs/tutorials/first-site.md"):
            typed = [re.sub(r"https://director\S+", director.url, word) for word in command]
            typed += ["--set", "pace_seconds=0"] if typed != command else []
            typed += SMALL if command[0] == "benchmark" else []
            if command[0] != "serve":
                assert run(typed) == 0, command
            if "agent" in command:
                (secret,) = re.findall(r"rw_\S+", capsys.readouterr().out)
                processes.rackweave("agent", url=api.url, token=secret)
                eventually(lambda: api.get("hosts/ada")["agent"])

        assert [each["state"] for each in api.items("benchmarks")] == ["succeeded"]
        assert api.devices_in("held") == ["nvme1"]
    assert director.drives == {
        "nvme0": {"holds_data": False, "erasures": 2},
        "nvme1": {"holds_data": True, "erasures": 0},
    }
    assert (tmp_path / "site.gz").exists()


@pytest.mark.system
def test_a_researchers_first_job_goes_as_the_tutorial_shows(
    local_pod, processes, monkeypatch, capsys, tmp_path
):
    tutorial = (ROOT / "docs/tutorials/first-job.md").read_text()
    processes.agent(local_pod, "--allow-jobs")
    eventually(lambda: local_pod.get("hosts/host-1")["agent"]["allows_jobs"])
    (folder := tmp_path / "first").mkdir()
    monkeypatch.chdir(folder)
    (folder / "train.py").write_text(re.search(r"```python\n(.*?)```", tutorial, re.S)[1])
    cli = connected(local_pod, monkeypatch, capsys)

    for command in re.findall(r"^\$ rackweave (.*)", tutorial, re.M):
        cli(command)

    assert (folder / "out/model.pt").read_bytes() == (folder / "again/model.pt").read_bytes()
    assert local_pod.get("jobs/train")["measurement"]["last_loss"] < 0.01
    assert local_pod.everything_is_free()


def test_an_admins_commands_for_letting_people_in_succeed(local_pod, monkeypatch):
    monkeypatch.setenv("RACKWEAVE_URL", local_pod.url)
    monkeypatch.setenv("RACKWEAVE_TOKEN", local_pod.token)

    for command in commands("docs/guides/sign-in.md"):
        assert command[0] == "login" or run(command) == 0, command


def test_every_command_in_the_manual_is_one_that_the_cli_takes(monkeypatch, tmp_path):
    """Also those that need a real host, or files that only the reader has."""
    monkeypatch.chdir(tmp_path)
    known = every_command()
    for page in PAGES:
        for words in commands(page):
            words = ["rackweave", *takewhile(lambda word: word not in ("|", ">"), words)]
            (path,) = [path for path in known if words[: path.count(" ") + 1] == path.split()]
            known[path].make_context(path, words[path.count(" ") + 1 :])  # Raises for a bad one.


def test_every_command_that_a_page_an_alert_or_a_message_names_exists():
    known = [path.split()[1:] for path in every_command()]
    known += [["help"], ["status"]]  # Guesses that work, which the manual shows.
    sources = [*PAGES, *ROOT.glob("deploy/**/*"), *ROOT.glob("examples/**/*.*")]
    sources += [f for kind in ("py", "html") for f in ROOT.glob(f"service/**/*.{kind}")]
    unknown = []
    for source in sources:
        if not source.is_file() or {"manual_pages", "__pycache__"} & set(source.parts):
            continue
        pattern = r"(?:`|<code>|\$ )rackweave ([a-z][a-z-]*)(?: ([a-z][a-z-]*))?"
        for named in re.findall(pattern, source.read_text()):
            words = [word for word in named if word]
            if not any(all(a == b for a, b in zip(words, path, strict=False)) for path in known):
                unknown.append((source.name, *words))

    assert unknown == []


def test_every_link_leads_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / (name or page.name)).read_text(errors="replace")
            headings = re.findall(r"^#+ (.*)", text, re.M)
            assert anchor in [
                "",
                *(re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings),
            ], (page, name)
