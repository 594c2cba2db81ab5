"""Keeping final job reports on disk until the server has them, since a result may cost hours."""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from rackweave.common import durable
from rackweave.remote import Json

log = logging.getLogger(__name__)


class FinalReport(BaseModel):
    """A job's last report. A newer agent may read it from disk, so new fields need defaults."""

    benchmark_id: str
    instance: str
    """The agent process that ran the job. The server accepts reports only under this id."""
    lines: list[str]
    lines_sent: int
    lines_omitted: int = 0
    """How many of the lines that were sent are no longer in `lines`."""
    outcome: Json


class Outbox:
    def __init__(self, data_dir: Path, fabric: str, host: str) -> None:
        # One folder for each host, since several agents may share a data directory.
        self._folder = data_dir / "outbox" / _file_name(f"{fabric}@{host}")

    def save(self, report: FinalReport) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with durable.replacing(self._path(report)) as file:
                file.write(json.dumps(dict(report)).encode())
        except OSError as error:
            log.warning("the final report of %s is only in memory: %s", report.benchmark_id, error)

    def pending(self) -> Iterator[FinalReport]:
        for path in sorted(self._folder.glob("*.json")):
            try:
                yield FinalReport.model_validate(json.loads(path.read_bytes()))
            except (OSError, ValueError):
                log.warning("%s cannot be read, and is left where it is", path)

    def remove(self, report: FinalReport) -> None:
        with suppress(OSError):  # At worst it is delivered again, which changes nothing.
            self._path(report).unlink()

    def _path(self, report: FinalReport) -> Path:
        return self._folder / f"{_file_name(report.benchmark_id)}.json"


def _file_name(name: str) -> str:
    """Make a name from the server safe as a file name, so that it cannot point elsewhere."""
    return name.replace("/", "_")
