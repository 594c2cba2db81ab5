from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.problem import Problem
from ...models.route_test import RouteTest
from ...models.route_test_spec import RouteTestSpec
from ...types import UNSET, Response, Unset


def _get_kwargs(
    route: str,
    *,
    body: RouteTestSpec | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["Idempotency-Key"] = idempotency_key

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/v1/notification-routes/{route}/test".format(
            route=quote(str(route), safe=""),
        ),
    }

    if not isinstance(body, Unset):
        _kwargs["json"] = body.to_dict()

    headers["Content-Type"] = "application/json"

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Problem | RouteTest | None:
    if response.status_code == 200:
        response_200 = RouteTest.from_dict(response.json())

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

    if response.status_code == 503:
        response_503 = Problem.from_dict(response.json())

        return response_503

    if client.raise_on_unexpected_status:
        raise errors.UnexpectedStatus(response.status_code, response.content)
    else:
        return None


def _build_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Response[Problem | RouteTest]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    route: str,
    *,
    client: AuthenticatedClient,
    body: RouteTestSpec | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Problem | RouteTest]:
    """Try Notification Route

     Send a test message, and answer with the outcome within 30 seconds. For admins.

    Args:
        route (str): A route's name or id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (RouteTestSpec | Unset): A test message to send.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | RouteTest]
    """

    kwargs = _get_kwargs(
        route=route,
        body=body,
        idempotency_key=idempotency_key,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    route: str,
    *,
    client: AuthenticatedClient,
    body: RouteTestSpec | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Problem | RouteTest | None:
    """Try Notification Route

     Send a test message, and answer with the outcome within 30 seconds. For admins.

    Args:
        route (str): A route's name or id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (RouteTestSpec | Unset): A test message to send.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | RouteTest
    """

    return sync_detailed(
        route=route,
        client=client,
        body=body,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    route: str,
    *,
    client: AuthenticatedClient,
    body: RouteTestSpec | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Problem | RouteTest]:
    """Try Notification Route

     Send a test message, and answer with the outcome within 30 seconds. For admins.

    Args:
        route (str): A route's name or id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (RouteTestSpec | Unset): A test message to send.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | RouteTest]
    """

    kwargs = _get_kwargs(
        route=route,
        body=body,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    route: str,
    *,
    client: AuthenticatedClient,
    body: RouteTestSpec | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Problem | RouteTest | None:
    """Try Notification Route

     Send a test message, and answer with the outcome within 30 seconds. For admins.

    Args:
        route (str): A route's name or id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (RouteTestSpec | Unset): A test message to send.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | RouteTest
    """

    return (
        await asyncio_detailed(
            route=route,
            client=client,
            body=body,
            idempotency_key=idempotency_key,
        )
    ).parsed
