"""Writes, followed through their tasks to the end."""

from dataclasses import dataclass

import httpx

from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import ChangeRefused
from rackweave.drivers.redfish.replies import Stale, complaints, refusal
from rackweave.drivers.redfish.resource import parse, resolve, uri_of
from rackweave.drivers.redfish.session import Session
from rackweave.drivers.redfish.waiting import Patience, retry_after

_GONE = (404, 410)
_FAILED = ("Exception", "Killed", "Cancelled")


@dataclass(frozen=True)
class Outcome:
    confirmed: bool
    """False if the service accepted the write and then left no word of how it ended."""
    complaints: str = ""


class Writer:
    """Writes for one subject, a host or a device.

    A task outlives the worker that started it. So its addresses are remembered under the
    subject until it ends, and the next worker does not act while it still runs.
    """

    def __init__(
        self, session: Session, context: DriverContext, subject: str, task_seconds: float
    ) -> None:
        self._session = session
        self._context = context
        self._subject = subject
        self._task_seconds = task_seconds
        self._stale_tags: set[str] = set()

    def write(self, method: str, uri: str, body: object = None, etag: str | None = None) -> Outcome:
        what = f"{method} {uri}"
        if etag in self._stale_tags:
            # It is still current, so it was refused for its form: compression weakens a tag.
            etag = etag.removeprefix("W/") if etag.startswith("W/") else f"W/{etag}"
        reply = self._session.request(method, uri, body, etag)
        if reply.status_code == 202:
            addresses = _addresses_of_task(reply)
            self._remember(addresses)
            return self._follow(what, addresses, retry_after(reply))
        if method == "DELETE" and reply.status_code in _GONE:
            return Outcome(confirmed=True)
        try:
            return self._conclude(what, reply)
        except Stale:
            self._stale_tags |= {etag} if etag else set()
            raise

    def resume(self, even_if_ended: bool = False) -> Outcome | None:
        """See out the task that an earlier call left running, if there is one.

        The result of one that has ended is used only if asked for: its address may be another's.
        """
        addresses = self._remembered().get(self._subject)
        if not addresses:
            return None
        reply = self._poll(addresses)
        if reply is None or not _is_running(reply):
            self._remember([])
            if not even_if_ended:
                return None
            return (
                self._conclude("an earlier request", reply) if reply else Outcome(confirmed=False)
            )
        return self._follow("an earlier request", addresses, retry_after(reply))

    def _follow(self, what: str, addresses: list[str], delay: float | None) -> Outcome:
        patience = Patience(self._context, self._task_seconds, f"the task of {what}")
        while True:
            patience.wait(delay)
            reply = self._poll(addresses)
            if reply is None or not _is_running(reply):
                self._remember([])
                return self._conclude(what, reply) if reply else Outcome(confirmed=False)
            delay = retry_after(reply)

    def _poll(self, addresses: list[str]) -> httpx.Response | None:
        """A monitor may go as soon as its task ends, while the task's own record stays longer."""
        replies = (self._session.request("GET", address) for address in addresses)
        return next((reply for reply in replies if reply.status_code not in _GONE), None)

    def _conclude(self, what: str, reply: httpx.Response) -> Outcome:
        if not (reply.is_success or reply.status_code == 303):
            raise refusal(self._session, what, reply)
        body = parse(reply)
        objections = complaints(self._session, body)
        if body and (body.text("TaskState") in _FAILED or body.text("TaskStatus") == "Critical"):
            raise ChangeRefused(f"the task of {what} failed: {objections or 'no reason given'}")
        return Outcome(confirmed=True, complaints=objections)

    def _remembered(self) -> dict[str, list[str]]:
        return dict(self._context.recall().get("tasks", {}))

    def _remember(self, addresses: list[str]) -> None:
        tasks = self._remembered() | {self._subject: addresses}
        self._context.remember(
            self._context.recall() | {"tasks": {key: task for key, task in tasks.items() if task}}
        )


def _addresses_of_task(reply: httpx.Response) -> list[str]:
    given = [reply.headers.get("Location")]
    if (task := parse(reply)) and task.text("TaskState"):
        given += [task.text("TaskMonitor"), task.text("@odata.id")]
    return list(dict.fromkeys(uri_of(resolve(reply.url, address)) for address in given if address))


def _is_running(reply: httpx.Response) -> bool:
    # The others come from a service under load, or from its proxy, and not from the task.
    if reply.status_code in (202, 429, 502, 503, 504):
        return True
    task = parse(reply) if reply.is_success else None
    return task is not None and task.text("TaskState") not in (None, "Completed", *_FAILED)
