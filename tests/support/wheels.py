"""Real wheels, installed without the time that building the manual and fetching packages take."""

import os
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.processes import ROOT

PACKAGES = Path(httpx.__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(folder, project=ROOT):
    command = (sys.executable, "-m", "hatchling", "build", "--target=wheel", "--no-hooks")
    run(*command, "--directory", folder, cwd=project)
    (wheel,) = folder.glob("*.whl")
    return wheel


def empty_environment(folder):
    """A new virtual environment. Returns its site-packages."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    (site,) = folder.glob("lib/python*/site-packages")
    return site


def install(folder, *arguments):
    pip = (sys.executable, "-m", "pip", "--python", folder / "bin/python")
    run(*pip, "install", *arguments, env=os.environ | {"PYTHONPATH": ""})
