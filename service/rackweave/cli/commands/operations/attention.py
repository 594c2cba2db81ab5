"""`attention`: the problems that need a person."""

from itertools import islice
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson
from rackweave.cli.request import connect


def attention(
    first: Annotated[int, typer.Option(min=1, max=10**9, help="How many to show.")] = 50,
    as_json: AsJson = False,
) -> None:
    concerns = connect().items("attention", limit=min(first + 1, 1000))
    shown = list(islice(concerns, first))
    if as_json:
        output.print_json(shown)
    elif not shown:
        output.note("nothing needs attention")
    else:
        for concern in shown:
            where = concern["project"] or concern["fabric"]
            subject = concern["subject"] + (f" in {where}" if where else "")
            time = output.local_time("time")(concern)
            output.say(
                f"{concern['severity']:8}  {concern['kind'].replace('_', ' ')}: {subject}"
                + (f" ({time})" if time else "")
            )
            for line in (concern["cause"], concern["advice"], f"$ {concern['command']}"):
                output.say(f"{'':10}{output.with_local_times(line)}")
    if next(concerns, None):
        output.note("there are more; give a larger --first")
