from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.enrolment import Enrolment
from ...models.problem import Problem
from ...types import Response


def _get_kwargs(
    enrolment: str,
) -> dict[str, Any]:

    _kwargs: dict[str, Any] = {
        "method": "delete",
        "url": "/v1/enrolments/{enrolment}".format(
            enrolment=quote(str(enrolment), safe=""),
        ),
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Enrolment | Problem | None:
    if response.status_code == 200:
        response_200 = Enrolment.from_dict(response.json())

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
) -> Response[Enrolment | Problem]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    enrolment: str,
    *,
    client: AuthenticatedClient,
) -> Response[Enrolment | Problem]:
    """Withdraw Enrolment

     End an enrolment token. The hosts that have joined keep their agents. For admins.

    Args:
        enrolment (str): An enrolment token's id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Enrolment | Problem]
    """

    kwargs = _get_kwargs(
        enrolment=enrolment,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    enrolment: str,
    *,
    client: AuthenticatedClient,
) -> Enrolment | Problem | None:
    """Withdraw Enrolment

     End an enrolment token. The hosts that have joined keep their agents. For admins.

    Args:
        enrolment (str): An enrolment token's id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Enrolment | Problem
    """

    return sync_detailed(
        enrolment=enrolment,
        client=client,
    ).parsed


async def asyncio_detailed(
    enrolment: str,
    *,
    client: AuthenticatedClient,
) -> Response[Enrolment | Problem]:
    """Withdraw Enrolment

     End an enrolment token. The hosts that have joined keep their agents. For admins.

    Args:
        enrolment (str): An enrolment token's id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Enrolment | Problem]
    """

    kwargs = _get_kwargs(
        enrolment=enrolment,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    enrolment: str,
    *,
    client: AuthenticatedClient,
) -> Enrolment | Problem | None:
    """Withdraw Enrolment

     End an enrolment token. The hosts that have joined keep their agents. For admins.

    Args:
        enrolment (str): An enrolment token's id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Enrolment | Problem
    """

    return (
        await asyncio_detailed(
            enrolment=enrolment,
            client=client,
        )
    ).parsed
