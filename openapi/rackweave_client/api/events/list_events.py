from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.event_page import EventPage
from ...models.order import Order
from ...models.problem import Problem
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    subject: None | str | Unset = UNSET,
    action: None | str | Unset = UNSET,
    actor: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    json_subject: None | str | Unset
    if isinstance(subject, Unset):
        json_subject = UNSET
    else:
        json_subject = subject
    params["subject"] = json_subject

    json_action: None | str | Unset
    if isinstance(action, Unset):
        json_action = UNSET
    else:
        json_action = action
    params["action"] = json_action

    json_actor: None | str | Unset
    if isinstance(actor, Unset):
        json_actor = UNSET
    else:
        json_actor = actor
    params["actor"] = json_actor

    json_project: None | str | Unset
    if isinstance(project, Unset):
        json_project = UNSET
    else:
        json_project = project
    params["project"] = json_project

    json_owner: None | str | Unset
    if isinstance(owner, Unset):
        json_owner = UNSET
    else:
        json_owner = owner
    params["owner"] = json_owner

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
        "url": "/v1/events",
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> EventPage | Problem | None:
    if response.status_code == 200:
        response_200 = EventPage.from_dict(response.json())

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
) -> Response[EventPage | Problem]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient,
    subject: None | str | Unset = UNSET,
    action: None | str | Unset = UNSET,
    actor: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> Response[EventPage | Problem]:
    """List Events

     List who changed what. A member sees the events of their own projects' work.

    Args:
        subject (None | str | Unset): Only about the thing of this name or id, as the `subject` or
            among the `devices`.
        action (None | str | Unset): Only this action, such as `composition.ready`.
        actor (None | str | Unset): Only by the person or the token of this id, or by all of this
            name.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[EventPage | Problem]
    """

    kwargs = _get_kwargs(
        subject=subject,
        action=action,
        actor=actor,
        project=project,
        owner=owner,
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
    subject: None | str | Unset = UNSET,
    action: None | str | Unset = UNSET,
    actor: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> EventPage | Problem | None:
    """List Events

     List who changed what. A member sees the events of their own projects' work.

    Args:
        subject (None | str | Unset): Only about the thing of this name or id, as the `subject` or
            among the `devices`.
        action (None | str | Unset): Only this action, such as `composition.ready`.
        actor (None | str | Unset): Only by the person or the token of this id, or by all of this
            name.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        EventPage | Problem
    """

    return sync_detailed(
        client=client,
        subject=subject,
        action=action,
        actor=actor,
        project=project,
        owner=owner,
        limit=limit,
        cursor=cursor,
        order=order,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient,
    subject: None | str | Unset = UNSET,
    action: None | str | Unset = UNSET,
    actor: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> Response[EventPage | Problem]:
    """List Events

     List who changed what. A member sees the events of their own projects' work.

    Args:
        subject (None | str | Unset): Only about the thing of this name or id, as the `subject` or
            among the `devices`.
        action (None | str | Unset): Only this action, such as `composition.ready`.
        actor (None | str | Unset): Only by the person or the token of this id, or by all of this
            name.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[EventPage | Problem]
    """

    kwargs = _get_kwargs(
        subject=subject,
        action=action,
        actor=actor,
        project=project,
        owner=owner,
        limit=limit,
        cursor=cursor,
        order=order,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient,
    subject: None | str | Unset = UNSET,
    action: None | str | Unset = UNSET,
    actor: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    limit: int | Unset = 100,
    cursor: None | str | Unset = UNSET,
    order: Order | Unset = UNSET,
) -> EventPage | Problem | None:
    """List Events

     List who changed what. A member sees the events of their own projects' work.

    Args:
        subject (None | str | Unset): Only about the thing of this name or id, as the `subject` or
            among the `devices`.
        action (None | str | Unset): Only this action, such as `composition.ready`.
        actor (None | str | Unset): Only by the person or the token of this id, or by all of this
            name.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        limit (int | Unset): The most items to return. Default: 100.
        cursor (None | str | Unset): The last page's `next_cursor`.
        order (Order | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        EventPage | Problem
    """

    return (
        await asyncio_detailed(
            client=client,
            subject=subject,
            action=action,
            actor=actor,
            project=project,
            owner=owner,
            limit=limit,
            cursor=cursor,
            order=order,
        )
    ).parsed
