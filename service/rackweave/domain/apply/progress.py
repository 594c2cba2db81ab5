"""The rules by which the CLI and the console carry out a `RackDifference`.

Both make each step's API call and then follow the resource in its reply, so all is JSON here.
"""

from urllib.parse import unquote

from rackweave.domain.apply.wording import Json
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.states import AttachmentState, CompositionState


class StepFailed(Exception):
    """The step's call was accepted, but did not lead to what the file asks for."""


def effects(difference: Json) -> list[object]:
    """What the user agrees to. It omits which free devices are chosen, which often changes."""
    return [
        [step["call"], step["detached"], step["erased"], step["warnings"], bool(step["attached"])]
        for step in difference["steps"]
    ]


def path_of(step: Json) -> list[str]:
    """The parts of the path of the step's call, after `/v1`."""
    return [unquote(part) for part in step["call"]["path"].removeprefix("/v1/").split("/")]


def require_unchanged(step: Json, composition: Json) -> None:
    """Refuse a step with `holds` if its composition has other devices by now."""
    held = {device["id"] for node in composition["nodes"] for device in node["devices"]}
    if held != set(step["holds"]):
        message = f"{step['name']} has changed since the steps were worked out"
        raise Refusal(Code.WRONG_STATE, message)


def collection_of(step: Json, resource: Json) -> str:
    """The path under which to follow the resource that the step's call has answered with."""
    if step["until_attachment"]:
        return f"volumes/{resource['volume_id']}/attachments"
    return "compositions"


def is_over(step: Json, resource: Json) -> bool:
    if not (until := step["until_attachment"] or step["until"]):
        return True
    states = AttachmentState if step["until_attachment"] else CompositionState
    return resource["state"] in {*until, *(state.value for state in states if state.settled)}


def status(step: Json, resource: Json) -> str:
    """The state of the composition or the attachment that the step waits for, with its reason."""
    reason = resource["reason"]
    if step["until_attachment"]:
        return f"{resource['volume']} is {resource['state']}" + (f": {reason}" if reason else "")
    return str(resource["state"]) + (f" ({reason})" if reason else "")


def outcome(step: Json, resource: Json) -> str:
    """Describe how a step that is over has ended, or raise StepFailed."""
    if step["action"] == "configure_fabric" and resource["error"]:
        raise StepFailed(f"{step['name']} has its new settings, but {resource['error']}")
    if until := step["until_attachment"]:
        if resource["state"] not in until:
            raise StepFailed(f"{resource['composition']}: {status(step, resource)}")
    elif until := step["until"]:
        is_undone = resource["rolled_back"] and step["call"]["method"] != "GET"
        if resource["state"] not in until or is_undone:
            raise StepFailed(f"{step['name']}: {resource['reason'] or resource['state']}")
    return status(step, resource) if until else "done"
