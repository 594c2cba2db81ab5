"""Clients of the event stream: the CLI, the manual's program and the generated client."""

import json
import re
import signal
import sys

import pytest

import rackweave_client
from rackweave.cli.output import following
from rackweave_client.api.events import stream_events
from rackweave_client.api.health import get_metrics
from tests.support.api import eventually, lines
from tests.support.cli import connected
from tests.support.processes import ROOT, environment, free_port


@pytest.mark.system
def test_followers_lose_and_repeat_nothing_when_the_server_is_killed(processes):
    manual = (ROOT / "docs/guides/monitoring.md").read_text()
    (program,) = re.findall(r"```python\n(.*?)```", manual, re.S)
    server, api = processes.server(port := free_port())
    viewer = {"url": api.url, "token": api.as_new("watcher", "viewer").token}
    cli = processes.rackweave("events", "--follow", "--json", "--last", 1, **viewer)
    script = processes.start([sys.executable, "-u", "-c", program], environment(**viewer))
    for_people = processes.rackweave("events", "-f", "--action", "project.created", **viewer)
    followers = cli, script, for_people
    eventually(lambda: "rackweave_event_streams 3.0" in api.http.get("/metrics").text, every=0.2)
    eventually(lambda: "watcher" in cli.log.read_text() and "watcher" in script.log.read_text())

    def all_print(word):
        eventually(lambda: all(word in follower.log.read_text() for follower in followers))

    api.post("projects", {"name": "early"})
    all_print("early")
    for follower in followers:  # So that the next event happens while they are away.
        follower.send_signal(signal.SIGSTOP)
    try:
        server.kill()
        server.wait()
        _, api = processes.server(port)
        api.post("projects", {"name": "unseen"})
    finally:
        for follower in followers:
            follower.send_signal(signal.SIGCONT)
    all_print("unseen")
    listed = api.items("events")
    api.call("DELETE", "tokens/watcher")

    assert all(follower.wait(30) != 0 for follower in followers)
    printed = cli.log.read_text().splitlines()
    assert [json.loads(line) for line in printed if line.startswith('{"')] == listed[-3:]
    assert "revoked" in printed[-1]
    for follower in (script, for_people):
        assert re.findall(r"project\.created +(\w+)", follower.log.read_text()) == [
            "early",
            "unseen",
        ]


@pytest.mark.system
def test_a_follower_can_ask_for_the_events_of_their_own_work(local_pod, processes):
    ada, ben = (local_pod.as_person(name, "default") for name in ("ada", "ben"))

    def compose_both(name):
        for person, prefix in ((ben, "bens"), (ada, "adas")):
            person.release(person.compose(f"{prefix}-{name}", lines(gpu=1))["id"])

    compose_both("past")
    cli = processes.rackweave("events", "--follow", "--mine", url=ada.url, token=ada.token)
    eventually(lambda: "adas-past" in cli.log.read_text())
    compose_both("live")
    eventually(lambda: "adas-live" in cli.log.read_text())

    assert "bens-" not in cli.log.read_text()


def test_a_message_counts_only_once_it_is_whole():
    text = ': keep-alive\nid: 1\n\nid: 2\ndata: {"a": "b: c"}\n\nid: 3\ndata: {"a'

    assert list(following.messages(text)) == [{"id": "1"}, {"id": "2", "data": '{"a": "b: c"}'}]


def test_the_cli_and_the_client_read_metrics_and_a_stream_that_ends(local_pod, monkeypatch, capsys):
    cli = connected(local_pod, monkeypatch, capsys)
    client = rackweave_client.connect(local_pod.url, local_pod.token)

    assert ["rackweave_database_up", "1.0"] in cli("metrics").rows
    assert cli("events --last 0 --json").json == []
    assert "rackweave_database_up 1.0" in get_metrics.sync(client=client)
    assert '"subject":"pod"' in stream_events.sync(client=client, after=0, wait=0)
    assert "nowhere" in cli("events --follow --project nowhere", expect=5).err
