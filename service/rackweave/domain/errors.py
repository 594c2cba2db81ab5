"""Refusals and their error codes. A code is part of the API and never changes its meaning."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any, Self

from pydantic import Field

from rackweave.domain.common.values import View

_MOST_FIELD_ERRORS = 20


class Code(StrEnum):
    MALFORMED_REQUEST = "malformed_request"
    UNAUTHENTICATED = "unauthenticated"
    FORBIDDEN = "forbidden"
    NOT_FOUND = "not_found"
    METHOD_NOT_ALLOWED = "method_not_allowed"
    AMBIGUOUS_NAME = "ambiguous_name"
    NAME_TAKEN = "name_taken"
    INSUFFICIENT_CAPACITY = "insufficient_capacity"
    QUOTA_EXCEEDED = "quota_exceeded"
    WRONG_STATE = "wrong_state"
    IN_USE = "in_use"
    STALE_VERSION = "stale_version"
    REQUEST_TIMEOUT = "request_timeout"
    HEADERS_TOO_LARGE = "headers_too_large"
    BODY_TOO_LARGE = "body_too_large"
    UNSUPPORTED_MEDIA_TYPE = "unsupported_media_type"
    INVALID_REQUEST = "invalid_request"
    IDEMPOTENCY_KEY_REUSED = "idempotency_key_reused"
    RATE_LIMITED = "rate_limited"
    INTERNAL_ERROR = "internal_error"
    FABRIC_UNREACHABLE = "fabric_unreachable"
    UNAVAILABLE = "unavailable"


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
