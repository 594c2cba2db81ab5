"""`search`: finding anything by its name, serial or label."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson
from rackweave.cli.request import connect
from rackweave.domain.search import MOST_HITS, USUAL_HITS, SearchKind


def search(
    text: Annotated[
        str, typer.Argument(help="An id, or a part of a name, serial or label, in any letter case.")
    ],
    kind: Annotated[SearchKind | None, typer.Option(help="Only of this kind.")] = None,
    limit: Annotated[
        int, typer.Option(min=1, max=MOST_HITS, help="The most to show of each kind.")
    ] = USUAL_HITS,
    as_json: AsJson = False,
) -> None:
    found = connect().call("GET", "search", q=text, kind=kind, limit=limit)
    if as_json:
        output.print_json(found)
    elif not found["items"]:
        output.note(f"nothing has '{text}' in its name, serial or labels")
    else:
        columns = output.fields("kind", "name", "state", "fabric", "project", "matched", "id")
        output.sparse_table(found["items"], columns)
        if more := ", ".join(found["more"]):
            output.note(f"there are more of the kind {more}; give more text, or a larger --limit")
