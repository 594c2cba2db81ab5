from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.import_report import ImportReport
from ...models.problem import Problem
from ...types import UNSET, File, Response, Unset


def _get_kwargs(
    fabric: str,
    *,
    body: File,
    dry_run: bool | Unset = False,
    remove_empty: bool | Unset = False,
    worksheet: None | str | Unset = UNSET,
    ignore: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(idempotency_key, Unset):
        headers["Idempotency-Key"] = idempotency_key

    params: dict[str, Any] = {}

    params["dry_run"] = dry_run

    params["remove_empty"] = remove_empty

    json_worksheet: None | str | Unset
    if isinstance(worksheet, Unset):
        json_worksheet = UNSET
    else:
        json_worksheet = worksheet
    params["worksheet"] = json_worksheet

    json_ignore: None | str | Unset
    if isinstance(ignore, Unset):
        json_ignore = UNSET
    else:
        json_ignore = ignore
    params["ignore"] = json_ignore

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/v1/fabrics/{fabric}/imports".format(
            fabric=quote(str(fabric), safe=""),
        ),
        "params": params,
    }

    _kwargs["content"] = body.payload
    headers["Content-Type"] = "application/octet-stream"

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> ImportReport | Problem | None:
    if response.status_code == 200:
        response_200 = ImportReport.from_dict(response.json())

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
) -> Response[ImportReport | Problem]:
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
    body: File,
    dry_run: bool | Unset = False,
    remove_empty: bool | Unset = False,
    worksheet: None | str | Unset = UNSET,
    ignore: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[ImportReport | Problem]:
    """Import Sheet

     Label a fabric's devices from an asset sheet, in CSV or xlsx. For admins.

    Rows match devices by `serial` or `name`. Every other column becomes a label, with its heading
    in snake_case as the key. Rows that match nothing are reported. A bad sheet changes nothing.

    Args:
        fabric (str): A fabric's name or id.
        dry_run (bool | Unset): Only say what would change. Default: False.
        remove_empty (bool | Unset): An empty cell removes its label, which otherwise stays.
            Default: False.
        worksheet (None | str | Unset): Read only this one. Default: all that show.
        ignore (None | str | Unset): Headings of columns to leave out, between commas.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (File):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[ImportReport | Problem]
    """

    kwargs = _get_kwargs(
        fabric=fabric,
        body=body,
        dry_run=dry_run,
        remove_empty=remove_empty,
        worksheet=worksheet,
        ignore=ignore,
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
    body: File,
    dry_run: bool | Unset = False,
    remove_empty: bool | Unset = False,
    worksheet: None | str | Unset = UNSET,
    ignore: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> ImportReport | Problem | None:
    """Import Sheet

     Label a fabric's devices from an asset sheet, in CSV or xlsx. For admins.

    Rows match devices by `serial` or `name`. Every other column becomes a label, with its heading
    in snake_case as the key. Rows that match nothing are reported. A bad sheet changes nothing.

    Args:
        fabric (str): A fabric's name or id.
        dry_run (bool | Unset): Only say what would change. Default: False.
        remove_empty (bool | Unset): An empty cell removes its label, which otherwise stays.
            Default: False.
        worksheet (None | str | Unset): Read only this one. Default: all that show.
        ignore (None | str | Unset): Headings of columns to leave out, between commas.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (File):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        ImportReport | Problem
    """

    return sync_detailed(
        fabric=fabric,
        client=client,
        body=body,
        dry_run=dry_run,
        remove_empty=remove_empty,
        worksheet=worksheet,
        ignore=ignore,
        idempotency_key=idempotency_key,
    ).parsed


async def asyncio_detailed(
    fabric: str,
    *,
    client: AuthenticatedClient,
    body: File,
    dry_run: bool | Unset = False,
    remove_empty: bool | Unset = False,
    worksheet: None | str | Unset = UNSET,
    ignore: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> Response[ImportReport | Problem]:
    """Import Sheet

     Label a fabric's devices from an asset sheet, in CSV or xlsx. For admins.

    Rows match devices by `serial` or `name`. Every other column becomes a label, with its heading
    in snake_case as the key. Rows that match nothing are reported. A bad sheet changes nothing.

    Args:
        fabric (str): A fabric's name or id.
        dry_run (bool | Unset): Only say what would change. Default: False.
        remove_empty (bool | Unset): An empty cell removes its label, which otherwise stays.
            Default: False.
        worksheet (None | str | Unset): Read only this one. Default: all that show.
        ignore (None | str | Unset): Headings of columns to leave out, between commas.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (File):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[ImportReport | Problem]
    """

    kwargs = _get_kwargs(
        fabric=fabric,
        body=body,
        dry_run=dry_run,
        remove_empty=remove_empty,
        worksheet=worksheet,
        ignore=ignore,
        idempotency_key=idempotency_key,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    fabric: str,
    *,
    client: AuthenticatedClient,
    body: File,
    dry_run: bool | Unset = False,
    remove_empty: bool | Unset = False,
    worksheet: None | str | Unset = UNSET,
    ignore: None | str | Unset = UNSET,
    idempotency_key: None | str | Unset = UNSET,
) -> ImportReport | Problem | None:
    """Import Sheet

     Label a fabric's devices from an asset sheet, in CSV or xlsx. For admins.

    Rows match devices by `serial` or `name`. Every other column becomes a label, with its heading
    in snake_case as the key. Rows that match nothing are reported. A bad sheet changes nothing.

    Args:
        fabric (str): A fabric's name or id.
        dry_run (bool | Unset): Only say what would change. Default: False.
        remove_empty (bool | Unset): An empty cell removes its label, which otherwise stays.
            Default: False.
        worksheet (None | str | Unset): Read only this one. Default: all that show.
        ignore (None | str | Unset): Headings of columns to leave out, between commas.
        idempotency_key (None | str | Unset): For 24 hours, the same request with the same key
            gets the first reply.
        body (File):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        ImportReport | Problem
    """

    return (
        await asyncio_detailed(
            fabric=fabric,
            client=client,
            body=body,
            dry_run=dry_run,
            remove_empty=remove_empty,
            worksheet=worksheet,
            ignore=ignore,
            idempotency_key=idempotency_key,
        )
    ).parsed
