"""`check`, which tests the GPUs of a composition."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.commands.jobs import benchmarks
from rackweave.cli.errors.exits import Unsuccessful
from rackweave.cli.options import AsJson, WaitTimeout, names, times
from rackweave.cli.output import checks, jobs
from rackweave.cli.request import connect, given
from rackweave.remote import Json


def check(
    composition: Annotated[
        str, typer.Argument(help="A composition's name or id.", autocompletion=names.compositions)
    ],
    burn_in: Annotated[int | None, times.length(help="Keep them under load this long.")] = None,
    node: Annotated[int | None, typer.Option(help="Only this node, from 0. Default: all.")] = None,
    wait_timeout: WaitTimeout = None,
    as_json: AsJson = False,
) -> None:
    """A faulty GPU is taken out of service. The exit status is 0 only if every GPU passes."""
    remote = connect()
    found = remote.call("GET", "compositions", composition)
    body = given(composition=found["id"], workload="check", burn_in_seconds=burn_in or None)
    indexes = range(found["node_count"]) if node is None else [node]
    runs = [remote.call("POST", "benchmarks", body=body | {"node": index}) for index in indexes]
    started = ", ".join(run["id"] for run in runs)
    output.note(f"started {started}. Ctrl-C leaves it running; `benchmark cancel` ends it")
    runs = [benchmarks.follow(remote, run, output.note, wait_timeout) for run in runs]
    if as_json:
        output.table(runs, {}, True, "")
    else:
        for run in runs:
            _print(run)
    if problems := [problem for run in runs for problem in _problems(run)]:
        raise Unsuccessful("; ".join(problems))


def _print(run: Json) -> None:
    if result := run["result"]:
        where = f"{run['hosts'][0]}: {result['check']['verdict']}, in {result['seconds']:,.0f} s"
        stand_in = f" (simulated, on {jobs.ran_on(result)})" * result["simulated_fabric"]
        output.say(where + stand_in)
        checks.print_report(result)


def _problems(run: Json) -> list[str]:
    if not (result := run["result"]):
        return [f"the check on {run['hosts'][0]} {run['state']}: {run['reason']}"]
    gpus = [gpu for gpu in result["check"]["gpus"] if gpu["verdict"] != "passed"]
    unfinished = [f"the peer links on {run['hosts'][0]} are untested"] * bool(result["peer_error"])
    return [f"{gpu['device']} is {gpu['verdict']}" for gpu in gpus] + unfinished
