"""Carrying out one step of `apply`, by calling the API route that the step names."""

from functools import partial

from rackweave.cli.commands.compositions.following import follow
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.output import progress as display
from rackweave.cli.output.compositions import print_warnings
from rackweave.domain.apply import progress
from rackweave.remote import Json, Remote


def run(remote: Remote, step: Json, wait_timeout: float | None) -> str:
    """Run the step, wait until it ends, and return a description of the outcome."""
    call, path = step["call"], progress.path_of(step)
    if step["holds"] is not None:
        progress.require_unchanged(step, remote.call("GET", *path))
    resource = remote.call(call["method"], *path, body=call["body"], **call["query"])
    if step["until_attachment"]:
        resource = display.follow(
            remote,
            progress.collection_of(step, resource),
            resource,
            lambda attachment: (progress.status(step, attachment), 0, None),
            partial(progress.is_over, step),
            wait_timeout,
        )
    elif step["until"]:
        resource = follow(remote, resource, wait_timeout, also_until=step["until"])
        print_warnings(resource)
    try:
        return progress.outcome(step, resource)
    except progress.StepFailed as failure:
        raise Unsuccessful(str(failure)) from None
