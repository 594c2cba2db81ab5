"""A Tab, as bash's script asks for it."""

import socket
import subprocess
import sys

import pytest

from rackweave.cli.main import every_command
from rackweave.cli.options import names
from tests.support.cli import connected

NAMED = {"composition", "fabric", "profile", "project", "suite", "sweep", "topology", "volume"}


@pytest.fixture
def tab(local_pod, monkeypatch, capsys):
    cli = connected(local_pod, monkeypatch, capsys)
    cli("compose big --gpus 1")
    cli("profile create dl-8 --gpus 8")
    cli("project create vision")
    cli("token create ci --role viewer")
    cli("fabric add other --driver mock --topology shared-nvme")
    cli("sweep run resnet50 --name scaling --no-wait")
    monkeypatch.setenv("_RACKWEAVE_COMPLETE", "complete_bash")
    monkeypatch.setattr(names, "TIMEOUT_SECONDS", 30)  # For a busy machine.

    def tab(typed):
        words = f"rackweave {typed}".replace("=", " = ").split(" ")
        monkeypatch.setenv("COMP_WORDS", "\n".join(words))
        monkeypatch.setenv("COMP_CWORD", str(len(words) - 1))
        offered = cli("")
        assert offered.err == ""
        return sorted(offered.out.split())

    return tab


def test_a_tab_offers_names_and_is_silent_without_a_server(tab, monkeypatch):
    for typed, offered in {
        "re": "release renew repair reservations resize restore",
        "fabric di": "differences discover",
        "compose a --dry": "--dry-run",
        "release ": "big",
        "release --project vision ": "",
        "compose a --profile ": "dl-8",
        "compose a --project v": "vision",
        "compose a --fabric pod --host ": "host-1 host-2",
        "compose a --fabric pod --gpu-model ": "A100-PCIE-40GB",
        "compose a --fabric=o": "other",
        "host show --fabric=pod ": "host-1 host-2",
        "host show a": "array-1",
        "device disable --fabric pod nv": "nvme0 nvme1",
        "fabric show ": "other pod",
        "fabric add a --driver r": "redfish",
        "simulate --topology o": "orange-pod",
        "token revoke c": "ci",
        "benchmark run big v": "vgg19",
        "sweep report ": "scaling",
        "sweep run --suite sh": "shared-nvme",
        "sweep run --suite shared-nvme --only ": "reads training",
        "sweep run resnet50 t": "transformer",
    }.items():
        assert tab(typed) == offered.split(), typed

    monkeypatch.setenv("RACKWEAVE_TOKEN", "wrong")
    assert tab("release ") == []
    monkeypatch.setattr(names, "TIMEOUT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent_server:
        monkeypatch.setenv("RACKWEAVE_URL", f"http://127.0.0.1:{silent_server.getsockname()[1]}")
        assert tab("release ") == []


def test_every_option_that_names_something_completes_it():
    lacking = [
        f"{path} {parameter.name}"
        for path, command in every_command().items()
        for parameter in command.params
        if parameter.name in NAMED and parameter._custom_shell_complete is None
    ]

    assert lacking == []


def test_a_commands_name_is_completed_with_no_library_loaded():
    script = (
        "import sys; from rackweave.cli.main import run; run([]); "
        "print({'pydantic', 'httpx', 'rich'} & sys.modules.keys())"
    )
    asked = {
        "_RACKWEAVE_COMPLETE": "complete_bash",
        "COMP_WORDS": "rackweave\nvo",
        "COMP_CWORD": "1",
    }

    printed = subprocess.check_output([sys.executable, "-c", script], env=asked, text=True)

    assert printed.split() == ["volume", "set()"]
