from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.problem import Problem
from ...models.trial import Trial
from ...models.trial_spec import TrialSpec
from ...types import UNSET, Response, Unset


def _get_kwargs(
    fabric: str,
    *,
    body: TrialSpec,
    wait: float | Unset = 0.0,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["Idempotency-Key"] = idempotency_key

    params: dict[str, Any] = {}

    params["wait"] = wait

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/v1/fabrics/{fabric}/trials".format(
            fabric=quote(str(fabric), safe=""),
        ),
        "params": params,
    }

    _kwargs["json"] = body.to_dict()

    headers["Content-Type"] = "application/json"

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Problem | Trial | None:
    if response.status_code == 202:
        response_202 = Trial.from_dict(response.json())

        return response_202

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
) -> Response[Problem | Trial]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    fabric: str,
    *,
    client: AuthenticatedClient,
    body: TrialSpec,
    wait: float | Unset = 0.0,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Problem | Trial]:
    """Start Trial

     Run the drivers' conformance checks on spare parts, and put them back. For admins.

    Nobody else gets the parts meanwhile. A capability that fails is not used until a later trial
    passes it. A fabric has one trial at a time.

    Args:
        fabric (str): A fabric's name or id.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (TrialSpec): The spare parts to try a fabric on, and what may be done to them.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | Trial]
    """

    kwargs = _get_kwargs(
        fabric=fabric,
        body=body,
        wait=wait,
        idempotency_key=idempotency_key,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    fabric: str,
    *,
    client: AuthenticatedClient,
    body: TrialSpec,
    wait: float | Unset = 0.0,
    idempotency_key: None | str | Unset = UNSET,
) -> Problem | Trial | None:
    """Start Trial

     Run the drivers' conformance checks on spare parts, and put them back. For admins.

    Nobody else gets the parts meanwhile. A capability that fails is not used until a later trial
    passes it. A fabric has one trial at a time.

    Args:
        fabric (str): A fabric's name or id.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (TrialSpec): The spare parts to try a fabric on, and what may be done to them.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | Trial
    """

    return sync_detailed(
        fabric=fabric,
        client=client,
        body=body,
        wait=wait,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    fabric: str,
    *,
    client: AuthenticatedClient,
    body: TrialSpec,
    wait: float | Unset = 0.0,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Problem | Trial]:
    """Start Trial

     Run the drivers' conformance checks on spare parts, and put them back. For admins.

    Nobody else gets the parts meanwhile. A capability that fails is not used until a later trial
    passes it. A fabric has one trial at a time.

    Args:
        fabric (str): A fabric's name or id.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (TrialSpec): The spare parts to try a fabric on, and what may be done to them.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | Trial]
    """

    kwargs = _get_kwargs(
        fabric=fabric,
        body=body,
        wait=wait,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    fabric: str,
    *,
    client: AuthenticatedClient,
    body: TrialSpec,
    wait: float | Unset = 0.0,
    idempotency_key: None | str | Unset = UNSET,
) -> Problem | Trial | None:
    """Start Trial

     Run the drivers' conformance checks on spare parts, and put them back. For admins.

    Nobody else gets the parts meanwhile. A capability that fails is not used until a later trial
    passes it. A fabric has one trial at a time.

    Args:
        fabric (str): A fabric's name or id.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (TrialSpec): The spare parts to try a fabric on, and what may be done to them.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | Trial
    """

    return (
        await asyncio_detailed(
            fabric=fabric,
            client=client,
            body=body,
            wait=wait,
            idempotency_key=idempotency_key,
        )
    ).parsed
