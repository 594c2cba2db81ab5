from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.problem import Problem
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    month: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    bom: bool | Unset = True,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    json_month: None | str | Unset
    if isinstance(month, Unset):
        json_month = UNSET
    else:
        json_month = month
    params["month"] = json_month

    json_project: None | str | Unset
    if isinstance(project, Unset):
        json_project = UNSET
    else:
        json_project = project
    params["project"] = json_project

    json_owner: None | str | Unset
    if isinstance(owner, Unset):
        json_owner = UNSET
    else:
        json_owner = owner
    params["owner"] = json_owner

    params["bom"] = bom

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/v1/exports/costs.csv",
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Problem | str | None:
    if response.status_code == 200:
        response_200 = response.text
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
) -> Response[Problem | str]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient,
    month: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    bom: bool | Unset = True,
) -> Response[Problem | str]:
    """Export Costs Csv

     The lines of a month's costs as CSV. It has no totals, so that its columns can be summed.

    Args:
        month (None | str | Unset): Such as 2026-11. Default: this one.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        bom (bool | Unset): Begin with the byte order mark that tells Excel that it is UTF-8.
            Default: True.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | str]
    """

    kwargs = _get_kwargs(
        month=month,
        project=project,
        owner=owner,
        bom=bom,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient,
    month: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    bom: bool | Unset = True,
) -> Problem | str | None:
    """Export Costs Csv

     The lines of a month's costs as CSV. It has no totals, so that its columns can be summed.

    Args:
        month (None | str | Unset): Such as 2026-11. Default: this one.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        bom (bool | Unset): Begin with the byte order mark that tells Excel that it is UTF-8.
            Default: True.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | str
    """

    return sync_detailed(
        client=client,
        month=month,
        project=project,
        owner=owner,
        bom=bom,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient,
    month: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    bom: bool | Unset = True,
) -> Response[Problem | str]:
    """Export Costs Csv

     The lines of a month's costs as CSV. It has no totals, so that its columns can be summed.

    Args:
        month (None | str | Unset): Such as 2026-11. Default: this one.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        bom (bool | Unset): Begin with the byte order mark that tells Excel that it is UTF-8.
            Default: True.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | str]
    """

    kwargs = _get_kwargs(
        month=month,
        project=project,
        owner=owner,
        bom=bom,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient,
    month: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    bom: bool | Unset = True,
) -> Problem | str | None:
    """Export Costs Csv

     The lines of a month's costs as CSV. It has no totals, so that its columns can be summed.

    Args:
        month (None | str | Unset): Such as 2026-11. Default: this one.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        bom (bool | Unset): Begin with the byte order mark that tells Excel that it is UTF-8.
            Default: True.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | str
    """

    return (
        await asyncio_detailed(
            client=client,
            month=month,
            project=project,
            owner=owner,
            bom=bom,
        )
    ).parsed
