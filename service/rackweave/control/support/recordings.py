"""Storing a driver's recorded exchanges in the database, where any server can read them."""

import base64
import json
import logging
import zlib
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, Protocol

from rackweave import store
from rackweave.control.reconciler.credentials import Credentials
from rackweave.domain.common.ids import new_id
from rackweave.drivers.recording import Recording, hide_labelled_secrets
from rackweave.store.database import Database
from rackweave.store.records.support import RecordingRecord

log = logging.getLogger(__name__)

Kind = Literal["registration", "trial", "failure"]

# Each kind has its own limit, so that a fabric that keeps failing cannot push out a trial.
_MOST_KEPT = {"registration": 5, "trial": 30, "failure": 15}
_MOST_FAILURES_AN_HOUR = 3


class _Fabric(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def driver(self) -> str: ...

    @property
    def config(self) -> Mapping[str, Any]: ...


def keep(
    database: Database,
    kind: Kind,
    fabric: _Fabric,
    reason: str,
    recording: Recording,
    credentials: Credentials,
) -> None:
    """Store the recording, unless it is empty or repeats a recent failure. This never raises."""
    reason = hide_labelled_secrets(reason)
    try:
        if not recording or (kind == "failure" and _is_known(database, fabric.name, reason)):
            return
        content = json.dumps(recording.export(credentials.given_out)).encode()
        packed = base64.b64encode(zlib.compress(content)).decode()
        database.write(
            lambda tx: store.support.add_recording(
                tx,
                RecordingRecord(
                    id=new_id("rec"),
                    kind=kind,
                    fabric=fabric.name,
                    driver=fabric.driver,
                    config=fabric.config,
                    reason=reason,
                    content=packed,
                    created_at=tx.now,
                ),
                _MOST_KEPT[kind],
            )
        )
    except Exception:  # The work that was recorded matters more than its recording.
        log.exception("cannot keep the recorded exchange with fabric %s", fabric.name)


def _is_known(database: Database, fabric: str, reason: str) -> bool:
    since = datetime.now(UTC) - timedelta(hours=1)
    recent = database.read_autocommit(store.support.recent_reasons, "failure", fabric, since)
    return reason in recent or len(recent) >= _MOST_FAILURES_AN_HOUR


def unpack(record: RecordingRecord) -> bytes:
    return zlib.decompress(base64.b64decode(record.content))
