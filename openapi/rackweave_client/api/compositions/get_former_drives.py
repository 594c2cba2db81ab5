from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.former_drives import FormerDrives
from ...models.problem import Problem
from ...types import UNSET, Response, Unset


def _get_kwargs(
    composition: str,
    *,
    project: None | str | Unset = UNSET,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    json_project: None | str | Unset
    if isinstance(project, Unset):
        json_project = UNSET
    else:
        json_project = project
    params["project"] = json_project

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/v1/compositions/{composition}/former-drives".format(
            composition=quote(str(composition), safe=""),
        ),
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> FormerDrives | Problem | None:
    if response.status_code == 200:
        response_200 = FormerDrives.from_dict(response.json())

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

    if response.status_code == 409:
        response_409 = Problem.from_dict(response.json())

        return response_409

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
) -> Response[FormerDrives | Problem]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    composition: str,
    *,
    client: AuthenticatedClient,
    project: None | str | Unset = UNSET,
) -> Response[FormerDrives | Problem]:
    """Get Former Drives

     Say when each drive that it gave up was erased, or until when the drive is kept.

    Here a name also finds the latest released composition, while no live one has that name.

    Args:
        composition (str): A composition's name or id.
        project (None | str | Unset): Only in this project, by name or id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[FormerDrives | Problem]
    """

    kwargs = _get_kwargs(
        composition=composition,
        project=project,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    composition: str,
    *,
    client: AuthenticatedClient,
    project: None | str | Unset = UNSET,
) -> FormerDrives | Problem | None:
    """Get Former Drives

     Say when each drive that it gave up was erased, or until when the drive is kept.

    Here a name also finds the latest released composition, while no live one has that name.

    Args:
        composition (str): A composition's name or id.
        project (None | str | Unset): Only in this project, by name or id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        FormerDrives | Problem
    """

    return sync_detailed(
        composition=composition,
        client=client,
        project=project,
    ).parsed


async def asyncio_detailed(
    composition: str,
    *,
    client: AuthenticatedClient,
    project: None | str | Unset = UNSET,
) -> Response[FormerDrives | Problem]:
    """Get Former Drives

     Say when each drive that it gave up was erased, or until when the drive is kept.

    Here a name also finds the latest released composition, while no live one has that name.

    Args:
        composition (str): A composition's name or id.
        project (None | str | Unset): Only in this project, by name or id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[FormerDrives | Problem]
    """

    kwargs = _get_kwargs(
        composition=composition,
        project=project,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    composition: str,
    *,
    client: AuthenticatedClient,
    project: None | str | Unset = UNSET,
) -> FormerDrives | Problem | None:
    """Get Former Drives

     Say when each drive that it gave up was erased, or until when the drive is kept.

    Here a name also finds the latest released composition, while no live one has that name.

    Args:
        composition (str): A composition's name or id.
        project (None | str | Unset): Only in this project, by name or id.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        FormerDrives | Problem
    """

    return (
        await asyncio_detailed(
            composition=composition,
            client=client,
            project=project,
        )
    ).parsed
