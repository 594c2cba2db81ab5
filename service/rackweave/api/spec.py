"""The OpenAPI description: FastAPI's, with each route's errors and examples added."""

from collections.abc import Iterator
from typing import Any

from rackweave.api import problems, sse
from rackweave.api.examples import example
from rackweave.control.common import versions
from rackweave.domain.errors import Code

DESCRIPTION = """\
Compose pooled GPUs, drives and NICs onto bare-metal hosts, and measure what you made.

Press **Authorize** and paste a token. Then try `POST /v1/fabrics` and `POST /v1/compositions`
with their examples.

- A path takes a name or an id.
- A change to a fabric answers 202 at once. Add `?wait=SECONDS` to answer when it has settled.
- Errors are RFC 9457 problem documents with a stable `code`.
- `/v1` only grows. Expect new fields, states and codes, and ignore those you do not know.
"""

_TOKEN_SCHEME = {
    "type": "http",
    "description": "A token's secret, such as the admin token.",
    "scheme": "bearer",
}
_ERRORS_OF_EVERY_ROUTE = [
    Code.UNAUTHENTICATED,
    Code.FORBIDDEN,
    Code.INVALID_REQUEST,
    Code.RATE_LIMITED,
    Code.UNAVAILABLE,
]
_ERRORS_OF_A_BODY = [Code.MALFORMED_REQUEST, Code.BODY_TOO_LARGE, Code.UNSUPPORTED_MEDIA_TYPE]
# It has no `type`, because tools disagree on whether that describes the stream or one message.
_STREAM = {"description": "Server-sent events."}
_VERSIONED = [{"$ref": f"#/components/schemas/{view.__name__}"} for view in versions.FIELDS]
_ETAG = {
    "description": "The resource's version, for `If-Match`.",
    "required": True,
    "schema": {"type": "string"},
}


def complete(spec: dict[str, Any]) -> dict[str, Any]:
    spec["components"]["securitySchemes"] = {"token": _TOKEN_SCHEME}
    schemas = spec["components"]["schemas"]
    for fastapi_error in ("HTTPValidationError", "ValidationError"):
        schemas.pop(fastapi_error, None)
    problem = problems.Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas.update(problem.pop("$defs"), Problem=problem)
    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            operation["responses"].pop("422", None)
            for media in _json_bodies(operation):
                media["example"] = example(media["schema"]["$ref"].rpartition("/")[2])
            for reply in operation["responses"].values():
                if reply.get("content", {}).get("application/json", {}).get("schema") in _VERSIONED:
                    reply["headers"] = {"ETag": _ETAG}
            content = operation["responses"].get("200", {}).get("content", {})
            if sse.MEDIA_TYPE in content:
                content[sse.MEDIA_TYPE]["schema"] = _STREAM
            codes = [Code(code) for code in operation.pop("x-errors", [])]
            if path.startswith("/v1/"):
                codes += _ERRORS_OF_EVERY_ROUTE
                codes += [Code.NOT_FOUND] if "{" in path else []
                codes += [Code.IDEMPOTENCY_KEY_REUSED] if method == "post" else []
                codes += _ERRORS_OF_A_BODY if "requestBody" in operation else []
            if any(given["name"] == "If-Match" for given in operation.get("parameters", ())):
                codes.append(Code.STALE_VERSION)
            if Code.UNAUTHENTICATED in codes:
                operation["security"] = [{"token": []}]
            operation["responses"].update(problems.describe(codes))
    return spec


def _json_bodies(operation: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for part in (operation.get("requestBody", {}), *operation["responses"].values()):
        if media := part.get("content", {}).get("application/json"):
            yield media
