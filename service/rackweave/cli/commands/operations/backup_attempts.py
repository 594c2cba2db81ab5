"""`backups`: how the latest backups went. Unlike `backup`, it asks a server."""

from rackweave.cli import output
from rackweave.cli.options import AsJson
from rackweave.cli.request import connect
from rackweave.domain.common import sizes

_COLUMNS: output.Columns = {
    "ended": output.local_time("ended_at"),
    "machine": "machine",
    "by timer": "by_timer",
    "size": lambda attempt: attempt["size_bytes"] and sizes.humanize(attempt["size_bytes"]),
    "outcome": lambda attempt: f"failed: {why}" if (why := attempt["error"]) else attempt["file"],
}


def list_attempts(as_json: AsJson = False) -> None:
    output.table(connect().items("backup-attempts"), _COLUMNS, as_json, "no backup is on record")
