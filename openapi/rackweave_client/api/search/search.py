from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.problem import Problem
from ...models.search_kind import SearchKind
from ...models.search_results import SearchResults
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    q: str,
    kind: None | SearchKind | Unset = UNSET,
    limit: int | Unset = 10,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    params["q"] = q

    json_kind: None | str | Unset
    if isinstance(kind, Unset):
        json_kind = UNSET
    elif isinstance(kind, str):
        json_kind = kind
    else:
        json_kind = kind
    params["kind"] = json_kind

    params["limit"] = limit

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/v1/search",
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Problem | SearchResults | None:
    if response.status_code == 200:
        response_200 = SearchResults.from_dict(response.json())

        return response_200

    if response.status_code == 401:
        response_401 = Problem.from_dict(response.json())

        return response_401

    if response.status_code == 403:
        response_403 = Problem.from_dict(response.json())

        return response_403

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
) -> Response[Problem | SearchResults]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient,
    q: str,
    kind: None | SearchKind | Unset = UNSET,
    limit: int | Unset = 10,
) -> Response[Problem | SearchResults]:
    """Search

     Find things by their id or a part of their name, and devices by serial or label too.

    It finds only what the caller may see. Tokens and notification routes are for admins.

    Args:
        q (str): The text to look for, in any letter case. No character is a wildcard.
        kind (None | SearchKind | Unset): Only of this kind.
        limit (int | Unset): The most hits of each kind. Default: 10.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | SearchResults]
    """

    kwargs = _get_kwargs(
        q=q,
        kind=kind,
        limit=limit,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient,
    q: str,
    kind: None | SearchKind | Unset = UNSET,
    limit: int | Unset = 10,
) -> Problem | SearchResults | None:
    """Search

     Find things by their id or a part of their name, and devices by serial or label too.

    It finds only what the caller may see. Tokens and notification routes are for admins.

    Args:
        q (str): The text to look for, in any letter case. No character is a wildcard.
        kind (None | SearchKind | Unset): Only of this kind.
        limit (int | Unset): The most hits of each kind. Default: 10.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | SearchResults
    """

    return sync_detailed(
        client=client,
        q=q,
        kind=kind,
        limit=limit,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient,
    q: str,
    kind: None | SearchKind | Unset = UNSET,
    limit: int | Unset = 10,
) -> Response[Problem | SearchResults]:
    """Search

     Find things by their id or a part of their name, and devices by serial or label too.

    It finds only what the caller may see. Tokens and notification routes are for admins.

    Args:
        q (str): The text to look for, in any letter case. No character is a wildcard.
        kind (None | SearchKind | Unset): Only of this kind.
        limit (int | Unset): The most hits of each kind. Default: 10.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | SearchResults]
    """

    kwargs = _get_kwargs(
        q=q,
        kind=kind,
        limit=limit,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient,
    q: str,
    kind: None | SearchKind | Unset = UNSET,
    limit: int | Unset = 10,
) -> Problem | SearchResults | None:
    """Search

     Find things by their id or a part of their name, and devices by serial or label too.

    It finds only what the caller may see. Tokens and notification routes are for admins.

    Args:
        q (str): The text to look for, in any letter case. No character is a wildcard.
        kind (None | SearchKind | Unset): Only of this kind.
        limit (int | Unset): The most hits of each kind. Default: 10.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | SearchResults
    """

    return (
        await asyncio_detailed(
            client=client,
            q=q,
            kind=kind,
            limit=limit,
        )
    ).parsed
