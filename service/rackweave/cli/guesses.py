"""The words that people bring from other tools, and the commands that they probably mean.

A guess runs only if its command just reads. Any other is answered with the command to type, since
the two may differ in ways that lose work: `extend 2h` would add time, and `renew` may take it away.
"""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

LISTING = ("list", "ls", "ps")
_SHOWING = ("show", "get", "describe", "inspect", "info", "status", "view")
_LOGS = ("logs", "log", "tail")
_READING = {
    "logs": "job logs",
    "log": "job logs",
    "tail": "job logs",
    "nodes": "host list",
    "gpus": "device list --kind gpu",
    "drives": "device list --kind nvme",
    "compositions": "list",
    "history": "events",
}

_MEANINGS = {
    # What is typed, and the commands that may be meant, wherever there is one of that name.
    "create new add make up start launch alloc allocate register": (
        "compose, run, create, add, map, set"
    ),
    "free top": "capacity",
    "rm remove delete del destroy down free terminate": (
        "release, job cancel, volume delete, remove, delete, revoke, unmap, cancel, disable, "
        "delete-outputs"
    ),
    "wipe format": "device erase, erase",
    "composition": "list, show, compose, resize, release",
    "stop kill cancel abort": "job cancel, release, cancel, disable, pause",
    "extend prolong": "renew",
    "edit update modify change set config configure": "resize, renew, set, configure, label",
    "scale grow shrink expand resize": "resize, grow",
    "submit train": "run",
    "exec shell connect": "ssh",
    "reserve book": "compose",
    "drain cordon": "host disable, device disable, disable",
    "undrain uncordon": "host enable, device enable, enable",
    "mount": "volume attach, attach",
    "unmount umount": "volume detach, detach",
    "download cp": "job fetch, fetch, export",
    "quota quotas": "project show",
    "signin": "login",
}
# What is typed in a group, for a command that is not in it.
_OUTSIDE = {"job": ("run submit start create", "run"), "host": ("add create register join", "join")}
CAUTIONS = {
    "rackweave renew": "Its --lease counts from now, and is not added to the time that is left."
}


def group_named(word: str, commands: Collection[str]) -> str | None:
    """The command that a word names, in the singular or the plural."""
    return next((name for name in (word, word.removesuffix("s")) if name in commands), None)


def reading(word: str, has_name: bool, commands: Collection[str]) -> list[str] | None:
    """The command to run for a word, if the word asks only to read and there is such a command."""
    meant = [_READING.get(word, "")]
    if word in _SHOWING and has_name:
        meant += ["show", "report"]
    elif word in (*LISTING, *_SHOWING):
        meant.append("list")
    elif word in _LOGS:
        meant += _LOGS
    return next((each.split() for each in meant if each.partition(" ")[0] in commands), None)


def outside(group: str, word: str) -> str | None:
    """The top-level command that a word in a group stands for, such as `run` for `job submit`."""
    typed, meant = _OUTSIDE.get(group, ("", None))
    return meant if word in typed.split() else None


def meanings(word: str, commands: Collection[str], otherwise: Sequence[str] = ()) -> list[str]:
    """The commands that a word may stand for; else `otherwise`; else those spelt nearly like it."""
    listed = (meant for typed, meant in _MEANINGS.items() if word in typed.split())
    found = [each for meant in listed for each in meant.split(", ") if each.split()[0] in commands]
    return found or [*otherwise] or get_close_matches(word, commands, cutoff=0.7)
