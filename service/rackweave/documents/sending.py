"""Sending a user's file in a request, and pointing the server's errors at the file's lines."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rackweave.documents.conversion import Place
from rackweave.documents.document import Document
from rackweave.domain.errors import Code

Json = dict[str, Any]

_CONTENT_ERRORS = (
    Code.INVALID_REQUEST,
    Code.BODY_TOO_LARGE,
    Code.INSUFFICIENT_CAPACITY,
    Code.QUOTA_EXCEEDED,
)


class Located(NamedTuple):
    text: str
    is_in_file: bool


def body_of(file: Document[Any]) -> Json:
    """The file as JSON, without defaults, which would override a profile or a stored value."""
    body: Json = file.content.model_dump(mode="json", exclude_unset=True)
    return body


def locate(
    file: Document[Any], sent: Json, problem: Json, under: Place = (), otherwise: str = "body"
) -> list[Located]:
    """The errors of a problem document, each with its line if `file` caused it.

    `sent` is the request's body: the file's content at the path `under`, overridden by options.
    An error about the content that names no field is attributed to the field `otherwise`.
    """
    errors = problem.get("errors") or []
    if not errors and problem["code"] in _CONTENT_ERRORS:
        errors = [{"field": otherwise, "message": problem["detail"]}]
    from_file = {(*under, *at): value for at, value in _walk(body_of(file))}
    in_request = dict(_walk(sent))
    found = []
    for field, message in ((each["field"], each["message"]) for each in errors):
        at = _resolve(_parse_path(field) or under, message, in_request)
        if _came_from_file(at, from_file, in_request):
            found.append(Located(file.describe(at[len(under) :], message), True))
        else:
            found.append(Located(f"{field}: {message}" if "errors" in problem else message, False))
    return found


def _parse_path(field: str) -> Place:
    parts = re.findall(r"\[(\d+)\]|([^.\[]+)", "" if field == "body" else field)
    return tuple(int(index) if index else key for index, key in parts)


def _walk(value: Any, at: Place = ()) -> Iterator[tuple[Place, Any]]:
    yield at, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _walk(inner, (*at, key))


def _resolve(at: Place, message: str, sent: dict[Place, Any]) -> Place:
    """Find the full path of a field that the server named by only the end of its path.

    A sweep's error names a job's field, such as `data.volume`, which any experiment may set.
    """
    if sent.get(at) or not at:
        return at
    found = [place for place, value in sent.items() if place[-len(at) :] == at and value]
    named = [place for place in found if str(sent[place]) in re.findall(r"[\w./-]+", message)]
    if named or len({str(sent[place]) for place in found}) == 1:
        return (named or found)[0]
    return found[0][:1] if found else at


def _came_from_file(at: Place, from_file: dict[Place, Any], sent: dict[Place, Any]) -> bool:
    if at in sent:
        return at in from_file and (from_file[at] == sent[at] or isinstance(from_file[at], dict))
    return _came_from_file(at[:-1], from_file, sent)
