from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.problem import Problem
from ...models.trial import Trial
from ...types import UNSET, Response, Unset


def _get_kwargs(
    trial: str,
    *,
    wait: float | Unset = 0.0,
    ignore_agent: bool | Unset = False,
    abandon: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["Idempotency-Key"] = idempotency_key

    params: dict[str, Any] = {}

    params["wait"] = wait

    params["ignore_agent"] = ignore_agent

    params["abandon"] = abandon

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/v1/trials/{trial}/cancel".format(
            trial=quote(str(trial), safe=""),
        ),
        "params": params,
    }

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Problem | Trial | None:
    if response.status_code == 202:
        response_202 = Trial.from_dict(response.json())

        return response_202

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
) -> Response[Problem | Trial]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    trial: str,
    *,
    client: AuthenticatedClient,
    wait: float | Unset = 0.0,
    ignore_agent: bool | Unset = False,
    abandon: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Problem | Trial]:
    """Cancel Trial

     Stop a trial after its present step, and put its parts back. For admins.

    Args:
        trial (str): A trial's id.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        ignore_agent (bool | Unset): Detach without the host's consent, which can crash it.
            Default: False.
        abandon (bool | Unset): End it in the records alone, and put nothing back. Default: False.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | Trial]
    """

    kwargs = _get_kwargs(
        trial=trial,
        wait=wait,
        ignore_agent=ignore_agent,
        abandon=abandon,
        idempotency_key=idempotency_key,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    trial: str,
    *,
    client: AuthenticatedClient,
    wait: float | Unset = 0.0,
    ignore_agent: bool | Unset = False,
    abandon: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Problem | Trial | None:
    """Cancel Trial

     Stop a trial after its present step, and put its parts back. For admins.

    Args:
        trial (str): A trial's id.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        ignore_agent (bool | Unset): Detach without the host's consent, which can crash it.
            Default: False.
        abandon (bool | Unset): End it in the records alone, and put nothing back. Default: False.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | Trial
    """

    return sync_detailed(
        trial=trial,
        client=client,
        wait=wait,
        ignore_agent=ignore_agent,
        abandon=abandon,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    trial: str,
    *,
    client: AuthenticatedClient,
    wait: float | Unset = 0.0,
    ignore_agent: bool | Unset = False,
    abandon: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Problem | Trial]:
    """Cancel Trial

     Stop a trial after its present step, and put its parts back. For admins.

    Args:
        trial (str): A trial's id.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        ignore_agent (bool | Unset): Detach without the host's consent, which can crash it.
            Default: False.
        abandon (bool | Unset): End it in the records alone, and put nothing back. Default: False.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | Trial]
    """

    kwargs = _get_kwargs(
        trial=trial,
        wait=wait,
        ignore_agent=ignore_agent,
        abandon=abandon,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    trial: str,
    *,
    client: AuthenticatedClient,
    wait: float | Unset = 0.0,
    ignore_agent: bool | Unset = False,
    abandon: bool | Unset = False,
    idempotency_key: None | str | Unset = UNSET,
) -> Problem | Trial | None:
    """Cancel Trial

     Stop a trial after its present step, and put its parts back. For admins.

    Args:
        trial (str): A trial's id.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        ignore_agent (bool | Unset): Detach without the host's consent, which can crash it.
            Default: False.
        abandon (bool | Unset): End it in the records alone, and put nothing back. Default: False.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | Trial
    """

    return (
        await asyncio_detailed(
            trial=trial,
            client=client,
            wait=wait,
            ignore_agent=ignore_agent,
            abandon=abandon,
            idempotency_key=idempotency_key,
        )
    ).parsed
