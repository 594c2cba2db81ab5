"""Everyday commands import only what they use. benchmarks/startup.py measures their time."""

import subprocess
import sys
from typing import get_args

import pytest

from rackweave.cli.options import choices
from rackweave.domain.compositions.shapes import Affinity
from rackweave.domain.estimates import TrainingWorkload
from rackweave.domain.inventory.inventory import DeviceKind
from tests.support.processes import environment

HEAVY = {"pydantic", "pydantic_settings", "sqlalchemy", "fastapi", "yaml", "openpyxl", "tenacity"}
_SCRIPT = """
import sys
from rackweave.cli.main import run
for line in sys.argv[1:]:
    assert run(line.split()) == 0, line
print(*sys.modules)
"""


def imported_by(*lines, **settings):
    command = [sys.executable, "-c", _SCRIPT, *lines]
    printed = subprocess.check_output(command, env=environment(**settings), text=True)
    return set(printed.splitlines()[-1].split())


def test_the_top_level_help_imports_no_command():
    assert imported_by("--help") & {*HEAVY, "httpx", "rackweave.cli.commands"} == set()


def test_everyday_commands_import_no_heavy_package(local_pod):
    lines = ["compose big --gpus 2", "list", "show big", "device list --kind gpu", "release big"]

    assert imported_by(*lines, url=local_pod.url, token=local_pod.token) & HEAVY == set()


@pytest.mark.parametrize("enum", [Affinity, DeviceKind, TrainingWorkload])
def test_the_choices_of_an_option_are_those_of_the_api(enum):
    assert get_args(getattr(choices, enum.__name__)) == tuple(enum)
