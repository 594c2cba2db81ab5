from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.composition import Composition
from ...models.problem import Problem
from ...types import UNSET, Response, Unset


def _get_kwargs(
    composition: str,
    *,
    allow_power_cycle: bool | Unset = False,
    wait: float | Unset = 0.0,
    project: None | str | Unset = UNSET,
    force: bool | Unset = False,
    ignore_agent: bool | Unset = False,
    if_match: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(if_match, Unset):
        headers["If-Match"] = if_match

    params: dict[str, Any] = {}

    params["allow_power_cycle"] = allow_power_cycle

    params["wait"] = wait

    json_project: None | str | Unset
    if isinstance(project, Unset):
        json_project = UNSET
    else:
        json_project = project
    params["project"] = json_project

    params["force"] = force

    params["ignore_agent"] = ignore_agent

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "delete",
        "url": "/v1/compositions/{composition}".format(
            composition=quote(str(composition), safe=""),
        ),
        "params": params,
    }

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Composition | Problem | None:
    if response.status_code == 202:
        response_202 = Composition.from_dict(response.json())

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
    allow_power_cycle: bool | Unset = False,
    wait: float | Unset = 0.0,
    project: None | str | Unset = UNSET,
    force: bool | Unset = False,
    ignore_agent: bool | Unset = False,
    if_match: None | str | Unset = UNSET,
) -> Response[Composition | Problem]:
    """Release Composition

     Detach everything, erase the drives that it used, and return it all to the pool.

    Benchmarks that have not started are cancelled. A queued request leaves the queue, and a
    reservation is cancelled. By id, it is safe to repeat.

    Args:
        composition (str): A composition's name or id.
        allow_power_cycle (bool | Unset): Switch off a host that cannot hot-plug. Default: False.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        project (None | str | Unset): Only in this project, by name or id.
        force (bool | Unset): Cancel a running benchmark rather than be refused. Default: False.
        ignore_agent (bool | Unset): For admins: move devices without the host's consent. It may
            crash. Default: False.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Composition | Problem]
    """

    kwargs = _get_kwargs(
        composition=composition,
        allow_power_cycle=allow_power_cycle,
        wait=wait,
        project=project,
        force=force,
        ignore_agent=ignore_agent,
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
    allow_power_cycle: bool | Unset = False,
    wait: float | Unset = 0.0,
    project: None | str | Unset = UNSET,
    force: bool | Unset = False,
    ignore_agent: bool | Unset = False,
    if_match: None | str | Unset = UNSET,
) -> Composition | Problem | None:
    """Release Composition

     Detach everything, erase the drives that it used, and return it all to the pool.

    Benchmarks that have not started are cancelled. A queued request leaves the queue, and a
    reservation is cancelled. By id, it is safe to repeat.

    Args:
        composition (str): A composition's name or id.
        allow_power_cycle (bool | Unset): Switch off a host that cannot hot-plug. Default: False.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        project (None | str | Unset): Only in this project, by name or id.
        force (bool | Unset): Cancel a running benchmark rather than be refused. Default: False.
        ignore_agent (bool | Unset): For admins: move devices without the host's consent. It may
            crash. Default: False.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Composition | Problem
    """

    return sync_detailed(
        composition=composition,
        client=client,
        allow_power_cycle=allow_power_cycle,
        wait=wait,
        project=project,
        force=force,
        ignore_agent=ignore_agent,
        if_match=if_match,
    ).parsed


async def asyncio_detailed(
    composition: str,
    *,
    client: AuthenticatedClient,
    allow_power_cycle: bool | Unset = False,
    wait: float | Unset = 0.0,
    project: None | str | Unset = UNSET,
    force: bool | Unset = False,
    ignore_agent: bool | Unset = False,
    if_match: None | str | Unset = UNSET,
) -> Response[Composition | Problem]:
    """Release Composition

     Detach everything, erase the drives that it used, and return it all to the pool.

    Benchmarks that have not started are cancelled. A queued request leaves the queue, and a
    reservation is cancelled. By id, it is safe to repeat.

    Args:
        composition (str): A composition's name or id.
        allow_power_cycle (bool | Unset): Switch off a host that cannot hot-plug. Default: False.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        project (None | str | Unset): Only in this project, by name or id.
        force (bool | Unset): Cancel a running benchmark rather than be refused. Default: False.
        ignore_agent (bool | Unset): For admins: move devices without the host's consent. It may
            crash. Default: False.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Composition | Problem]
    """

    kwargs = _get_kwargs(
        composition=composition,
        allow_power_cycle=allow_power_cycle,
        wait=wait,
        project=project,
        force=force,
        ignore_agent=ignore_agent,
        if_match=if_match,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    composition: str,
    *,
    client: AuthenticatedClient,
    allow_power_cycle: bool | Unset = False,
    wait: float | Unset = 0.0,
    project: None | str | Unset = UNSET,
    force: bool | Unset = False,
    ignore_agent: bool | Unset = False,
    if_match: None | str | Unset = UNSET,
) -> Composition | Problem | None:
    """Release Composition

     Detach everything, erase the drives that it used, and return it all to the pool.

    Benchmarks that have not started are cancelled. A queued request leaves the queue, and a
    reservation is cancelled. By id, it is safe to repeat.

    Args:
        composition (str): A composition's name or id.
        allow_power_cycle (bool | Unset): Switch off a host that cannot hot-plug. Default: False.
        wait (float | Unset): Answer when it settles, or after so many seconds. Default: 0.0.
        project (None | str | Unset): Only in this project, by name or id.
        force (bool | Unset): Cancel a running benchmark rather than be refused. Default: False.
        ignore_agent (bool | Unset): For admins: move devices without the host's consent. It may
            crash. Default: False.
        if_match (None | str | Unset): Refuse unless the resource still has this ETag.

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
            allow_power_cycle=allow_power_cycle,
            wait=wait,
            project=project,
            force=force,
            ignore_agent=ignore_agent,
            if_match=if_match,
        )
    ).parsed
