"""Tracing what the server says of a request back to the lines of the file that it came from."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rackweave.cli.exits import FileRefused
from rackweave.cli.flags import in_flags
from rackweave.documents import Document
from rackweave.documents.conversion import Place
from rackweave.domain.errors import Code
from rackweave.remote import Json, RemoteError

_OF_THE_CONTENT = (
    Code.INVALID_REQUEST,
    Code.BODY_TOO_LARGE,
    Code.INSUFFICIENT_CAPACITY,
    Code.QUOTA_EXCEEDED,
)


def body_of(file: Document[Any]) -> Json:
    """What is left out must stay so: it may be a profile's to give, or stay as it is."""
    body: Json = file.content.model_dump(mode="json", exclude_unset=True)
    return body


@contextmanager
def blaming(
    file: Document[Any] | None, sent: Json, under: Place = (), otherwise: str = "body"
) -> Iterator[None]:
    """Around a call whose body, `sent`, has the file at `under`, with options laid over it.

    `otherwise` is the field to blame for content that is refused with none named.
    """
    try:
        yield
    except RemoteError as error:
        errors = error.problem.get("errors")
        if not errors and error.code in _OF_THE_CONTENT:
            errors = [{"field": otherwise, "message": str(error)}]
        if file is None or not errors:
            raise
        own = {(*under, *at): value for at, value in _places(body_of(file))}
        whole = dict(_places(sent))
        lines = []
        for field, message in ((each["field"], each["message"]) for each in errors):
            at = _meant(_place(field) or under, message, whole)
            if _is_the_files(at, own, whole):
                lines.append(
                    file.describe(at[len(under) :], message.replace("force=true", "--force"))
                )
            else:
                lines.append(
                    in_flags(f"{field}: {message}" if "errors" in error.problem else message)
                )
        raise FileRefused(error.problem | {"detail": "\n".join(lines)}) from None


def _place(field: str) -> Place:
    parts = re.findall(r"\[(\d+)\]|([^.\[]+)", "" if field == "body" else field)
    return tuple(int(index) if index else key for index, key in parts)


def _places(value: Any, at: Place = ()) -> Iterator[tuple[Place, Any]]:
    yield at, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _places(inner, (*at, key))


def _meant(at: Place, message: str, sent: dict[Place, Any]) -> Place:
    """A sweep's points are refused by a job's own fields, such as `data.volume`, wherever it is."""
    if sent.get(at) or not at:
        return at
    found = [place for place, value in sent.items() if place[-len(at) :] == at and value]
    named = [place for place in found if str(sent[place]) in re.findall(r"[\w./-]+", message)]
    if named or len({str(sent[place]) for place in found}) == 1:
        return (named or found)[0]
    return found[0][:1] if found else at


def _is_the_files(at: Place, own: dict[Place, Any], sent: dict[Place, Any]) -> bool:
    if at in sent:
        return at in own and (own[at] == sent[at] or isinstance(own[at], dict))
    return _is_the_files(at[:-1], own, sent)
