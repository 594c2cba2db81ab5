"""docker-compose.yml, as far as it can be checked with no Docker engine."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.api import Api, eventually
from tests.support.processes import ADMIN_TOKEN, ROOT, free_port

pytestmark = pytest.mark.system

SECRETS = {"POSTGRES_PASSWORD": "p@ss/word", "RACKWEAVE_ADMIN_TOKEN": ADMIN_TOKEN}


def compose_config(secrets):
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(program[0]):
        pytest.skip("Docker Compose is not installed")
    env = {name: value for name, value in os.environ.items() if name not in SECRETS} | secrets
    command = [*program, "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("left_out", SECRETS)
def test_there_is_no_default_secret(left_out):
    outcome = compose_config({name: value for name, value in SECRETS.items() if name != left_out})

    assert outcome.returncode != 0
    assert f"set {left_out}" in outcome.stderr


def test_its_commands_and_health_checks_work_natively(postgres, processes, tmp_path):
    services = json.loads(compose_config(SECRETS).stdout)["services"]
    port = str(free_port())
    path = os.pathsep.join(
        [str(Path(sys.executable).parent), str(ROOT / "deploy"), os.environ["PATH"]]
    )

    def here(text):
        """What a container's network does there, loopback does here."""
        text = text.replace("postgresql://rackweave@postgres:5432/rackweave", database)
        return (
            text.replace("0.0.0.0", "127.0.0.1")
            .replace("//service:", "//127.0.0.1:")
            .replace("8700", port)
        )

    def start(name, command=None):
        service = services[name]
        env = os.environ | {key: here(value) for key, value in service["environment"].items()}
        volume = service.get("volumes", [{"source": name}])[0]["source"]
        (tmp_path / volume).mkdir(exist_ok=True)
        env |= {"PATH": path, "RACKWEAVE_DATA_DIR": str(tmp_path / volume)}
        return processes.start([here(part) for part in command or service["command"]], env)

    def is_healthy(name):
        return start(name, services[name]["healthcheck"]["test"][1:]).wait() == 0

    database = postgres.new_database()
    assert not is_healthy("service")
    start("service")
    eventually(lambda: is_healthy("service"))
    assert [start("demo-set-up").wait() for _ in range(2)] == [0, 0]
    start("demo-agent")
    assert is_healthy("demo-agent")

    api = Api(f"http://127.0.0.1:{port}", ADMIN_TOKEN)
    api.compose()
    assert api.outcome(api.benchmark(steps=2))["state"] == "succeeded"
    assert ADMIN_TOKEN not in str(services["demo-agent"])
    assert [published["host_ip"] for published in services["service"]["ports"]] == ["127.0.0.1"]
