"""Refusals and their error codes. A code is part of the API and never changes its meaning."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import Any, Self

from pydantic import Field, ValidationError

from rackweave.domain.common.values import View

_MOST_FIELD_ERRORS = 20


class Code(StrEnum):
    """Each code's docstring is its entry in the manual."""

    MALFORMED_REQUEST = "malformed_request"
    """The body is not valid JSON or YAML. The message gives the place; correct it there."""
    UNAUTHENTICATED = "unauthenticated"
    """The token is missing, has expired or was revoked. Run `rackweave login`, or ask an admin for
    a new token. After a restore, an admin must first confirm the tokens.
    """
    FORBIDDEN = "forbidden"
    """Your role does not allow this, or the work is someone else's. `rackweave whoami` shows your
    role in each project. Ask the work's owner, the project's lead or an admin.
    """
    NOT_FOUND = "not_found"
    """Nothing that you can see has this name or id. Another project's work gives this error too.
    Check the spelling and the project.
    """
    METHOD_NOT_ALLOWED = "method_not_allowed"
    """The route exists, but not with this HTTP method. The server's `/docs` lists the methods."""
    AMBIGUOUS_NAME = "ambiguous_name"
    """Several things have this name, such as a `gpu0` on each of two fabrics. Use one of the ids
    that the message lists. A program finds them in `matches`.
    """
    NAME_TAKEN = "name_taken"
    """Something else already has this name. Choose another name."""
    INSUFFICIENT_CAPACITY = "insufficient_capacity"
    """The request does not fit in what is free now. The message says what is short, and what would
    fit. Ask for less, or add `--queue` to wait for room. A program finds the same facts in
    `shortages` and `nearest`.
    """
    QUOTA_EXCEEDED = "quota_exceeded"
    """Your project, or you within it, would hold more than a quota allows. Release something, add
    `--queue` to wait for that, or ask an admin to raise the quota.
    """
    WRONG_STATE = "wrong_state"
    """This cannot be done in the thing's present state, as when a composition is still being
    released. Wait for the state to change, or do what the message says.
    """
    IN_USE = "in_use"
    """Something still uses this, and the message says what. End that first."""
    STALE_VERSION = "stale_version"
    """Someone changed this after you read it, so your change was not made. Read it again, or reload
    the page, and repeat the change if you still want it.
    """
    REQUEST_TIMEOUT = "request_timeout"
    """The request took too long to arrive. Check the network, and send it again."""
    HEADERS_TOO_LARGE = "headers_too_large"
    """The URL and the headers are over 32 KiB together. Look for a long filter or a large cookie.
    """
    BODY_TOO_LARGE = "body_too_large"
    """The body or file is over its limit, which the message gives. Send less at a time."""
    UNSUPPORTED_MEDIA_TYPE = "unsupported_media_type"
    """The route does not take this `Content-Type`. Most take `application/json`."""
    INVALID_REQUEST = "invalid_request"
    """A value is missing or wrong, and the message names it. A program finds each in `errors`."""
    IDEMPOTENCY_KEY_REUSED = "idempotency_key_reused"
    """This `Idempotency-Key` was used for a different request. Make a new key for each request."""
    RATE_LIMITED = "rate_limited"
    """You sent too many requests, or have too many open. Wait as long as `Retry-After` says."""
    INTERNAL_ERROR = "internal_error"
    """This is a fault in Rackweave. An admin will find the details in the server's log."""
    FABRIC_UNREACHABLE = "fabric_unreachable"
    """The fabric's manager did not answer, or refused Rackweave's credentials. An admin should
    check its address, its certificate and its password.
    """
    UNAVAILABLE = "unavailable"
    """The server is starting or stopping, or its database is down, read-only or full. Try again in
    a few seconds. If it goes on, an admin should read the server's log.
    """


class FieldError(View):
    """What is wrong with one field."""

    field: str = Field(description="A path into the request, such as `devices[0].count`.")
    message: str


class Refusal(Exception):
    """A request that cannot be met. `detail` is written for the person who made it."""

    def __init__(self, code: Code, detail: str, **facts: Any) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.facts = facts

    @classmethod
    def of_field(
        cls, field: str, message: str, code: Code = Code.INVALID_REQUEST, **facts: Any
    ) -> Self:
        error = FieldError(field=field, message=message)
        return cls(code, f"{field}: {message}", errors=[error], **facts)

    @classmethod
    def of_validation(cls, errors: Iterable[Mapping[str, Any]], under: str | None = None) -> Self:
        """Build a refusal from pydantic's errors, omitting the values, which may be secret."""
        found = [
            FieldError(field=field_path([under, *path] if under else path), message=message)
            for path, message in explain(errors)
        ]
        detail = "; ".join(f"{error.field}: {error.message}" for error in found)
        return cls(Code.INVALID_REQUEST, detail, errors=found)


class Suspended(Refusal):
    """The token is refused until an admin or a sign-in confirms it, so a retry may succeed."""


class QueueGoesFirst(Refusal):
    """Devices have just become free, and queued requests get them first. Try again shortly."""


class FieldProblem(ValueError):
    """A validation error from a check across fields, with the path of the field at fault."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


@contextmanager
def refusing_invalid(under: str | None = None) -> Iterator[None]:
    """Turn pydantic's error into a refusal. `under` is the field that holds the model."""
    try:
        yield
    except ValidationError as error:
        raise Refusal.of_validation(error.errors(), under) from None


def explain(errors: Iterable[Mapping[str, Any]]) -> list[tuple[tuple[str | int, ...], str]]:
    """Turn pydantic's errors into (path, plain message) pairs."""
    explained = []
    for error in list(errors)[:_MOST_FIELD_ERRORS]:
        path, message = tuple(error["loc"]), error["msg"]
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, ValueError):
            path, message = path + getattr(cause, "path", ()), str(cause)
        elif error["type"] == "extra_forbidden":
            message = "unknown field"
        elif error["type"] == "missing":
            message = "required"
        elif error["type"] in ("model_type", "model_attributes_type", "dict_type"):
            message = "must be an object with named fields"
        explained.append((path, message))
    return explained


def field_path(path: Sequence[str | int]) -> str:
    text = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:80]}" for part in path)
    return text.removeprefix(".") or "body"
