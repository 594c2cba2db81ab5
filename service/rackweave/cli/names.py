"""What a Tab offers: the names of things, most of which only the server knows."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

import typer

from rackweave.remote import Remote
from rackweave.settings import ClientSettings

PATIENCE_SECONDS = 1.5

_LATEST = 50
# The shells' scripts put a word on the line as it is, and zsh's evaluates it.
_NEEDS_NO_QUOTES = re.compile(r"[\w.+/@-]+", re.ASCII)

Completer = Callable[[typer.Context], list[str]]


def _offer(find: Callable[[typer.Context], Iterable[str]]) -> Completer:
    def complete(context: typer.Context) -> list[str]:
        found: list[str] = []

        def gather() -> None:
            with suppress(Exception):  # Whatever went wrong, the command itself will say so.
                for name in find(context):
                    found.append(name)

        # One limit for it all: looking up the address, connecting, and every page.
        asking = threading.Thread(target=gather, daemon=True)
        asking.start()
        asking.join(PATIENCE_SECONDS)
        return [name for name in dict.fromkeys(found[:]) if _NEEDS_NO_QUOTES.fullmatch(name)]

    return complete


def _remote() -> Remote:
    return Remote.of(ClientSettings.load())


def _listed(path: str, *within: str, field: str = "name", **only: str) -> Completer:
    """`within` are the options that narrow the list, if they were typed before."""

    def find(context: typer.Context) -> Iterator[str]:
        typed = {option: context.params.get(option) for option in within}
        return (item[field] for item in _remote().items(path, **typed, **only))

    return _offer(find)


def _latest(*path: str, field: str) -> Completer:
    """Of a history, which has no end."""

    def find(context: typer.Context) -> Iterator[str]:
        items = _remote().items(*path, order="newest", limit=_LATEST)
        return (item[field] for item in islice(items, _LATEST))

    return _offer(find)


def _experiments(context: typer.Context) -> Iterator[str]:
    suite = _remote().call("GET", "suites", context.params["suite"])
    return (experiment["name"] for experiment in suite["experiments"])


def _topologies(context: typer.Context) -> Iterable[str]:
    from rackweave.simulator.topology import bundled_files

    return bundled_files()


def _drivers(context: typer.Context) -> Iterable[str]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group="rackweave.drivers").names)


def among(words: Iterable[str]) -> Completer:
    """For an option that also takes a list of them, and so cannot be a plain choice."""
    return _offer(lambda context: map(str, words))


compositions = _listed("compositions", "project")
devices = _listed("devices", "fabric")
fabrics = _listed("fabrics")
hosts = _listed("hosts", "fabric")
switches = _listed("switches", "fabric")
models = _listed("capacity", "fabric", "kind", field="model")
gpu_models = _listed("capacity", "fabric", field="model", kind="gpu")
profiles = _listed("profiles")
projects = _listed("projects")
suites = _listed("suites")
tokens = _listed("tokens")
volumes = _listed("volumes", "project")
baselines = _listed("baselines", field="benchmark_id")
benchmarks = _latest("exports", "benchmarks", field="id")
sweeps = _latest("sweeps", field="name")
experiments = _offer(_experiments)
topologies = _offer(_topologies)
drivers = _offer(_drivers)
