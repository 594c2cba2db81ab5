"""Receiving and sending jobs' files, a piece at a time, with no transaction open."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Any

from fastapi import Request
from fastapi.responses import FileResponse
from starlette.requests import ClientDisconnect

from rackweave.api.bodies import ANY_FILE
from rackweave.api.call import Call, Settling
from rackweave.control.user_jobs import uploads
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import WRITERS
from rackweave.domain.user_jobs.agents import StoredFile, Variables
from rackweave.domain.user_jobs.user_jobs import WithVariables

_PIECE_BYTES = 2**20

SENDS_A_FILE: dict[str, Any] = {
    "response_class": FileResponse,
    "responses": {200: {"content": {ANY_FILE: {"schema": {"type": "string", "format": "binary"}}}}},
}
"""The options of a route that answers with `send`."""


async def receive(request: Request, call: Call, allowed: uploads.Allowance) -> StoredFile:
    """Store the request's body."""
    if int(request.headers.get("content-length", 0)) > allowed.most_bytes:
        raise allowed.excess
    folder, piece, size = call.service.job_folder, bytearray(), 0
    with closing(await asyncio.to_thread(folder.receive)) as incoming:
        try:
            async for chunk in request.stream():
                piece += chunk
                if (size := size + len(chunk)) > allowed.most_bytes:
                    raise allowed.excess
                if len(piece) >= _PIECE_BYTES:
                    await asyncio.to_thread(incoming.write, bytes(piece))
                    piece.clear()
                    request.state.connection.allow_more_time()
        except ClientDisconnect:
            raise Refusal(Code.MALFORMED_REQUEST, "the body was cut short") from None
        await asyncio.to_thread(incoming.write, bytes(piece))
        sent = await asyncio.to_thread(incoming.finish)
        await asyncio.to_thread(
            incoming.keep_as, await call.write(uploads.add, folder, allowed, sent)
        )
    return sent


async def send(call: Call, file_id: str) -> FileResponse:
    """Send a file so that no browser shows it, since a script may have written anything."""
    path = await asyncio.to_thread(call.service.job_folder.path_of, file_id)
    headers = {"Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff"}
    return _LargeFileResponse(path, media_type=ANY_FILE, headers=headers)


class _LargeFileResponse(FileResponse):
    chunk_size = _PIECE_BYTES


async def with_variables(
    call: Call, key: str, given: WithVariables, create: Callable[[], Awaitable[Settling]]
) -> Settling:
    """Save the variables of a new job or sweep under its id, and delete them if it is not made."""
    call.who.require(*WRITERS)
    call.body_is_secret = True
    folder, variables = call.service.job_folder, Variables(env=given.env, secrets=given.secrets)
    await asyncio.to_thread(folder.save_variables, key, variables)
    try:
        made = await create()
    except Refusal as refusal:
        if refusal.code is not Code.UNAVAILABLE:  # Then it may have been stored.
            await asyncio.to_thread(folder.delete_variables, key)
        raise
    if made.id != key:  # The request was a repeat.
        await asyncio.to_thread(folder.delete_variables, key)
    return made
