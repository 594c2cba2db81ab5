from http import HTTPStatus
from typing import Any, cast

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.problem import Problem
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    subject: None | str | Unset = UNSET,
    action: None | str | Unset = UNSET,
    actor: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    after: int | None | Unset = UNSET,
    last: int | Unset = 0,
    wait: float | None | Unset = UNSET,
    last_event_id: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(last_event_id, Unset):
        headers["Last-Event-ID"] = last_event_id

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

    json_after: int | None | Unset
    if isinstance(after, Unset):
        json_after = UNSET
    else:
        json_after = after
    params["after"] = json_after

    params["last"] = last

    json_wait: float | None | Unset
    if isinstance(wait, Unset):
        json_wait = UNSET
    else:
        json_wait = wait
    params["wait"] = json_wait

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/v1/events/stream",
        "params": params,
    }

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Any | Problem | None:
    if response.status_code == 200:
        response_200 = cast(Any, response.text)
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
) -> Response[Any | Problem]:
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
    after: int | None | Unset = UNSET,
    last: int | Unset = 0,
    wait: float | None | Unset = UNSET,
    last_event_id: None | str | Unset = UNSET,
) -> Response[Any | Problem]:
    """Stream Events

     Stream events in order, as server-sent events. Without `wait` the stream does not end.

    A message's `data` is an event as the list has it. Resume from the last `id` that you got, on
    any server, and none is lost or repeated. If events were lost anyway, a message of the type
    `missed` says why.

    Args:
        subject (None | str | Unset): Only about the thing of this name or id, as the `subject` or
            among the `devices`.
        action (None | str | Unset): Only this action, such as `composition.ready`.
        actor (None | str | Unset): Only by the person or the token of this id, or by all of this
            name.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        after (int | None | Unset): Resume after this `id`. 0: all that are kept.
        last (int | Unset): Unless resuming, begin with so many past events. Default: 0.
        wait (float | None | Unset): End after so many seconds, once past events are sent.
        last_event_id (None | str | Unset): Overrides `after`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Any | Problem]
    """

    kwargs = _get_kwargs(
        subject=subject,
        action=action,
        actor=actor,
        project=project,
        owner=owner,
        after=after,
        last=last,
        wait=wait,
        last_event_id=last_event_id,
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
    after: int | None | Unset = UNSET,
    last: int | Unset = 0,
    wait: float | None | Unset = UNSET,
    last_event_id: None | str | Unset = UNSET,
) -> Any | Problem | None:
    """Stream Events

     Stream events in order, as server-sent events. Without `wait` the stream does not end.

    A message's `data` is an event as the list has it. Resume from the last `id` that you got, on
    any server, and none is lost or repeated. If events were lost anyway, a message of the type
    `missed` says why.

    Args:
        subject (None | str | Unset): Only about the thing of this name or id, as the `subject` or
            among the `devices`.
        action (None | str | Unset): Only this action, such as `composition.ready`.
        actor (None | str | Unset): Only by the person or the token of this id, or by all of this
            name.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        after (int | None | Unset): Resume after this `id`. 0: all that are kept.
        last (int | Unset): Unless resuming, begin with so many past events. Default: 0.
        wait (float | None | Unset): End after so many seconds, once past events are sent.
        last_event_id (None | str | Unset): Overrides `after`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Any | Problem
    """

    return sync_detailed(
        client=client,
        subject=subject,
        action=action,
        actor=actor,
        project=project,
        owner=owner,
        after=after,
        last=last,
        wait=wait,
        last_event_id=last_event_id,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient,
    subject: None | str | Unset = UNSET,
    action: None | str | Unset = UNSET,
    actor: None | str | Unset = UNSET,
    project: None | str | Unset = UNSET,
    owner: None | str | Unset = UNSET,
    after: int | None | Unset = UNSET,
    last: int | Unset = 0,
    wait: float | None | Unset = UNSET,
    last_event_id: None | str | Unset = UNSET,
) -> Response[Any | Problem]:
    """Stream Events

     Stream events in order, as server-sent events. Without `wait` the stream does not end.

    A message's `data` is an event as the list has it. Resume from the last `id` that you got, on
    any server, and none is lost or repeated. If events were lost anyway, a message of the type
    `missed` says why.

    Args:
        subject (None | str | Unset): Only about the thing of this name or id, as the `subject` or
            among the `devices`.
        action (None | str | Unset): Only this action, such as `composition.ready`.
        actor (None | str | Unset): Only by the person or the token of this id, or by all of this
            name.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        after (int | None | Unset): Resume after this `id`. 0: all that are kept.
        last (int | Unset): Unless resuming, begin with so many past events. Default: 0.
        wait (float | None | Unset): End after so many seconds, once past events are sent.
        last_event_id (None | str | Unset): Overrides `after`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Any | Problem]
    """

    kwargs = _get_kwargs(
        subject=subject,
        action=action,
        actor=actor,
        project=project,
        owner=owner,
        after=after,
        last=last,
        wait=wait,
        last_event_id=last_event_id,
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
    after: int | None | Unset = UNSET,
    last: int | Unset = 0,
    wait: float | None | Unset = UNSET,
    last_event_id: None | str | Unset = UNSET,
) -> Any | Problem | None:
    """Stream Events

     Stream events in order, as server-sent events. Without `wait` the stream does not end.

    A message's `data` is an event as the list has it. Resume from the last `id` that you got, on
    any server, and none is lost or repeated. If events were lost anyway, a message of the type
    `missed` says why.

    Args:
        subject (None | str | Unset): Only about the thing of this name or id, as the `subject` or
            among the `devices`.
        action (None | str | Unset): Only this action, such as `composition.ready`.
        actor (None | str | Unset): Only by the person or the token of this id, or by all of this
            name.
        project (None | str | Unset): Only in this project, by name or id.
        owner (None | str | Unset): Only this person's, by name or id, or `me`.
        after (int | None | Unset): Resume after this `id`. 0: all that are kept.
        last (int | Unset): Unless resuming, begin with so many past events. Default: 0.
        wait (float | None | Unset): End after so many seconds, once past events are sent.
        last_event_id (None | str | Unset): Overrides `after`.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Any | Problem
    """

    return (
        await asyncio_detailed(
            client=client,
            subject=subject,
            action=action,
            actor=actor,
            project=project,
            owner=owner,
            after=after,
            last=last,
            wait=wait,
            last_event_id=last_event_id,
        )
    ).parsed
