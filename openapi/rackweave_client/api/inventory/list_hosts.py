from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.host_page import HostPage
from ...models.host_state import HostState
from ...models.order import Order
from ...models.problem import Problem
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    fabric: None | str | Unset = UNSET,
    state: HostState | None | Unset = UNSET,
    switch: None | str | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    json_fabric: None | str | Unset
    if isinstance(fabric, Unset):
        json_fabric = UNSET
    else:
        json_fabric = fabric
    params["fabric"] = json_fabric

    json_state: None | str | Unset
    if isinstance(state, Unset):
        json_state = UNSET
    elif isinstance(state, str):
        json_state = state
    else:
        json_state = state
    params["state"] = json_state

    json_switch: None | str | Unset
    if isinstance(switch, Unset):
        json_switch = UNSET
    else:
        json_switch = switch
    params["switch"] = json_switch

    params["limit"] = limit

    json_cursor: None | str | Unset
    if isinstance(cursor, Unset):
        json_cursor = UNSET
    else:
        json_cursor = cursor
    params["cursor"] = json_cursor

    json_order: str | Unset = UNSET
    if not isinstance(order, Unset):
        json_order = order

    params["order"] = json_order

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/v1/hosts",
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> HostPage | Problem | None:
    if response.status_code == 200:
        response_200 = HostPage.from_dict(response.json())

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
) -> Response[HostPage | Problem]:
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
    state: HostState | None | Unset = UNSET,
    switch: None | str | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> Response[HostPage | Problem]:
    """List Hosts

     List hosts, with the state of their agents.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
        state (HostState | None | Unset): Only in this state.
        switch (None | str | Unset): Only on the switch of this name.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[HostPage | Problem]
    """

    kwargs = _get_kwargs(
        fabric=fabric,
        state=state,
        switch=switch,
        limit=limit,
        cursor=cursor,
        order=order,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient,
    fabric: None | str | Unset = UNSET,
    state: HostState | None | Unset = UNSET,
    switch: None | str | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> HostPage | Problem | None:
    """List Hosts

     List hosts, with the state of their agents.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
        state (HostState | None | Unset): Only in this state.
        switch (None | str | Unset): Only on the switch of this name.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        HostPage | Problem
    """

    return sync_detailed(
        client=client,
        fabric=fabric,
        state=state,
        switch=switch,
        limit=limit,
        cursor=cursor,
        order=order,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient,
    fabric: None | str | Unset = UNSET,
    state: HostState | None | Unset = UNSET,
    switch: None | str | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> Response[HostPage | Problem]:
    """List Hosts

     List hosts, with the state of their agents.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
        state (HostState | None | Unset): Only in this state.
        switch (None | str | Unset): Only on the switch of this name.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[HostPage | Problem]
    """

    kwargs = _get_kwargs(
        fabric=fabric,
        state=state,
        switch=switch,
        limit=limit,
        cursor=cursor,
        order=order,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient,
    fabric: None | str | Unset = UNSET,
    state: HostState | None | Unset = UNSET,
    switch: None | str | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> HostPage | Problem | None:
    """List Hosts

     List hosts, with the state of their agents.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
        state (HostState | None | Unset): Only in this state.
        switch (None | str | Unset): Only on the switch of this name.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        HostPage | Problem
    """

    return (
        await asyncio_detailed(
            client=client,
            fabric=fabric,
            state=state,
            switch=switch,
            limit=limit,
            cursor=cursor,
            order=order,
        )
    ).parsed
