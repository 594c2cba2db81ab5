"""Carrying out one step of a difference, through the ordinary route that it names."""

from rackweave.cli import exits, waiting
from rackweave.cli.composition_output import print_warnings
from rackweave.cli.compositions import SETTLED, status_of
from rackweave.cli.exits import Unsuccessful
from rackweave.domain.errors import Code, Refusal
from rackweave.remote import Json, Remote, RemoteError


def take(remote: Remote, step: Json, patience: float | None) -> str:
    """Returns how it ended, once it has."""
    call = step["call"]
    path = call["path"].removeprefix("/v1/").split("/")
    if step["holds"] is not None:
        nodes = remote.call("GET", *path)["nodes"]
        if {device["id"] for node in nodes for device in node["devices"]} != set(step["holds"]):
            message = f"{step['name']} has changed since the steps were worked out"
            raise Refusal(Code.WRONG_STATE, message)
    reply = remote.call(call["method"], *path, body=call["body"], **call["query"])
    if not step["until"]:
        return "done"
    ended = waiting.follow(
        reply,
        lambda: remote.call("GET", "compositions", reply["id"], wait=waiting.ROUND_SECONDS),
        lambda latest: latest["state"] in {*step["until"], *SETTLED},
        status_of,
        patience,
    )
    print_warnings(ended)
    if ended["state"] not in step["until"] or (ended["rolled_back"] and call["method"] != "GET"):
        raise Unsuccessful(f"{step['name']}: {ended['reason'] or ended['state']}")
    return str(ended["state"]) + (f" ({ended['reason']})" if ended["reason"] else "")


def as_unsuccessful(error: Refusal | RemoteError | Unsuccessful) -> Unsuccessful:
    if isinstance(error, Unsuccessful):
        return error
    return Unsuccessful(str(error), exits.for_code(error.code))
