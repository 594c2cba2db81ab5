from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.benchmark_state import BenchmarkState
from ...models.problem import Problem
from ...models.workload import Workload
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    bom: bool | Unset = False,
    state: BenchmarkState | None | Unset = UNSET,
    composition: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    sweep: None | str | Unset = UNSET,
    workload: None | Unset | Workload = UNSET,
    behind: bool | None | Unset = UNSET,
    owner: None | str | Unset = UNSET,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    params["bom"] = bom

    json_state: None | str | Unset
    if isinstance(state, Unset):
        json_state = UNSET
    elif isinstance(state, str):
        json_state = state
    else:
        json_state = state
    params["state"] = json_state

    json_composition: None | str | Unset
    if isinstance(composition, Unset):
        json_composition = UNSET
    else:
        json_composition = composition
    params["composition"] = json_composition

    json_project: None | str | Unset
    if isinstance(project, Unset):
        json_project = UNSET
    else:
        json_project = project
    params["project"] = json_project

    json_sweep: None | str | Unset
    if isinstance(sweep, Unset):
        json_sweep = UNSET
    else:
        json_sweep = sweep
    params["sweep"] = json_sweep

    json_workload: None | str | Unset
    if isinstance(workload, Unset):
        json_workload = UNSET
    elif isinstance(workload, str):
        json_workload = workload
    else:
        json_workload = workload
    params["workload"] = json_workload

    json_behind: bool | None | Unset
    if isinstance(behind, Unset):
        json_behind = UNSET
    else:
        json_behind = behind
    params["behind"] = json_behind

    json_owner: None | str | Unset
    if isinstance(owner, Unset):
        json_owner = UNSET
    else:
        json_owner = owner
    params["owner"] = json_owner

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/v1/exports/benchmarks.csv",
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Problem | str | None:
    if response.status_code == 200:
        response_200 = response.text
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
) -> Response[Problem | str]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient,
    bom: bool | Unset = False,
    state: BenchmarkState | None | Unset = UNSET,
    composition: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    sweep: None | str | Unset = UNSET,
    workload: None | Unset | Workload = UNSET,
    behind: bool | None | Unset = UNSET,
    owner: None | str | Unset = UNSET,
) -> Response[Problem | str]:
    """Export Benchmarks Csv

     Export the benchmarks' summaries as CSV, oldest first and all in one reply.

    Args:
        bom (bool | Unset): Begin with the byte order mark that tells Excel that it is UTF-8.
            Default: False.
        state (BenchmarkState | None | Unset): Only in this state.
        composition (None | str | Unset): Only on the composition of this id, or on all that have
            had this name.
        project (None | str | Unset): Only in this project, by name or id.
        sweep (None | str | Unset): Only this sweep's points, by name or id.
        workload (None | Unset | Workload): Only of this workload.
        behind (bool | None | Unset): Only those that fell behind a baseline, or did not.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | str]
    """

    kwargs = _get_kwargs(
        bom=bom,
        state=state,
        composition=composition,
        project=project,
        sweep=sweep,
        workload=workload,
        behind=behind,
        owner=owner,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient,
    bom: bool | Unset = False,
    state: BenchmarkState | None | Unset = UNSET,
    composition: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    sweep: None | str | Unset = UNSET,
    workload: None | Unset | Workload = UNSET,
    behind: bool | None | Unset = UNSET,
    owner: None | str | Unset = UNSET,
) -> Problem | str | None:
    """Export Benchmarks Csv

     Export the benchmarks' summaries as CSV, oldest first and all in one reply.

    Args:
        bom (bool | Unset): Begin with the byte order mark that tells Excel that it is UTF-8.
            Default: False.
        state (BenchmarkState | None | Unset): Only in this state.
        composition (None | str | Unset): Only on the composition of this id, or on all that have
            had this name.
        project (None | str | Unset): Only in this project, by name or id.
        sweep (None | str | Unset): Only this sweep's points, by name or id.
        workload (None | Unset | Workload): Only of this workload.
        behind (bool | None | Unset): Only those that fell behind a baseline, or did not.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | str
    """

    return sync_detailed(
        client=client,
        bom=bom,
        state=state,
        composition=composition,
        project=project,
        sweep=sweep,
        workload=workload,
        behind=behind,
        owner=owner,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient,
    bom: bool | Unset = False,
    state: BenchmarkState | None | Unset = UNSET,
    composition: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    sweep: None | str | Unset = UNSET,
    workload: None | Unset | Workload = UNSET,
    behind: bool | None | Unset = UNSET,
    owner: None | str | Unset = UNSET,
) -> Response[Problem | str]:
    """Export Benchmarks Csv

     Export the benchmarks' summaries as CSV, oldest first and all in one reply.

    Args:
        bom (bool | Unset): Begin with the byte order mark that tells Excel that it is UTF-8.
            Default: False.
        state (BenchmarkState | None | Unset): Only in this state.
        composition (None | str | Unset): Only on the composition of this id, or on all that have
            had this name.
        project (None | str | Unset): Only in this project, by name or id.
        sweep (None | str | Unset): Only this sweep's points, by name or id.
        workload (None | Unset | Workload): Only of this workload.
        behind (bool | None | Unset): Only those that fell behind a baseline, or did not.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Problem | str]
    """

    kwargs = _get_kwargs(
        bom=bom,
        state=state,
        composition=composition,
        project=project,
        sweep=sweep,
        workload=workload,
        behind=behind,
        owner=owner,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient,
    bom: bool | Unset = False,
    state: BenchmarkState | None | Unset = UNSET,
    composition: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    sweep: None | str | Unset = UNSET,
    workload: None | Unset | Workload = UNSET,
    behind: bool | None | Unset = UNSET,
    owner: None | str | Unset = UNSET,
) -> Problem | str | None:
    """Export Benchmarks Csv

     Export the benchmarks' summaries as CSV, oldest first and all in one reply.

    Args:
        bom (bool | Unset): Begin with the byte order mark that tells Excel that it is UTF-8.
            Default: False.
        state (BenchmarkState | None | Unset): Only in this state.
        composition (None | str | Unset): Only on the composition of this id, or on all that have
            had this name.
        project (None | str | Unset): Only in this project, by name or id.
        sweep (None | str | Unset): Only this sweep's points, by name or id.
        workload (None | Unset | Workload): Only of this workload.
        behind (bool | None | Unset): Only those that fell behind a baseline, or did not.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Problem | str
    """

    return (
        await asyncio_detailed(
            client=client,
            bom=bom,
            state=state,
            composition=composition,
            project=project,
            sweep=sweep,
            workload=workload,
            behind=behind,
            owner=owner,
        )
    ).parsed
