"""Versions in HTTP: the `ETag` of a reply, and the `If-Match` of a request.

A route that returns a versioned resource gets its `ETag` by itself. A route that changes one takes
an `IfMatch`, and passes its use case through `guard`.
"""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from typing import Annotated, Any

from fastapi import Depends, Header, Request, Response

from rackweave.api.call import P, R, UseCase
from rackweave.control.common import versions
from rackweave.domain.identity.access import Principal
from rackweave.store.transaction import Tx

_RESPONSE = inspect.Parameter("etag_response", inspect.Parameter.KEYWORD_ONLY, annotation=Response)


def with_etag(endpoint: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a route's function so that it sends an `ETag`, if what it returns has a version."""
    signature = inspect.signature(endpoint)
    if signature.return_annotation not in versions.FIELDS:
        return endpoint

    @wraps(endpoint)
    async def tagged(etag_response: Response, **arguments: Any) -> Any:
        resource = await endpoint(**arguments)
        etag_response.headers["ETag"] = f'"{versions.of(resource)}"'
        return resource

    # FastAPI reads the signature to learn what to pass.
    parameters = [*signature.parameters.values(), _RESPONSE]
    vars(tagged)["__signature__"] = signature.replace(parameters=parameters)
    return tagged


def preceded(check: Callable[[Tx, Principal], None], use_case: UseCase[P, R]) -> UseCase[P, R]:
    """The use case, with a check made first in the same transaction."""

    def both(tx: Tx, who: Principal, /, *args: P.args, **kwargs: P.kwargs) -> R:
        check(tx, who)
        return use_case(tx, who, *args, **kwargs)

    return both


class Precondition:
    def __init__(self, request: Request, header: str | None) -> None:
        self._request, self._header = request, header

    def guard(self, use_case: UseCase[P, R]) -> UseCase[P, R]:
        """Make the use case refuse if the resource in the request's path has another version."""
        if self._header is None or self._header.strip() == "*":
            return use_case
        # A proxy that compresses a reply marks its tag as weak, though the version is the same.
        tags = {tag.strip().removeprefix("W/").strip('"') for tag in self._header.split(",")}
        *_, (kind, reference) = self._request.path_params.items()
        query = self._request.query_params
        resource = versions.Resource(kind, reference, query.get("project"), query.get("fabric"))
        return preceded(partial(versions.require_among, resource=resource, versions=tags), use_case)


async def _precondition(
    request: Request,
    header: Annotated[
        str | None,
        Header(alias="If-Match", description="Refuse unless the resource still has this ETag."),
    ] = None,
) -> Precondition:
    return Precondition(request, header)


IfMatch = Annotated[Precondition, Depends(_precondition)]
