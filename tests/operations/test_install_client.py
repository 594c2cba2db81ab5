"""The light install, which has the CLI and the client and nothing of the server."""

import subprocess
import tomllib

import pytest

from rackweave.cli.main import every_command
from tests.support import wheels
from tests.support.logins import new_key
from tests.support.processes import ROOT, environment
from tests.support.user_jobs import JobAgent

CLIENT = ROOT / "deploy/client"
NEED_THE_WHOLE = {
    "serve",
    "agent",
    "join",
    "doctor",
    "backup",
    "restore",
    "demo",
    "sandbox",
    "kubernetes",
    "support-bundle",
}
ASK_EACH_FOR_HELP = """
import sys
from rackweave.cli.main import run
for name in sys.argv[1:]:
    assert run([name, "--help"]) == 0, name
"""
USE_THE_CLIENT = """
from rackweave_client import connect
from rackweave_client.api.compositions import get_composition
import os
client = connect(os.environ["RACKWEAVE_URL"], os.environ["RACKWEAVE_TOKEN"])
print(get_composition.sync("big", client=client).state)
"""


def test_it_asks_for_the_same_versions_as_the_whole_package():
    light, whole = (tomllib.loads((at / "pyproject.toml").read_text()) for at in (CLIENT, ROOT))

    assert set(light["project"]["dependencies"]) < set(whole["project"]["dependencies"])


@pytest.mark.system
@pytest.mark.timeout(600)
def test_the_client_commands_work_and_the_others_say_what_to_install(local_pod, tmp_path):
    site = wheels.empty_environment(venv := tmp_path / "venv")
    wheel = wheels.build(tmp_path / "dist", CLIENT)
    wheels.install(venv, "--no-compile", "--constraint", ROOT / "constraints.txt", wheel)
    assert not {"fastapi", "sqlalchemy", "torch"} & {path.name for path in site.iterdir()}
    (work := tmp_path / "work").mkdir()
    (work / "train.sh").write_text("true")
    (work / "key.pub").write_text(new_key())
    local_pod.post("projects", {"name": "vision"})
    ada = local_pod.as_person("ada", "vision")
    here = {"cwd": work, "env": environment(url=ada.url, token=ada.token)}
    here["env"].pop("PYTHONDONTWRITEBYTECODE", None)

    names = {path.split()[1] for path in every_command()} - NEED_THE_WHOLE
    wheels.run(venv / "bin/python", "-c", ASK_EACH_FOR_HELP, *names, **here)
    # These load more as they go: to read a time, a key or a file, and to report an error.
    for line in (
        "compose big --host host-1 --gpus 2 --lease 8h",
        "ssh-key add key.pub",
        "schema rack",
    ):
        wheels.run(venv / "bin/rackweave", *line.split(), **here)
    JobAgent(local_pod, "host-2")
    wheels.run(venv / "bin/rackweave", "run", "--gpus", "1", "--no-wait", "train.sh", **here)
    assert len(ada.items("jobs")) == 1
    assert wheels.run(venv / "bin/python", "-c", USE_THE_CLIENT, **here) == "ready\n"

    for line, said in (("show other", "no composition"), ("serve", "only its client is installed")):
        command = [venv / "bin/rackweave", *line.split()]
        done = subprocess.run(command, capture_output=True, text=True, **here)
        assert done.returncode != 0
        assert said in done.stderr
