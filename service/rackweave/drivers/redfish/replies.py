"""Turns a reply's status and messages into the errors of the driver interface."""

import httpx

from rackweave.drivers.errors import ChangeRefused, DriverError, FabricBusy, FabricUnavailable
from rackweave.drivers.redfish.resource import Resource, one_line, parse
from rackweave.drivers.redfish.session import Session

# Parts of `MessageId` codes, which come from message registries and are never translated.
_BUSY = ("NotReady", "TemporarilyUnavailable", "DuringSystemPOST", "ResourceInStandby")
_REJECTED = ("NotWritable", "PropertyUnknown", "PropertyValue", "ResourceInUse")


class Stale(FabricBusy):
    """The resource changed after we read it, so the write was not made."""


class NotOffered(ChangeRefused):
    """The service has no such call, so another way to the same end may be tried."""


def refusal(session: Session, what: str, reply: httpx.Response) -> DriverError:
    """The error for a write that failed."""
    status = reply.status_code
    message = describe(session, what, reply)
    if status in (412, 428):
        return Stale(message)
    if status in (408, 409, 423, 429, 503) or any(
        _is_one_of(entry, _BUSY) for entry in _messages(parse(reply))
    ):
        return FabricBusy(message)
    if status in (404, 405, 501):
        return NotOffered(message)
    if reply.is_client_error:
        return ChangeRefused(message)
    return FabricUnavailable(message)


def describe(session: Session, what: str, reply: httpx.Response) -> str:
    body = parse(reply)
    # DMTF's emulator, for example, answers with a bare string.
    said = _quote(session, _messages(body)) if body else one_line(session.redact(reply.text))
    return f"{what} gave status {reply.status_code}" + (f": {said}" if said else "")


def warnings_in(session: Session, body: Resource | None) -> str:
    """The warnings in a reply or a task. With status 200, a part of the request may still fail."""
    warnings = [
        entry
        for entry in _messages(body)
        if _is_one_of(entry, _REJECTED)
        or (entry.text("MessageSeverity") or entry.text("Severity")) in ("Warning", "Critical")
    ]
    # Each stanza of a manifest has an answer of its own. A success may be put under `error` too.
    for stanza in body.parts("Manifest", "Stanzas") if body else ():
        for response in stanza.parts("Response"):
            if not all(_is_one_of(error, ("Success",)) for error in response.parts("error")):
                warnings += _messages(response)
    return _quote(session, warnings)


def _messages(body: Resource | None) -> list[Resource]:
    if body is None:
        return []
    messages = body.parts("Messages")
    for holder in (body, *body.parts("Links"), *body.parts("error")):
        for key in holder.body:
            # A message about one property has that property's name before the `@`.
            if key.endswith("@Message.ExtendedInfo"):
                messages += holder.parts(key)
    return messages or body.parts("error")


def _is_one_of(entry: Resource, kinds: tuple[str, ...]) -> bool:
    name = (entry.text("MessageId") or entry.text("code") or "").rpartition(".")[2]
    return any(kind in name for kind in kinds)


def _quote(session: Session, messages: list[Resource]) -> str:
    said = (n.value("Message") or n.value("message") or n.value("MessageId") for n in messages)
    return one_line(session.redact("; ".join(text for text in said if isinstance(text, str))))
