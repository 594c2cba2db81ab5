from http import HTTPStatus
from typing import Any, cast
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.problem import Problem
from ...types import UNSET, Response, Unset


def _get_kwargs(
    device: str,
    *,
    fabric: None | str | Unset = UNSET,
    if_match: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(if_match, Unset):
        headers["If-Match"] = if_match

    params: dict[str, Any] = {}

    json_fabric: None | str | Unset
    if isinstance(fabric, Unset):
        json_fabric = UNSET
    else:
        json_fabric = fabric
    params["fabric"] = json_fabric

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "delete",
        "url": "/v1/devices/{device}".format(
            device=quote(str(device), safe=""),
        ),
        "params": params,
    }

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Any | Problem | None:
    if response.status_code == 204:
        response_204 = cast(Any, None)
        return response_204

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

    if response.status_code == 412:
        response_412 = Problem.from_dict(response.json())

        return response_412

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
) -> Response[Any | Problem]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    device: str,
    *,
    client: AuthenticatedClient,
    fabric: None | str | Unset = UNSET,
    if_match: None | str | Unset = UNSET,
) -> Response[Any | Problem]:
    """Delete Device

     Delete a device whose health is `missing`, and that no composition holds. For admins.

    Events, usage and costs are kept. If it comes back it is a new device, and a drive is held.

    Args:
        device (str): A device's name or id.
        fabric (None | str | Unset): Only in this fabric, by name or id.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Any | Problem]
    """

    kwargs = _get_kwargs(
        device=device,
        fabric=fabric,
        if_match=if_match,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    device: str,
    *,
    client: AuthenticatedClient,
    fabric: None | str | Unset = UNSET,
    if_match: None | str | Unset = UNSET,
) -> Any | Problem | None:
    """Delete Device

     Delete a device whose health is `missing`, and that no composition holds. For admins.

    Events, usage and costs are kept. If it comes back it is a new device, and a drive is held.

    Args:
        device (str): A device's name or id.
        fabric (None | str | Unset): Only in this fabric, by name or id.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Any | Problem
    """

    return sync_detailed(
        device=device,
        client=client,
        fabric=fabric,
        if_match=if_match,
    ).parsed


async def asyncio_detailed(
    device: str,
    *,
    client: AuthenticatedClient,
    fabric: None | str | Unset = UNSET,
    if_match: None | str | Unset = UNSET,
) -> Response[Any | Problem]:
    """Delete Device

     Delete a device whose health is `missing`, and that no composition holds. For admins.

    Events, usage and costs are kept. If it comes back it is a new device, and a drive is held.

    Args:
        device (str): A device's name or id.
        fabric (None | str | Unset): Only in this fabric, by name or id.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Any | Problem]
    """

    kwargs = _get_kwargs(
        device=device,
        fabric=fabric,
        if_match=if_match,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    device: str,
    *,
    client: AuthenticatedClient,
    fabric: None | str | Unset = UNSET,
    if_match: None | str | Unset = UNSET,
) -> Any | Problem | None:
    """Delete Device

     Delete a device whose health is `missing`, and that no composition holds. For admins.

    Events, usage and costs are kept. If it comes back it is a new device, and a drive is held.

    Args:
        device (str): A device's name or id.
        fabric (None | str | Unset): Only in this fabric, by name or id.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Any | Problem
    """

    return (
        await asyncio_detailed(
            device=device,
            client=client,
            fabric=fabric,
            if_match=if_match,
        )
    ).parsed
