from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.composition import Composition
from ...models.problem import Problem
from ...models.renewal import Renewal
from ...types import UNSET, Response, Unset


def _get_kwargs(
    composition: str,
    *,
    body: Renewal,
    project: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
    if_match: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["Idempotency-Key"] = idempotency_key

    if not isinstance(if_match, Unset):
        headers["If-Match"] = if_match

    params: dict[str, Any] = {}

    json_project: None | str | Unset
    if isinstance(project, Unset):
        json_project = UNSET
    else:
        json_project = project
    params["project"] = json_project

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/v1/compositions/{composition}/renew".format(
            composition=quote(str(composition), safe=""),
        ),
        "params": params,
    }

    _kwargs["json"] = body.to_dict()

    headers["Content-Type"] = "application/json"

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Composition | Problem | None:
    if response.status_code == 200:
        response_200 = Composition.from_dict(response.json())

        return response_200

    if response.status_code == 400:
        response_400 = Problem.from_dict(response.json())

        return response_400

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
) -> Response[Composition | Problem]:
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
    body: Renewal,
    project: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
    if_match: None | str | Unset = UNSET,
) -> Response[Composition | Problem]:
    """Renew Composition

     Begin its lease anew, and its idle time. For a reservation, change its length.

    This is refused if it would delay a queued request, or run into a reservation or a maintenance
    window.

    Args:
        composition (str): A composition's name or id.
        project (None | str | Unset): Only in this project, by name or id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.
        body (Renewal): A request to give a lease a new end time, or none.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Composition | Problem]
    """

    kwargs = _get_kwargs(
        composition=composition,
        body=body,
        project=project,
        idempotency_key=idempotency_key,
        if_match=if_match,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    composition: str,
    *,
    client: AuthenticatedClient,
    body: Renewal,
    project: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
    if_match: None | str | Unset = UNSET,
) -> Composition | Problem | None:
    """Renew Composition

     Begin its lease anew, and its idle time. For a reservation, change its length.

    This is refused if it would delay a queued request, or run into a reservation or a maintenance
    window.

    Args:
        composition (str): A composition's name or id.
        project (None | str | Unset): Only in this project, by name or id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.
        body (Renewal): A request to give a lease a new end time, or none.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Composition | Problem
    """

    return sync_detailed(
        composition=composition,
        client=client,
        body=body,
        project=project,
        idempotency_key=idempotency_key,
        if_match=if_match,
    ).parsed


async def asyncio_detailed(
    composition: str,
    *,
    client: AuthenticatedClient,
    body: Renewal,
    project: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
    if_match: None | str | Unset = UNSET,
) -> Response[Composition | Problem]:
    """Renew Composition

     Begin its lease anew, and its idle time. For a reservation, change its length.

    This is refused if it would delay a queued request, or run into a reservation or a maintenance
    window.

    Args:
        composition (str): A composition's name or id.
        project (None | str | Unset): Only in this project, by name or id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.
        body (Renewal): A request to give a lease a new end time, or none.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Composition | Problem]
    """

    kwargs = _get_kwargs(
        composition=composition,
        body=body,
        project=project,
        idempotency_key=idempotency_key,
        if_match=if_match,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    composition: str,
    *,
    client: AuthenticatedClient,
    body: Renewal,
    project: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
    if_match: None | str | Unset = UNSET,
) -> Composition | Problem | None:
    """Renew Composition

     Begin its lease anew, and its idle time. For a reservation, change its length.

    This is refused if it would delay a queued request, or run into a reservation or a maintenance
    window.

    Args:
        composition (str): A composition's name or id.
        project (None | str | Unset): Only in this project, by name or id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.
        body (Renewal): A request to give a lease a new end time, or none.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Composition | Problem
    """

    return (
        await asyncio_detailed(
            composition=composition,
            client=client,
            body=body,
            project=project,
            idempotency_key=idempotency_key,
            if_match=if_match,
        )
    ).parsed
