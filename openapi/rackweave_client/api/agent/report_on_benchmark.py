from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.problem import Problem
from ...models.receipt import Receipt
from ...models.report import Report
from ...types import UNSET, Response, Unset


def _get_kwargs(
    benchmark: str,
    *,
    body: Report,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["Idempotency-Key"] = idempotency_key

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/v1/agent/benchmarks/{benchmark}/reports".format(
            benchmark=quote(str(benchmark), safe=""),
        ),
    }

    _kwargs["json"] = body.to_dict()

    headers["Content-Type"] = "application/json"

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Problem | Receipt | None:
    if response.status_code == 200:
        response_200 = Receipt.from_dict(response.json())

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
) -> Response[Problem | Receipt]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    benchmark: str,
    *,
    client: AuthenticatedClient,
    body: Report,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Problem | Receipt]:
    """Report On Benchmark

     For a host's agent: send logs, progress or the outcome. Each report is a sign of life.

    Args:
        benchmark (str): A benchmark's id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (Report): An update on a running job. `measurement`, `done` or `error` ends this
            node's part.

            Every node of a user's job ends with `done` or `error`, and never sends `measurement`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | Receipt]
    """

    kwargs = _get_kwargs(
        benchmark=benchmark,
        body=body,
        idempotency_key=idempotency_key,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    benchmark: str,
    *,
    client: AuthenticatedClient,
    body: Report,
    idempotency_key: None | str | Unset = UNSET,
) -> Problem | Receipt | None:
    """Report On Benchmark

     For a host's agent: send logs, progress or the outcome. Each report is a sign of life.

    Args:
        benchmark (str): A benchmark's id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (Report): An update on a running job. `measurement`, `done` or `error` ends this
            node's part.

            Every node of a user's job ends with `done` or `error`, and never sends `measurement`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | Receipt
    """

    return sync_detailed(
        benchmark=benchmark,
        client=client,
        body=body,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    benchmark: str,
    *,
    client: AuthenticatedClient,
    body: Report,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[Problem | Receipt]:
    """Report On Benchmark

     For a host's agent: send logs, progress or the outcome. Each report is a sign of life.

    Args:
        benchmark (str): A benchmark's id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (Report): An update on a running job. `measurement`, `done` or `error` ends this
            node's part.

            Every node of a user's job ends with `done` or `error`, and never sends `measurement`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | Receipt]
    """

    kwargs = _get_kwargs(
        benchmark=benchmark,
        body=body,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    benchmark: str,
    *,
    client: AuthenticatedClient,
    body: Report,
    idempotency_key: None | str | Unset = UNSET,
) -> Problem | Receipt | None:
    """Report On Benchmark

     For a host's agent: send logs, progress or the outcome. Each report is a sign of life.

    Args:
        benchmark (str): A benchmark's id.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (Report): An update on a running job. `measurement`, `done` or `error` ends this
            node's part.

            Every node of a user's job ends with `done` or `error`, and never sends `measurement`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | Receipt
    """

    return (
        await asyncio_detailed(
            benchmark=benchmark,
            client=client,
            body=body,
            idempotency_key=idempotency_key,
        )
    ).parsed
