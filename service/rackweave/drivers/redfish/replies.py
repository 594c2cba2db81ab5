"""What a reply's status and messages mean, in the words of the driver interface."""

import httpx

from rackweave.drivers.errors import ChangeRefused, DriverError, FabricBusy, FabricUnavailable
from rackweave.drivers.redfish.resource import Resource, one_line, parse
from rackweave.drivers.redfish.session import Session

_NOT_NOW = ("NotReady", "TemporarilyUnavailable", "DuringSystemPOST", "ResourceInStandby")
_REJECTED = ("NotWritable", "PropertyUnknown", "PropertyValue", "ResourceInUse")


class Stale(FabricBusy):
    """The resource changed after we read it, so the write was not made."""


def refusal(session: Session, what: str, reply: httpx.Response) -> DriverError:
    """The error for a write that failed."""
    status = reply.status_code
    message = describe(session, what, reply)
    if status in (412, 428):
        return Stale(message)
    if status in (408, 409, 423, 429, 503) or any(
        _is_one_of(note, _NOT_NOW) for note in _notes(parse(reply))
    ):
        return FabricBusy(message)
    if reply.is_client_error or status == 501:
        return ChangeRefused(message)
    return FabricUnavailable(message)


def describe(session: Session, what: str, reply: httpx.Response) -> str:
    body = parse(reply)
    # DMTF's emulator, for one, answers with a bare string.
    said = _quote(session, _notes(body)) if body else one_line(session.redact(reply.text))
    return f"{what} gave status {reply.status_code}" + (f": {said}" if said else "")


def complaints(session: Session, body: Resource | None) -> str:
    """What a reply or a task objects to. A status of 200 may cover a part of the request only."""
    objections = [
        note
        for note in _notes(body)
        if _is_one_of(note, _REJECTED)
        or (note.text("MessageSeverity") or note.text("Severity")) in ("Warning", "Critical")
    ]
    return _quote(session, objections)


def _notes(body: Resource | None) -> list[Resource]:
    if body is None:
        return []
    notes = body.parts("Messages")
    for holder in (body, *body.parts("Links"), *body.parts("error")):
        for key in holder.body:
            # A message about one property has that property's name before the `@`.
            if key.endswith("@Message.ExtendedInfo"):
                notes += holder.parts(key)
    return notes or body.parts("error")


def _is_one_of(note: Resource, kinds: tuple[str, ...]) -> bool:
    name = (note.text("MessageId") or note.text("code") or "").rpartition(".")[2]
    return any(kind in name for kind in kinds)


def _quote(session: Session, notes: list[Resource]) -> str:
    said = (n.value("Message") or n.value("message") or n.value("MessageId") for n in notes)
    return one_line(session.redact("; ".join(text for text in said if isinstance(text, str))))
