"""Replays the recordings of a support bundle against a driver, with no fabric and no network.

    for recording in replay.load("rackweave-support.json"):
        for call in replay.run(recording):
            assert not call.difference

`python -m rackweave.drivers.replay FILE` prints the same for each call.
"""

import json
import sys
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import httpx

from rackweave.drivers import registry
from rackweave.drivers.base import FabricDriver, HostChange, Observation
from rackweave.drivers.credentials import SecretRef
from rackweave.drivers.errors import FabricTimeout, Interrupted
from rackweave.drivers.recording import error_type

Json = dict[str, Any]

# A driver that polls until a deadline would otherwise get the last reply for minutes.
_MOST_REPEATS = 1000


class NotRecorded(BaseException):
    """The driver sent a request that the recording has no reply to. No driver may catch this."""


@dataclass(frozen=True)
class Replayed:
    """What became of one recorded call of the driver."""

    action: str
    """`observe`, `apply` or `erase`."""
    argument: Any
    observation: Observation | None
    error: BaseException | None
    difference: str | None
    """How the driver behaved otherwise than at the site. None if it did the same."""


def load(path: str | Path) -> list[Json]:
    """The recordings in a support bundle, oldest first."""
    return list(json.loads(Path(path).read_bytes())["recordings"])


def run(recording: Json, driver_class: type[FabricDriver[Any]] | None = None) -> list[Replayed]:
    """Repeat each recorded call, but for those that the size limit has cut into."""
    driver_class = driver_class or registry.driver_class(recording["driver"])
    settings = {key: value for key, value in recording["config"].items() if key != "ca_cert"}
    config = driver_class.config_model.model_validate(settings)
    manager = _Manager(recording)
    context = _Context(recording["fabric"], httpx.MockTransport(manager.answer))
    results = []
    for _, calls in groupby(recording["calls"], key=lambda call: call["driver_number"]):
        driver = driver_class(config, context)
        for call in calls:
            manager.begin(call)
            context.state, context.adopted = call["state"], call["adopted"]
            if call["is_complete"]:
                results.append(_repeat(driver, call, manager))
        manager.is_closing = True
        driver.close()
    return results


def _repeat(driver: FabricDriver[Any], call: Json, manager: "_Manager") -> Replayed:
    action, argument = call["action"], call["argument"]
    observation, error = None, None
    try:
        if action == "apply":
            fields: Json = {k: tuple(v) if isinstance(v, list) else v for k, v in argument.items()}
            driver.apply(HostChange(**fields))
        elif action == "erase":
            driver.erase(argument)
        else:
            observation = driver.observe()
    except (Exception, Interrupted, NotRecorded) as raised:
        error = raised
    return Replayed(action, argument, observation, error, manager.difference(error))


@dataclass
class _Context:
    fabric_name: str
    transport: httpx.BaseTransport
    state: Json = field(default_factory=dict)
    adopted: Mapping[str, str | None] = field(default_factory=dict)

    def secret(self, reference: SecretRef) -> str:
        return "replayed"

    def pause(self, seconds: float = 0) -> None:
        pass

    def recall(self) -> Json:
        return dict(json.loads(json.dumps(self.state)))

    def remember(self, state: Json) -> None:
        self.state = state


class _Manager:
    """Answers by method and path, since a driver may send its reads in any order."""

    def __init__(self, recording: Json) -> None:
        self._bodies = recording["bodies"]
        # What the driver had in a cache at the site, it gets from a later reading of the fabric.
        exchanges = [each for call in recording["calls"] for each in call["exchanges"]]
        reads = (each for each in exchanges if (each["method"], each["status"]) == ("GET", 200))
        self._latest = {("GET", each["path"]): each for each in reversed(list(reads))}
        self._waiting: dict[tuple[str, str], deque[Json]] = {}

    def begin(self, call: Json) -> None:
        self._error, self._repeats, self.is_closing = call["error"], 0, False
        for key, waiting in self._waiting.items():
            while waiting:
                self._take(key)
        self._waiting = defaultdict(deque)
        for exchange in call["exchanges"]:
            self._waiting[exchange["method"], exchange["path"]].append(exchange)

    def _take(self, key: tuple[str, str]) -> None:
        exchange = self._waiting[key].popleft()
        if exchange["status"] != httpx.codes.NOT_MODIFIED:  # Otherwise the last reply still holds.
            self._latest[key] = exchange

    def answer(self, request: httpx.Request) -> httpx.Response:
        key = request.method, request.url.raw_path.decode()
        if self._waiting[key]:
            self._take(key)
        elif self.is_closing:
            return httpx.Response(204)
        elif self._error and self._error["type"] == "Interrupted":
            raise Interrupted("the call was interrupted here")
        elif not (key[0] == "GET" or _is_for_a_session(key)):
            raise NotRecorded(" ".join(key))
        elif self._repeats > _MOST_REPEATS:
            raise FabricTimeout(f"the reply to GET {key[1]} never changes")
        else:
            self._repeats += 1
        if (exchange := self._latest.get(key)) is None:
            raise NotRecorded(" ".join(key))
        if exchange["status"] is None:
            raise getattr(httpx, exchange["error"], httpx.ReadError)("as recorded", request=request)
        body = "" if exchange["received"] is None else self._bodies[exchange["received"]]
        content = body if isinstance(body, str) else json.dumps(body)
        return httpx.Response(exchange["status"], headers=exchange["headers"], content=content)

    def difference(self, error: BaseException | None) -> str | None:
        if isinstance(error, NotRecorded):
            return f"it sent {error}, which it did not at the site"
        for key, waiting in self._waiting.items():
            if waiting and key[0] != "GET" and not _is_for_a_session(key):
                return f"it did not send {' '.join(key)}"
        then, now = self._error and self._error["type"], error and error_type(error)
        if then != now:
            return f"it ended with {now or 'no error'}, and at the site with {then or 'no error'}"
        return None


def _is_for_a_session(key: tuple[str, str]) -> bool:
    """When a driver logs in and out depends on what it did before the recording began."""
    return "/sessions" in key[1].lower()


def main(path: str) -> int:
    differences = 0
    for recording in load(path):
        print(f"{recording['kind']} on {recording['fabric']}: {recording['reason']}")
        calls = run(recording)
        for call in (call for call in calls if call.difference):
            print(f"  {call.action} {call.argument or ''}: {call.difference}")
            differences += 1
        print(f"  {sum(not call.difference for call in calls)} of {len(calls)} calls as recorded")
    return 1 if differences else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m rackweave.drivers.replay BUNDLE")
    sys.exit(main(sys.argv[1]))
