"""Sends writes, and waits for the tasks that they start."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import chain, repeat

import httpx

from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import ChangeRefused
from rackweave.drivers.polling import poll
from rackweave.drivers.redfish.replies import Stale, refusal, warnings_in
from rackweave.drivers.redfish.resource import parse, resolve, uri_of
from rackweave.drivers.redfish.session import Session

_GONE = (404, 410)
_FAILED = ("Exception", "Killed", "Cancelled")


@dataclass(frozen=True)
class Outcome:
    confirmed: bool
    """False if the service accepted the write but kept no record of how it ended."""
    warnings: str = ""


@dataclass
class Writer:
    """Sends the writes for one subject, which is a host or a device.

    A task outlives the worker that started it. So its addresses are stored under the
    subject until it ends, and the next worker waits for it before it writes.
    """

    session: Session
    context: DriverContext
    subject: str
    task_seconds: float
    _stale_tags: set[str] = field(default_factory=set)

    def write(self, method: str, uri: str, body: object = None, etag: str | None = None) -> Outcome:
        what = f"{method} {uri}"
        if etag in self._stale_tags:
            # This ETag was refused but is still current. A proxy that compresses replies turns
            # a strong ETag into a weak one, so try the other form.
            etag = etag.removeprefix("W/") if etag.startswith("W/") else f"W/{etag}"
        reply = self.session.request(method, uri, body, etag)
        if reply.status_code == 202:
            addresses = _addresses_of_task(reply)
            self._remember(addresses)
            return self._wait_for_task(what, addresses, reply)
        if method == "DELETE" and reply.status_code in _GONE:
            return Outcome(confirmed=True)
        try:
            return self._outcome(what, reply)
        except Stale:
            self._stale_tags |= {etag} if etag else set()
            raise

    @property
    def has_task(self) -> bool:
        return self.subject in self._remembered()

    def resume(self, even_if_ended: bool = False) -> Outcome | None:
        """Wait for the task that an earlier call left running, if there is one.

        If the task has already ended, another task may have its address by now. So its result
        is returned only with `even_if_ended`.
        """
        addresses = self._remembered().get(self.subject)
        if not addresses:
            return None
        reply = self._read_task(addresses)
        if reply is None or not _is_running(reply):
            self._remember([])
            if not even_if_ended:
                return None
            return self._outcome("an earlier request", reply) if reply else Outcome(confirmed=False)
        return self._wait_for_task("an earlier request", addresses, reply)

    def _wait_for_task(self, what: str, addresses: list[str], first: httpx.Response) -> Outcome:
        """`first` is the reply that showed the task running. It may ask for a pause."""
        replies = chain([first], map(self._read_task, repeat(addresses)))
        reply = poll(
            self.context,
            lambda: next(replies),
            until=lambda reply: reply is None or not _is_running(reply),
            seconds=self.task_seconds,
            awaited=f"the task of {what}",
            min_pause=lambda reply: _retry_after(reply) if reply else None,
        )
        self._remember([])
        return self._outcome(what, reply) if reply else Outcome(confirmed=False)

    def _read_task(self, addresses: list[str]) -> httpx.Response | None:
        """Try each address: a task's monitor may vanish when it ends, while its record stays."""
        replies = (self.session.request("GET", address) for address in addresses)
        return next((reply for reply in replies if reply.status_code not in _GONE), None)

    def _outcome(self, what: str, reply: httpx.Response) -> Outcome:
        if not (reply.is_success or reply.status_code == 303):
            raise refusal(self.session, what, reply)
        body = parse(reply)
        warnings = warnings_in(self.session, body)
        if body and (body.text("TaskState") in _FAILED or body.text("TaskStatus") == "Critical"):
            raise ChangeRefused(f"the task of {what} failed: {warnings or 'no reason given'}")
        return Outcome(confirmed=True, warnings=warnings)

    def _remembered(self) -> dict[str, list[str]]:
        return dict(self.context.recall().get("tasks", {}))

    def _remember(self, addresses: list[str]) -> None:
        tasks = self._remembered() | {self.subject: addresses}
        self.context.remember(
            self.context.recall() | {"tasks": {key: task for key, task in tasks.items() if task}}
        )


def _addresses_of_task(reply: httpx.Response) -> list[str]:
    given = [reply.headers.get("Location")]
    if (task := parse(reply)) and task.text("TaskState"):
        given += [task.text("TaskMonitor"), task.text("@odata.id")]
    return list(dict.fromkeys(uri_of(resolve(reply.url, address)) for address in given if address))


def _is_running(reply: httpx.Response) -> bool:
    # All but 202 come from an overloaded service or its proxy, and say nothing about the task.
    if reply.status_code in (202, 429, 502, 503, 504):
        return True
    task = parse(reply) if reply.is_success else None
    return task is not None and task.text("TaskState") not in (None, "Completed", *_FAILED)


def _retry_after(reply: httpx.Response) -> float | None:
    text = reply.headers.get("Retry-After", "").strip()
    try:
        if text.isdecimal():
            return float(text)
        moment = parsedate_to_datetime(text)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return None
