"""Errors as RFC 9457 problem documents, on the wire and in the OpenAPI description."""

import logging
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from rackweave.domain.compositions.plans import Nearest, Shortage
from rackweave.domain.errors import Code, FieldError, Refusal

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"


class Problem(BaseModel):
    """Why a request was refused. Nothing was changed."""

    type: str
    title: str
    status: int
    code: str = Field(description="Stable: branch on this, not on the text.")
    detail: str = Field(description="The cause, for a person.")
    errors: list[FieldError] = Field(default_factory=list, description="The fields to blame.")
    matches: list[str] = Field(default_factory=list, description="Ids, for `ambiguous_name`.")
    projects: list[str] = Field(
        default_factory=list, description="The caller's projects, if the request must name one."
    )
    shortages: list[Shortage] = Field(
        default_factory=list, description="For `insufficient_capacity`."
    )
    nearest: Nearest | None = Field(
        default=None, description="For `insufficient_capacity`, unless nothing like it fits."
    )
    longest_lease_seconds: int | None = Field(
        default=None, description="A lease that would end before a reservation or a window."
    )
    earliest_start: datetime | None = Field(
        default=None, description="A later start at which a refused reservation could be kept."
    )


class _Kind(NamedTuple):
    status: int
    title: str
    example: str


_KINDS = {
    Code.MALFORMED_REQUEST: _Kind(400, "It cannot be parsed", "line 1, column 9: Expecting value"),
    Code.UNAUTHENTICATED: _Kind(401, "No valid token", "the token is unknown or was revoked"),
    Code.FORBIDDEN: _Kind(403, "The token's role does not allow this", "this needs the role admin"),
    Code.NOT_FOUND: _Kind(404, "No such thing, or not yours", "there is no fabric 'pod-2'"),
    Code.METHOD_NOT_ALLOWED: _Kind(405, "No such method here", "PUT is not allowed here"),
    Code.AMBIGUOUS_NAME: _Kind(409, "The name fits several things", "'gpu0' names several devices"),
    Code.NAME_TAKEN: _Kind(409, "The name is in use", "name: fabric 'pod' exists"),
    Code.INSUFFICIENT_CAPACITY: _Kind(409, "Not enough is free", "pod: wanted 20 gpu, 16 free"),
    Code.QUOTA_EXCEEDED: _Kind(409, "Over the project's quota", "vision may hold 8 gpu, and has 8"),
    Code.WRONG_STATE: _Kind(409, "Not possible in the present state", "big is releasing"),
    Code.IN_USE: _Kind(409, "It is in use", "big is running a benchmark"),
    Code.STALE_VERSION: _Kind(412, "It has changed since you read it", "big has changed"),
    Code.REQUEST_TIMEOUT: _Kind(408, "The request came too slowly", "it must arrive within 30 s"),
    Code.HEADERS_TOO_LARGE: _Kind(431, "The URL and headers are too large", "the limit is 32 KiB"),
    Code.BODY_TOO_LARGE: _Kind(413, "The body is too large", "the limit is 2 MiB"),
    Code.UNSUPPORTED_MEDIA_TYPE: _Kind(415, "Wrong content type", "send application/json"),
    Code.INVALID_REQUEST: _Kind(422, "A field is wrong", "limit: must be at most 1000"),
    Code.IDEMPOTENCY_KEY_REUSED: _Kind(
        422, "The key belongs to another request", "Idempotency-Key: was already used"
    ),
    Code.RATE_LIMITED: _Kind(429, "Too many requests", "more than 1000 requests a second"),
    Code.INTERNAL_ERROR: _Kind(500, "The server failed", "see the server's log"),
    Code.FABRIC_UNREACHABLE: _Kind(502, "The fabric does not answer", "discovering pod: no reply"),
    Code.UNAVAILABLE: _Kind(
        503, "Try again shortly", "the database is not answering, is read-only or has a full disk"
    ),
}
_HEADERS = {
    Code.UNAUTHENTICATED: {"WWW-Authenticate": "Bearer"},
    Code.RATE_LIMITED: {"Retry-After": "1"},
    Code.UNAVAILABLE: {"Retry-After": "2"},
}


def document(refusal: Refusal) -> dict[str, Any]:
    kind = _KINDS[refusal.code]
    return Problem(
        type=f"urn:rackweave:problem:{refusal.code}",
        title=kind.title,
        status=kind.status,
        code=refusal.code,
        detail=refusal.detail,
        **refusal.facts,
    ).model_dump(mode="json", exclude_unset=True)


def describe(codes: list[Code]) -> dict[str, Any]:
    """OpenAPI responses for these codes, one for each status, with an example of each code."""
    by_status: dict[int, list[Code]] = {}
    for code in dict.fromkeys(codes):
        by_status.setdefault(_KINDS[code].status, []).append(code)
    return {
        str(status): {
            "description": " ".join(f"`{code}`: {_KINDS[code].title}." for code in group),
            **_describe_headers(group[0]),
            "content": {
                MEDIA_TYPE: {
                    "schema": {"$ref": "#/components/schemas/Problem"},
                    "examples": {
                        code: {"value": document(Refusal(code, _KINDS[code].example))}
                        for code in group
                    },
                }
            },
        }
        for status, group in sorted(by_status.items())
    }


def _describe_headers(code: Code) -> dict[str, Any]:
    headers = {
        name: {"required": True, "schema": {"type": "integer" if value.isdigit() else "string"}}
        for name, value in _HEADERS.get(code, {}).items()
    }
    return {"headers": headers} if headers else {}


def status_of(refusal: Refusal) -> int:
    return _KINDS[refusal.code].status


def headers_of(refusal: Refusal) -> dict[str, str]:
    return _HEADERS.get(refusal.code, {})


def respond(refusal: Refusal, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse(
        document(refusal),
        status_code=status_of(refusal),
        headers={**headers_of(refusal), **(headers or {})},
        media_type=MEDIA_TYPE,
    )


def install(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(request: Request, error: Refusal) -> JSONResponse:
        if error.code is Code.UNAVAILABLE and error.__cause__:
            log.error("%s: %s", error, error.__cause__)
        return respond(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        # The first part of a location only says body, query, path or header.
        errors = [{**found, "loc": found["loc"][1:]} for found in error.errors()]
        return respond(Refusal.of_validation(errors))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> JSONResponse:
        if error.status_code == 405:
            refusal = Refusal(Code.METHOD_NOT_ALLOWED, f"{request.method} is not allowed here")
        elif error.status_code == 404:
            refusal = Refusal(Code.NOT_FOUND, "there is no such route; /docs lists them")
        else:
            refusal = Refusal(Code.MALFORMED_REQUEST, error.detail)
        return respond(refusal, error.headers)

    @app.exception_handler(Exception)
    async def crashed(request: Request, error: Exception) -> JSONResponse:
        return respond(Refusal(Code.INTERNAL_ERROR, "the server failed; see its log"))
