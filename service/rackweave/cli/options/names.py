"""Tab completion for the names of things, most of which come from the server."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

import typer

from rackweave.remote import Remote

TIMEOUT_SECONDS = 1.5

_LATEST = 50
# The completion scripts insert a word unquoted, and zsh evaluates it, so offer only safe words.
_NEEDS_NO_QUOTES = re.compile(r"[\w.+/@-]+", re.ASCII)

Completer = Callable[[typer.Context], list[str]]


def _completer(find: Callable[[typer.Context], Iterable[str]]) -> Completer:
    def complete(context: typer.Context) -> list[str]:
        found: list[str] = []

        def gather() -> None:
            with suppress(Exception):  # Stay silent: running the command will report the error.
                for name in find(context):
                    found.append(name)

        # A thread gives one time limit to the DNS lookup, the connection and all the pages.
        lookup = threading.Thread(target=gather, daemon=True)
        lookup.start()
        lookup.join(TIMEOUT_SECONDS)
        return [name for name in dict.fromkeys(found[:]) if _NEEDS_NO_QUOTES.fullmatch(name)]

    return complete


def _listed(path: str, *within: str, field: str = "name", **only: str) -> Completer:
    """Complete from `/v1/<path>`, filtered by the options `within` that are already typed."""

    def find(context: typer.Context) -> Iterator[str]:
        typed = {option: context.params.get(option) for option in within}
        return (item[field] for item in Remote.from_environment().items(path, **typed, **only))

    return _completer(find)


def _latest(*path: str, field: str) -> Completer:
    """Complete from only the newest items of a list that grows without limit."""

    def find(context: typer.Context) -> Iterator[str]:
        items = Remote.from_environment().items(*path, order="newest", limit=_LATEST)
        return (item[field] for item in islice(items, _LATEST))

    return _completer(find)


def _experiments(context: typer.Context) -> Iterator[str]:
    suite = Remote.from_environment().call("GET", "suites", context.params["suite"])
    return (experiment["name"] for experiment in suite["experiments"])


def _topologies(context: typer.Context) -> Iterable[str]:
    from rackweave.simulator.topology import bundled_files

    return bundled_files()


def _drivers(context: typer.Context) -> Iterable[str]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group="rackweave.drivers").names)


def choices(words: Iterable[str]) -> Completer:
    """Complete from fixed words, for an option that also accepts a comma-separated list."""
    return _completer(lambda context: map(str, words))


compositions = _listed("compositions", "project")
devices = _listed("devices", "fabric")
fabrics = _listed("fabrics")
hosts = _listed("hosts", "fabric")
switches = _listed("switches", "fabric")
models = _listed("capacity", "fabric", "kind", field="model")
gpu_models = _listed("capacity", "fabric", field="model", kind="gpu")
notification_routes = _listed("notification-routes")
profiles = _listed("profiles")
projects = _listed("projects")
suites = _listed("suites")
tokens = _listed("tokens")
users = _listed("users")
volumes = _listed("volumes", "project")
baselines = _listed("baselines", field="benchmark_id")
benchmarks = _latest("exports", "benchmarks", field="id")
jobs = _latest("jobs", field="id")
sweeps = _latest("sweeps", field="name")
experiments = _completer(_experiments)
topologies = _completer(_topologies)
drivers = _completer(_drivers)
