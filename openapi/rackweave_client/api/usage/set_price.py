from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.price import Price
from ...models.price_spec import PriceSpec
from ...models.problem import Problem
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    body: PriceSpec,
    other_model: list[str] | None | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["Idempotency-Key"] = idempotency_key

    params: dict[str, Any] = {}

    json_other_model: list[str] | None | Unset
    if isinstance(other_model, Unset):
        json_other_model = UNSET
    elif isinstance(other_model, list):
        json_other_model = other_model

    else:
        json_other_model = other_model
    params["other_model"] = json_other_model

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/v1/prices",
        "params": params,
    }

    _kwargs["json"] = body.to_dict()

    headers["Content-Type"] = "application/json"

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Price | Problem | None:
    if response.status_code == 201:
        response_201 = Price.from_dict(response.json())

        return response_201

    if response.status_code == 400:
        response_400 = Problem.from_dict(response.json())

        return response_400

    if response.status_code == 401:
        response_401 = Problem.from_dict(response.json())

        return response_401

    if response.status_code == 403:
        response_403 = Problem.from_dict(response.json())

        return response_403

    if response.status_code == 409:
        response_409 = Problem.from_dict(response.json())

        return response_409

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
) -> Response[Price | Problem]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient,
    body: PriceSpec,
    other_model: list[str] | None | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Price | Problem]:
    """Set Price

     Set the price of an hour of a kind of device, or of one model. For admins.

    A month that has ended keeps the prices that it had, but hours that had none can be given one.

    Args:
        other_model (list[str] | None | Unset): A model to accept although the site has none of
            it. Repeatable.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (PriceSpec): A new price. It applies until the next price for the same kind and model
            starts.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Price | Problem]
    """

    kwargs = _get_kwargs(
        body=body,
        other_model=other_model,
        idempotency_key=idempotency_key,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient,
    body: PriceSpec,
    other_model: list[str] | None | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Price | Problem | None:
    """Set Price

     Set the price of an hour of a kind of device, or of one model. For admins.

    A month that has ended keeps the prices that it had, but hours that had none can be given one.

    Args:
        other_model (list[str] | None | Unset): A model to accept although the site has none of
            it. Repeatable.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (PriceSpec): A new price. It applies until the next price for the same kind and model
            starts.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Price | Problem
    """

    return sync_detailed(
        client=client,
        body=body,
        other_model=other_model,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient,
    body: PriceSpec,
    other_model: list[str] | None | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Price | Problem]:
    """Set Price

     Set the price of an hour of a kind of device, or of one model. For admins.

    A month that has ended keeps the prices that it had, but hours that had none can be given one.

    Args:
        other_model (list[str] | None | Unset): A model to accept although the site has none of
            it. Repeatable.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (PriceSpec): A new price. It applies until the next price for the same kind and model
            starts.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Price | Problem]
    """

    kwargs = _get_kwargs(
        body=body,
        other_model=other_model,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient,
    body: PriceSpec,
    other_model: list[str] | None | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Price | Problem | None:
    """Set Price

     Set the price of an hour of a kind of device, or of one model. For admins.

    A month that has ended keeps the prices that it had, but hours that had none can be given one.

    Args:
        other_model (list[str] | None | Unset): A model to accept although the site has none of
            it. Repeatable.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (PriceSpec): A new price. It applies until the next price for the same kind and model
            starts.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Price | Problem
    """

    return (
        await asyncio_detailed(
            client=client,
            body=body,
            other_model=other_model,
            idempotency_key=idempotency_key,
        )
    ).parsed
