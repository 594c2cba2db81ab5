"""The price commands."""

from typing import Annotated

import typer

from rackweave.cli import output
from rackweave.cli.options import AsJson
from rackweave.cli.request import connect, given

app = typer.Typer()

_PRICE: output.Columns = {
    "devices": lambda p: ":".join(filter(None, (p["kind"], p["model"]))),
    "per hour": lambda p: f"{p['per_hour']} {p['currency']}",
    "from": lambda p: output.local_time("starts_at")(p) or "the beginning",
    "until": output.local_time("ends_at"),
    "set by": "created_by",
    "id": "id",
}


@app.command("set")
def set_price(
    devices: Annotated[
        str, typer.Argument(metavar="KIND[:MODEL]", help="A model's price wins over its kind's.")
    ],
    per_hour: Annotated[
        str, typer.Argument(metavar="AMOUNT", help="For one device for an hour, such as 1.20.")
    ],
    currency: Annotated[
        str | None, typer.Option(metavar="CODE", help="Such as EUR. The first price needs it.")
    ] = None,
    starts_on: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="YYYY-MM-DD",
            help="A day in the site's time zone for costs. Default: now or, for devices that have "
            "never had a price, the whole past too.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Set a price (for admins). A month that has ended keeps the prices that it had."""
    kind, _, model = (part.strip() for part in devices.partition(":"))
    body = given(
        kind=kind, model=model or None, per_hour=per_hour, currency=currency, starts_on=starts_on
    )
    output.details(connect().call("POST", "prices", body=body), _PRICE, as_json)


@app.command("list")
def list_prices(as_json: AsJson = False) -> None:
    """List past, present and future prices."""
    output.table(connect().items("prices"), _PRICE, as_json, "no price is set")


@app.command("remove")
def remove_price(
    price: Annotated[str, typer.Argument(metavar="ID", help="From `rackweave price list`.")],
) -> None:
    """Take back a price that applies to no past month, or is less than a day old (for admins)."""
    connect().call("DELETE", "prices", price)
    output.say(f"removed {price}")
