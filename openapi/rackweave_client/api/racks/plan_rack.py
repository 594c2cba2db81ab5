from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.problem import Problem
from ...models.rack_difference import RackDifference
from ...models.rack_spec import RackSpec
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    body: RackSpec,
    prune: bool | Unset = False,
    force: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["Idempotency-Key"] = idempotency_key

    params: dict[str, Any] = {}

    params["prune"] = prune

    params["force"] = force

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/v1/differences",
        "params": params,
    }

    _kwargs["json"] = body.to_dict()

    headers["Content-Type"] = "application/json"

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Problem | RackDifference | None:
    if response.status_code == 200:
        response_200 = RackDifference.from_dict(response.json())

        return response_200

    if response.status_code == 400:
        response_400 = Problem.from_dict(response.json())

        return response_400

    if response.status_code == 401:
        response_401 = Problem.from_dict(response.json())

        return response_401

    if response.status_code == 403:
        response_403 = Problem.from_dict(response.json())

        return response_403

    if response.status_code == 404:
        response_404 = Problem.from_dict(response.json())

        return response_404

    if response.status_code == 409:
        response_409 = Problem.from_dict(response.json())

        return response_409

    if response.status_code == 413:
        response_413 = Problem.from_dict(response.json())

        return response_413

    if response.status_code == 415:
        response_415 = Problem.from_dict(response.json())

        return response_415

    if response.status_code == 422:
        response_422 = Problem.from_dict(response.json())

        return response_422

    if response.status_code == 429:
        response_429 = Problem.from_dict(response.json())

        return response_429

    if response.status_code == 502:
        response_502 = Problem.from_dict(response.json())

        return response_502

    if response.status_code == 503:
        response_503 = Problem.from_dict(response.json())

        return response_503

    if client.raise_on_unexpected_status:
        raise errors.UnexpectedStatus(response.status_code, response.content)
    else:
        return None


def _build_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Response[Problem | RackDifference]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient,
    body: RackSpec,
    prune: bool | Unset = False,
    force: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Problem | RackDifference]:
    """Plan Rack

     The calls, in order, that would make things as a rack file says. Changes nothing.

    If any of them would be refused, so is this, with `errors` naming the place in the file.
    For admins and members. Only an admin's file may set the site up.

    Args:
        prune (bool | Unset): Remove the compositions, groups and routes that are not listed.
            Default: False.
        force (bool | Unset): Let steps cancel running benchmarks rather than be refused. Default:
            False.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (RackSpec): What should exist: a file for `rackweave apply`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | RackDifference]
    """

    kwargs = _get_kwargs(
        body=body,
        prune=prune,
        force=force,
        idempotency_key=idempotency_key,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient,
    body: RackSpec,
    prune: bool | Unset = False,
    force: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Problem | RackDifference | None:
    """Plan Rack

     The calls, in order, that would make things as a rack file says. Changes nothing.

    If any of them would be refused, so is this, with `errors` naming the place in the file.
    For admins and members. Only an admin's file may set the site up.

    Args:
        prune (bool | Unset): Remove the compositions, groups and routes that are not listed.
            Default: False.
        force (bool | Unset): Let steps cancel running benchmarks rather than be refused. Default:
            False.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (RackSpec): What should exist: a file for `rackweave apply`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | RackDifference
    """

    return sync_detailed(
        client=client,
        body=body,
        prune=prune,
        force=force,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient,
    body: RackSpec,
    prune: bool | Unset = False,
    force: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Problem | RackDifference]:
    """Plan Rack

     The calls, in order, that would make things as a rack file says. Changes nothing.

    If any of them would be refused, so is this, with `errors` naming the place in the file.
    For admins and members. Only an admin's file may set the site up.

    Args:
        prune (bool | Unset): Remove the compositions, groups and routes that are not listed.
            Default: False.
        force (bool | Unset): Let steps cancel running benchmarks rather than be refused. Default:
            False.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (RackSpec): What should exist: a file for `rackweave apply`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | RackDifference]
    """

    kwargs = _get_kwargs(
        body=body,
        prune=prune,
        force=force,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient,
    body: RackSpec,
    prune: bool | Unset = False,
    force: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Problem | RackDifference | None:
    """Plan Rack

     The calls, in order, that would make things as a rack file says. Changes nothing.

    If any of them would be refused, so is this, with `errors` naming the place in the file.
    For admins and members. Only an admin's file may set the site up.

    Args:
        prune (bool | Unset): Remove the compositions, groups and routes that are not listed.
            Default: False.
        force (bool | Unset): Let steps cancel running benchmarks rather than be refused. Default:
            False.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (RackSpec): What should exist: a file for `rackweave apply`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | RackDifference
    """

    return (
        await asyncio_detailed(
            client=client,
            body=body,
            prune=prune,
            force=force,
            idempotency_key=idempotency_key,
        )
    ).parsed
