"""`list` and `show`."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson, Existing, InFabric, InProject, expand_options
from rackweave.cli.options.owners import Whose
from rackweave.cli.output.compositions import (
    count_by_kind,
    describe_request,
    first_few,
    print_composition,
)
from rackweave.cli.output.logins import print_logins
from rackweave.cli.request import connect
from rackweave.domain.states import CompositionState
from rackweave.remote import Json


def _hosts(composition: Json) -> str:
    nodes = composition["nodes"]
    spans = len({node["fabric"] for node in nodes}) > 1
    return first_few([f"{n['fabric']}/{n['host']}" if spans else n["host"] for n in nodes])


@expand_options
def list_compositions(
    whose: Whose,
    state: Annotated[
        CompositionState | None, typer.Option(help="Only in this state. Default: all but released.")
    ] = None,
    project: InProject = None,
    fabric: InFabric = None,
    awaited: Annotated[
        bool, typer.Option("--awaited", help="Only those that hold what the queue waits for.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    columns: output.Columns = {
        **output.fields("name", "project", "owner", "state"),
        "hosts": _hosts,
        "each node": lambda c: (
            count_by_kind(c["nodes"][0]["devices"])
            if c["nodes"]
            else describe_request(c["request"])
        ),
        "expires": output.local_time("expires_at"),
        "id": "id",
    }
    items = connect().items(
        "compositions",
        state=state,
        project=project,
        fabric=fabric,
        owner=whose.person,
        awaited=awaited or None,
    )
    output.table(items, columns, as_json, "no compositions; make one with `rackweave compose`")


def show(name: Existing, project: InProject = None, as_json: AsJson = False) -> None:
    remote = connect()
    composition = remote.call("GET", "compositions", name, project=project)
    print_composition(composition, as_json)
    if not as_json:
        print_logins(remote, composition)
