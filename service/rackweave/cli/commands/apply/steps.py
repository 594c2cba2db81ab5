"""Carrying out one step of `apply`, by calling the API route that the step names."""

from urllib.parse import unquote

from rackweave.cli.commands.compositions.following import follow
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.output import progress
from rackweave.cli.output.compositions import print_warnings
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.states import AttachmentState
from rackweave.remote import Json, Remote

_ATTACHMENT_SETTLED = {state.value for state in AttachmentState if state.settled}


def run(remote: Remote, step: Json, wait_timeout: float | None) -> str:
    """Run the step, wait until it ends, and return a description of the outcome."""
    call = step["call"]
    path = [unquote(part) for part in call["path"].removeprefix("/v1/").split("/")]
    if step["holds"] is not None:
        nodes = remote.call("GET", *path)["nodes"]
        if {device["id"] for node in nodes for device in node["devices"]} != set(step["holds"]):
            message = f"{step['name']} has changed since the steps were worked out"
            raise Refusal(Code.WRONG_STATE, message)
    reply = remote.call(call["method"], *path, body=call["body"], **call["query"])
    if until := step["until_attachment"]:
        return _follow_attachment(remote, reply, until, wait_timeout)
    if step["action"] == "configure_fabric" and reply["error"]:
        raise Unsuccessful(f"{step['name']} has its new settings, but {reply['error']}")
    if not step["until"]:
        return "done"
    ended = follow(remote, reply, wait_timeout, also_until=step["until"])
    print_warnings(ended)
    if ended["state"] not in step["until"] or (ended["rolled_back"] and call["method"] != "GET"):
        raise Unsuccessful(f"{step['name']}: {ended['reason'] or ended['state']}")
    return str(ended["state"]) + (f" ({ended['reason']})" if ended["reason"] else "")


def _follow_attachment(
    remote: Remote, first: Json, until: list[str], wait_timeout: float | None
) -> str:
    def describe(attachment: Json) -> str:
        reason = f": {attachment['reason']}" if attachment["reason"] else ""
        return f"{attachment['volume']} is {attachment['state']}{reason}"

    path = f"volumes/{first['volume_id']}/attachments"
    settled = progress.in_state(*until, *_ATTACHMENT_SETTLED)
    ended = progress.follow(
        remote, path, first, lambda a: (describe(a), 0, None), settled, wait_timeout
    )
    if ended["state"] not in until:
        raise Unsuccessful(f"{ended['composition']}: {describe(ended)}")
    return describe(ended)
