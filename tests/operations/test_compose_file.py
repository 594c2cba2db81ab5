"""docker-compose.yml, as far as it can be checked with no Docker engine."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
import pytest

from tests.support.api import Api, eventually, lines, refused
from tests.support.monitoring import opened, scrape
from tests.support.processes import ADMIN_TOKEN, ROOT, await_ready, free_port

pytestmark = pytest.mark.system

REPLICAS = ("replica-1", "replica-2")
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


class Natively:
    """The file's services as processes. What containers' networks do there, loopback does here."""

    def __init__(self, database, processes, folder):
        self.services = json.loads(compose_config(SECRETS).stdout)["services"]
        self.ports = {name: free_port() for name in self.services}
        self._database, self._processes, self._folder = database, processes, folder

    def _here(self, name, text):
        text = re.sub(r"(0\.0\.0\.0|127\.0\.0\.1):\d+", f"{name}:0", text)
        text = re.sub(r"^(8700|8080)$", str(self.ports[name]), text)
        text = re.sub(
            r"\b(proxy|director|replica-\d):\d+", lambda m: f"127.0.0.1:{self.ports[m[1]]}", text
        )
        text = text.replace("postgresql://rackweave@postgres:5432/rackweave", self._database)
        mounts = self.services[name].get("volumes", [])
        same = {m["target"]: m["source"] for m in mounts if m["type"] == "bind"}
        return (same | {"0.0.0.0": "127.0.0.1"}).get(text, text)

    def start(self, name, command=None):
        service = self.services[name]
        env = {key: self._here(name, text) for key, text in service.get("environment", {}).items()}
        volumes = [m["source"] for m in service.get("volumes", []) if m["type"] == "volume"]
        data = self._folder / [*volumes, name][0]
        data.mkdir(exist_ok=True)
        path = [str(Path(sys.executable).parent), str(ROOT / "deploy"), os.environ["PATH"]]
        env |= {"PATH": os.pathsep.join([*path, "/usr/sbin"]), "RACKWEAVE_DATA_DIR": str(data)}
        env["XDG_DATA_HOME"] = str(self._folder / "home")
        command = [self._here(name, part) for part in command or service["command"]]
        command = [part.replace("/var/lib/rackweave", str(data)) for part in command]
        direct = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        return self._processes.start(command, direct | env)

    def is_healthy(self, name):
        return self.start(name, self.services[name]["healthcheck"]["test"][1:]).wait() == 0

    def api(self, name):
        return Api(f"http://127.0.0.1:{self.ports[name]}", ADMIN_TOKEN)


@pytest.fixture
def site(postgres, processes, tmp_path):
    if not shutil.which("haproxy", path=os.environ["PATH"] + ":/usr/sbin"):
        pytest.skip("HAProxy is not installed")
    return Natively(postgres.new_database(), processes, tmp_path)


def test_only_the_proxy_is_open_and_only_to_this_machine():
    services = json.loads(compose_config(SECRETS).stdout)["services"]

    published = [(name, p["host_ip"]) for name, s in services.items() for p in s.get("ports", [])]
    assert published == [("proxy", "127.0.0.1")]
    assert ADMIN_TOKEN not in str(services["demo-agent"])
    # The replicas believe X-Forwarded-For from all who can reach them.
    assert not services["demo-agent"]["networks"].keys() & services["replica-1"]["networks"].keys()


@pytest.mark.thorough
def test_it_works_natively_and_outlives_a_replica(site):
    assert not any(site.is_healthy(name) for name in ("replica-1", "director", "proxy"))
    running = {name: site.start(name) for name in ("replica-1", "replica-2", "director")}
    for name in REPLICAS:
        await_ready(running[name], site.api(name))
    site.start("proxy")
    for name in (*running, "proxy"):
        eventually(partial(site.is_healthy, name), every=0.2)
    assert [site.start("demo-set-up").wait() for _ in range(2)] == [0, 0]
    api = site.api("proxy")
    fabric = api.get("fabrics/pod")
    assert (fabric["driver"], fabric["capabilities"]["simulated"]) == ("liqid", True)

    # A caller can forge neither its address nor, with a bad one, the request's id.
    caller = httpx.Client(transport=httpx.HTTPTransport(local_address="127.0.0.9"))
    forged = {"X-Forwarded-For": "192.0.2.1", "X-Request-ID": "a b"}
    request_id = caller.get(f"{api.url}/v1/whoami", headers=forged).headers["X-Request-ID"]
    line = eventually(lambda: logged(running, request_id))
    assert (line["client"], line["status"]) == ("127.0.0.9", 401)

    with opened(api) as stream:
        agent = site.start("demo-agent")
        assert site.is_healthy("demo-agent")
        assert api.compose()["state"] == "ready"
        assert api.outcome(api.benchmark(steps=2))["state"] == "succeeded"
        stream.until("benchmark.succeeded")  # It is still open, so nothing was held back.
    position = stream.position
    agent.terminate()
    eventually(lambda: not any(waiting(site, name) for name in REPLICAS))  # The proxy told them.

    # The replica that has a waiting read is killed. The caller is answered all the same.
    queued = api.start_composing("next", lines(gpu=1), host="host-1", queue=True)
    with ThreadPoolExecutor() as pool:
        read = pool.submit(api.get, f"compositions/{queued['id']}", wait=3600)
        (victim,) = eventually(lambda: [name for name in REPLICAS if waiting(site, name)])
        running[victim].kill()
        running[victim].wait()
        for name in "abcd":  # Before the proxy's checks have noticed.
            api.post("projects", {"name": name})
        api.release("next", wait=0)
        assert read.result()["state"] == "released"
    with opened(api, after=position, action="project.created", wait=0) as stream:
        assert [event["subject"] for event in stream.rest()] == list("abcd")

    for name in REPLICAS:
        running[name].kill()
        running[name].wait()
    reply = api.attempt("GET", "whoami", headers={"X-Request-ID": "mine"})
    refused(reply, 503, "unavailable")
    assert (reply.headers["Retry-After"], reply.headers["X-Request-ID"]) == ("2", "mine")


def logged(running, request_id):
    lines = [line for name in REPLICAS for line in running[name].log.read_text().splitlines()]
    return next((json.loads(line) for line in lines if request_id in line), None)


def waiting(site, name):
    return scrape(site.api(name))["rackweave_http_requests_waiting"]
