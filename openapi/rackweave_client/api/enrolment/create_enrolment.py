from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.enrolment_spec import EnrolmentSpec
from ...models.issued_enrolment import IssuedEnrolment
from ...models.problem import Problem
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    body: EnrolmentSpec,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["Idempotency-Key"] = idempotency_key

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/v1/enrolments",
    }

    _kwargs["json"] = body.to_dict()

    headers["Content-Type"] = "application/json"

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> IssuedEnrolment | Problem | None:
    if response.status_code == 201:
        response_201 = IssuedEnrolment.from_dict(response.json())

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

    if response.status_code == 404:
        response_404 = Problem.from_dict(response.json())

        return response_404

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
) -> Response[IssuedEnrolment | Problem]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient,
    body: EnrolmentSpec,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[IssuedEnrolment | Problem]:
    """Create Enrolment

     Make a short-lived token with which hosts join. For admins.

    Only a hash is stored, so this reply alone has the secret.

    Args:
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (EnrolmentSpec): The hosts that may join with a new enrolment token, each of them
            once.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[IssuedEnrolment | Problem]
    """

    kwargs = _get_kwargs(
        body=body,
        idempotency_key=idempotency_key,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient,
    body: EnrolmentSpec,
    idempotency_key: None | str | Unset = UNSET,
) -> IssuedEnrolment | Problem | None:
    """Create Enrolment

     Make a short-lived token with which hosts join. For admins.

    Only a hash is stored, so this reply alone has the secret.

    Args:
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (EnrolmentSpec): The hosts that may join with a new enrolment token, each of them
            once.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        IssuedEnrolment | Problem
    """

    return sync_detailed(
        client=client,
        body=body,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient,
    body: EnrolmentSpec,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[IssuedEnrolment | Problem]:
    """Create Enrolment

     Make a short-lived token with which hosts join. For admins.

    Only a hash is stored, so this reply alone has the secret.

    Args:
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (EnrolmentSpec): The hosts that may join with a new enrolment token, each of them
            once.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[IssuedEnrolment | Problem]
    """

    kwargs = _get_kwargs(
        body=body,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient,
    body: EnrolmentSpec,
    idempotency_key: None | str | Unset = UNSET,
) -> IssuedEnrolment | Problem | None:
    """Create Enrolment

     Make a short-lived token with which hosts join. For admins.

    Only a hash is stored, so this reply alone has the secret.

    Args:
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (EnrolmentSpec): The hosts that may join with a new enrolment token, each of them
            once.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        IssuedEnrolment | Problem
    """

    return (
        await asyncio_detailed(
            client=client,
            body=body,
            idempotency_key=idempotency_key,
        )
    ).parsed
