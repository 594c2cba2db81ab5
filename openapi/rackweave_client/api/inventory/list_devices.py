from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.device_kind import DeviceKind
from ...models.device_page import DevicePage
from ...models.device_state import DeviceState
from ...models.health import Health
from ...models.order import Order
from ...models.problem import Problem
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    fabric: None | str | Unset = UNSET,
    kind: DeviceKind | None | Unset = UNSET,
    state: DeviceState | None | Unset = UNSET,
    health: Health | None | Unset = UNSET,
    model: None | str | Unset = UNSET,
    switch: None | str | Unset = UNSET,
    composition: None | str | Unset = UNSET,
    label: None | str | Unset = UNSET,
    host: None | str | Unset = UNSET,
    built_in: bool | None | Unset = UNSET,
    in_service: bool | None | Unset = UNSET,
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

    json_kind: None | str | Unset
    if isinstance(kind, Unset):
        json_kind = UNSET
    elif isinstance(kind, str):
        json_kind = kind
    else:
        json_kind = kind
    params["kind"] = json_kind

    json_state: None | str | Unset
    if isinstance(state, Unset):
        json_state = UNSET
    elif isinstance(state, str):
        json_state = state
    else:
        json_state = state
    params["state"] = json_state

    json_health: None | str | Unset
    if isinstance(health, Unset):
        json_health = UNSET
    elif isinstance(health, str):
        json_health = health
    else:
        json_health = health
    params["health"] = json_health

    json_model: None | str | Unset
    if isinstance(model, Unset):
        json_model = UNSET
    else:
        json_model = model
    params["model"] = json_model

    json_switch: None | str | Unset
    if isinstance(switch, Unset):
        json_switch = UNSET
    else:
        json_switch = switch
    params["switch"] = json_switch

    json_composition: None | str | Unset
    if isinstance(composition, Unset):
        json_composition = UNSET
    else:
        json_composition = composition
    params["composition"] = json_composition

    json_label: None | str | Unset
    if isinstance(label, Unset):
        json_label = UNSET
    else:
        json_label = label
    params["label"] = json_label

    json_host: None | str | Unset
    if isinstance(host, Unset):
        json_host = UNSET
    else:
        json_host = host
    params["host"] = json_host

    json_built_in: bool | None | Unset
    if isinstance(built_in, Unset):
        json_built_in = UNSET
    else:
        json_built_in = built_in
    params["built_in"] = json_built_in

    json_in_service: bool | None | Unset
    if isinstance(in_service, Unset):
        json_in_service = UNSET
    else:
        json_in_service = in_service
    params["in_service"] = json_in_service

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
        "url": "/v1/devices",
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> DevicePage | Problem | None:
    if response.status_code == 200:
        response_200 = DevicePage.from_dict(response.json())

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
) -> Response[DevicePage | Problem]:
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
    kind: DeviceKind | None | Unset = UNSET,
    state: DeviceState | None | Unset = UNSET,
    health: Health | None | Unset = UNSET,
    model: None | str | Unset = UNSET,
    switch: None | str | Unset = UNSET,
    composition: None | str | Unset = UNSET,
    label: None | str | Unset = UNSET,
    host: None | str | Unset = UNSET,
    built_in: bool | None | Unset = UNSET,
    in_service: bool | None | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> Response[DevicePage | Problem]:
    """List Devices

     List devices, in the order in which they were discovered.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
        kind (DeviceKind | None | Unset): Only of this kind.
        state (DeviceState | None | Unset): Only in this state.
        health (Health | None | Unset): Only of this health.
        model (None | str | Unset): Only of this model, in any letter case.
        switch (None | str | Unset): Only in the switch or chassis of this name, or built into a
            host that is on it.
        composition (None | str | Unset): Only those that this composition holds.
        label (None | str | Unset): Only those with this label, as in `rack=B4`.
        host (None | str | Unset): Only those attached to this host, or built into it.
        built_in (bool | None | Unset): Only built-in, or only pooled.
        in_service (bool | None | Unset): Only in service, or only out.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[DevicePage | Problem]
    """

    kwargs = _get_kwargs(
        fabric=fabric,
        kind=kind,
        state=state,
        health=health,
        model=model,
        switch=switch,
        composition=composition,
        label=label,
        host=host,
        built_in=built_in,
        in_service=in_service,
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
    kind: DeviceKind | None | Unset = UNSET,
    state: DeviceState | None | Unset = UNSET,
    health: Health | None | Unset = UNSET,
    model: None | str | Unset = UNSET,
    switch: None | str | Unset = UNSET,
    composition: None | str | Unset = UNSET,
    label: None | str | Unset = UNSET,
    host: None | str | Unset = UNSET,
    built_in: bool | None | Unset = UNSET,
    in_service: bool | None | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> DevicePage | Problem | None:
    """List Devices

     List devices, in the order in which they were discovered.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
        kind (DeviceKind | None | Unset): Only of this kind.
        state (DeviceState | None | Unset): Only in this state.
        health (Health | None | Unset): Only of this health.
        model (None | str | Unset): Only of this model, in any letter case.
        switch (None | str | Unset): Only in the switch or chassis of this name, or built into a
            host that is on it.
        composition (None | str | Unset): Only those that this composition holds.
        label (None | str | Unset): Only those with this label, as in `rack=B4`.
        host (None | str | Unset): Only those attached to this host, or built into it.
        built_in (bool | None | Unset): Only built-in, or only pooled.
        in_service (bool | None | Unset): Only in service, or only out.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        DevicePage | Problem
    """

    return sync_detailed(
        client=client,
        fabric=fabric,
        kind=kind,
        state=state,
        health=health,
        model=model,
        switch=switch,
        composition=composition,
        label=label,
        host=host,
        built_in=built_in,
        in_service=in_service,
        limit=limit,
        cursor=cursor,
        order=order,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient,
    fabric: None | str | Unset = UNSET,
    kind: DeviceKind | None | Unset = UNSET,
    state: DeviceState | None | Unset = UNSET,
    health: Health | None | Unset = UNSET,
    model: None | str | Unset = UNSET,
    switch: None | str | Unset = UNSET,
    composition: None | str | Unset = UNSET,
    label: None | str | Unset = UNSET,
    host: None | str | Unset = UNSET,
    built_in: bool | None | Unset = UNSET,
    in_service: bool | None | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> Response[DevicePage | Problem]:
    """List Devices

     List devices, in the order in which they were discovered.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
        kind (DeviceKind | None | Unset): Only of this kind.
        state (DeviceState | None | Unset): Only in this state.
        health (Health | None | Unset): Only of this health.
        model (None | str | Unset): Only of this model, in any letter case.
        switch (None | str | Unset): Only in the switch or chassis of this name, or built into a
            host that is on it.
        composition (None | str | Unset): Only those that this composition holds.
        label (None | str | Unset): Only those with this label, as in `rack=B4`.
        host (None | str | Unset): Only those attached to this host, or built into it.
        built_in (bool | None | Unset): Only built-in, or only pooled.
        in_service (bool | None | Unset): Only in service, or only out.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[DevicePage | Problem]
    """

    kwargs = _get_kwargs(
        fabric=fabric,
        kind=kind,
        state=state,
        health=health,
        model=model,
        switch=switch,
        composition=composition,
        label=label,
        host=host,
        built_in=built_in,
        in_service=in_service,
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
    kind: DeviceKind | None | Unset = UNSET,
    state: DeviceState | None | Unset = UNSET,
    health: Health | None | Unset = UNSET,
    model: None | str | Unset = UNSET,
    switch: None | str | Unset = UNSET,
    composition: None | str | Unset = UNSET,
    label: None | str | Unset = UNSET,
    host: None | str | Unset = UNSET,
    built_in: bool | None | Unset = UNSET,
    in_service: bool | None | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> DevicePage | Problem | None:
    """List Devices

     List devices, in the order in which they were discovered.

    Args:
        fabric (None | str | Unset): Only in this fabric, by name or id.
        kind (DeviceKind | None | Unset): Only of this kind.
        state (DeviceState | None | Unset): Only in this state.
        health (Health | None | Unset): Only of this health.
        model (None | str | Unset): Only of this model, in any letter case.
        switch (None | str | Unset): Only in the switch or chassis of this name, or built into a
            host that is on it.
        composition (None | str | Unset): Only those that this composition holds.
        label (None | str | Unset): Only those with this label, as in `rack=B4`.
        host (None | str | Unset): Only those attached to this host, or built into it.
        built_in (bool | None | Unset): Only built-in, or only pooled.
        in_service (bool | None | Unset): Only in service, or only out.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        DevicePage | Problem
    """

    return (
        await asyncio_detailed(
            client=client,
            fabric=fabric,
            kind=kind,
            state=state,
            health=health,
            model=model,
            switch=switch,
            composition=composition,
            label=label,
            host=host,
            built_in=built_in,
            in_service=in_service,
            limit=limit,
            cursor=cursor,
            order=order,
        )
    ).parsed
