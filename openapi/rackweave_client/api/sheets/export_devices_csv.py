from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.problem import Problem
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    fabric: None | str | Unset = UNSET,
    bom: bool | Unset = True,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    json_fabric: None | str | Unset
    if isinstance(fabric, Unset):
        json_fabric = UNSET
    else:
        json_fabric = fabric
    params["fabric"] = json_fabric

    params["bom"] = bom

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/v1/exports/devices.csv",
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
    fabric: None | str | Unset = UNSET,
    bom: bool | Unset = True,
) -> Response[Problem | str]:
    """Export Devices Csv

     Every device as CSV, with a column `labels.KEY` for each label. It can be imported again.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
        bom (bool | Unset): Begin with the byte order mark that tells Excel that it is UTF-8.
            Default: True.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | str]
    """

    kwargs = _get_kwargs(
        fabric=fabric,
        bom=bom,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient,
    fabric: None | str | Unset = UNSET,
    bom: bool | Unset = True,
) -> Problem | str | None:
    """Export Devices Csv

     Every device as CSV, with a column `labels.KEY` for each label. It can be imported again.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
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
        fabric=fabric,
        bom=bom,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient,
    fabric: None | str | Unset = UNSET,
    bom: bool | Unset = True,
) -> Response[Problem | str]:
    """Export Devices Csv

     Every device as CSV, with a column `labels.KEY` for each label. It can be imported again.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
        bom (bool | Unset): Begin with the byte order mark that tells Excel that it is UTF-8.
            Default: True.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | str]
    """

    kwargs = _get_kwargs(
        fabric=fabric,
        bom=bom,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient,
    fabric: None | str | Unset = UNSET,
    bom: bool | Unset = True,
) -> Problem | str | None:
    """Export Devices Csv

     Every device as CSV, with a column `labels.KEY` for each label. It can be imported again.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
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
            fabric=fabric,
            bom=bom,
        )
    ).parsed
