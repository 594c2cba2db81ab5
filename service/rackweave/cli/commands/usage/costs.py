"""`cost`: a month's GPU-hours and cost."""

import json
from collections.abc import Callable
from decimal import Decimal
from enum import StrEnum
from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson, InProject, expand_options
from rackweave.cli.options.owners import Whose
from rackweave.cli.output import exports
from rackweave.cli.output.exports import InFormat, ToFile
from rackweave.cli.request import connect
from rackweave.remote import Json


class By(StrEnum):
    PROJECT = "project"
    PERSON = "person"
    MODEL = "model"


@expand_options
def cost(
    whose: Whose,
    month: Annotated[
        str | None, typer.Option(metavar="YYYY-MM", help="Default: this month so far.")
    ] = None,
    by: Annotated[By, typer.Option(help="What has a row in the table.")] = By.PERSON,
    project: InProject = None,
    as_json: AsJson = False,
    chosen: InFormat = None,
    file: ToFile = None,
) -> None:
    remote = connect()
    query: Json = {"month": month, "project": project, "owner": whose.person}
    if exports.is_json(chosen or (exports.Format.JSON if as_json else None), file):
        report = remote.call("GET", "costs", **query)
        exports.write(iter([json.dumps(report, indent=2) + "\n"]), file)
    elif chosen or file:
        exports.write_csv(remote.text("exports", "costs.csv", **query), file)
    else:
        _print(remote.call("GET", "costs", **query), by)


def _print(report: Json, by: By) -> None:
    period = report["month"] + ("" if report["complete"] else " so far")
    output.say(f"{period}, in the time zone {report['time_zone']}")
    total = report["total"]
    rows = report["lines"] and [*_rows(report, by), {"project": "(total)", **total}]
    unit = f" ({report['currency']})" if report["currency"] else ""
    columns: dict[str, str | Callable[[Json], object]] = {"project": "project"}
    if by is not By.PROJECT:
        columns["owner"] = lambda row: (row["owner"] or "(the project)") if "owner" in row else None
    if by is By.MODEL:
        columns["devices"] = lambda row: row.get("kind") and f"{row['kind']}:{row['model']}"
        columns |= {"hours": _amount("hours"), "per hour": _amount("per_hour")}
    else:
        columns["GPU-hours"] = _amount("gpu_hours")
    columns[f"cost{unit}"] = lambda row: _amount("cost")(row) or "no price"
    if by is not By.MODEL and Decimal(total["unpriced_hours"]):
        columns["device-hours with no price"] = _amount("unpriced_hours")
    output.table(rows, columns, False, "nothing was held in that month")
    if any(line["cost"] is None for line in report["lines"]):
        output.note("the cost leaves out hours that have no price; an admin can set one")


def _rows(report: Json, by: By) -> list[Json]:
    if by is By.PERSON:
        return [project | owner for project in report["projects"] for owner in project["owners"]]
    return list(report["lines" if by is By.MODEL else "projects"])


def _amount(field: str) -> Callable[[Json], str | None]:
    return lambda row: row.get(field) and f"{Decimal(row[field]):,}"
