"""Logging for a server or an agent: JSON for a log collector, or text for a person."""

import json
import logging
import sys
import threading
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from rackweave.domain.common.printable import printable

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
"""The id of the request being served. Tasks and worker threads inherit it."""

_encode = json.JSONEncoder(separators=(",", ":"), default=str).encode


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    """The fields passed as `extra={"fields": ...}`, and the request's id."""
    fields = {**getattr(record, "fields", {}), "request_id": request_id.get()}
    return {name: value for name, value in fields.items() if value is not None}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip(),
            **_fields(record),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return _encode(line)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))

    def formatMessage(self, record: logging.LogRecord) -> str:
        words = [self.formatTime(record), record.levelname, record.message.strip()]
        return " ".join([*words, *(f"{name}={value}" for name, value in _fields(record).items())])


def configure(form: str, level: str) -> None:
    """Log to standard error in one format, including warnings and threads' uncaught errors."""
    readable = form == "text" or (form == "auto" and sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(TextFormatter() if readable else JsonFormatter())
    ours = logging.getLevelNamesMapping()[level.upper()]
    handler.setLevel(ours)
    # Libraries log only warnings and above: their lower levels show URLs, headers and SQL.
    logging.basicConfig(handlers=[handler], level=max(ours, logging.WARNING))
    logging.getLogger("rackweave").setLevel(ours)
    logging.captureWarnings(True)
    threading.excepthook = _thread_failed


def _thread_failed(failure: threading.ExceptHookArgs) -> None:
    logging.getLogger(__name__).error("a thread failed", exc_info=failure.exc_value)
