from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.notification_route import NotificationRoute
from ...models.problem import Problem
from ...types import Response


def _get_kwargs(
    route: str,
) -> dict[str, Any]:

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/v1/notification-routes/{route}".format(
            route=quote(str(route), safe=""),
        ),
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> NotificationRoute | Problem | None:
    if response.status_code == 200:
        response_200 = NotificationRoute.from_dict(response.json())

        return response_200

    if response.status_code == 401:
        response_401 = Problem.from_dict(response.json())

        return response_401

    if response.status_code == 403:
        response_403 = Problem.from_dict(response.json())

        return response_403

    if response.status_code == 404:
        response_404 = Problem.from_dict(response.json())

        return response_404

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
) -> Response[NotificationRoute | Problem]:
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
) -> Response[NotificationRoute | Problem]:
    """Get Notification Route

     Read a notification route. For admins.

    Args:
        route (str): A route's name or id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[NotificationRoute | Problem]
    """

    kwargs = _get_kwargs(
        route=route,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    route: str,
    *,
    client: AuthenticatedClient,
) -> NotificationRoute | Problem | None:
    """Get Notification Route

     Read a notification route. For admins.

    Args:
        route (str): A route's name or id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        NotificationRoute | Problem
    """

    return sync_detailed(
        route=route,
        client=client,
    ).parsed


async def asyncio_detailed(
    route: str,
    *,
    client: AuthenticatedClient,
) -> Response[NotificationRoute | Problem]:
    """Get Notification Route

     Read a notification route. For admins.

    Args:
        route (str): A route's name or id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[NotificationRoute | Problem]
    """

    kwargs = _get_kwargs(
        route=route,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    route: str,
    *,
    client: AuthenticatedClient,
) -> NotificationRoute | Problem | None:
    """Get Notification Route

     Read a notification route. For admins.

    Args:
        route (str): A route's name or id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        NotificationRoute | Problem
    """

    return (
        await asyncio_detailed(
            route=route,
            client=client,
        )
    ).parsed
