"""Just enough HTTP/1.1 for every system measured.

The load shares its cores with the servers, so a general client's cost would be in each figure.
"""

import asyncio
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from benchmarks.control_plane import Failure

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    seconds: float
    """From before connecting, if that was needed, to the last byte."""

    def json(self) -> Any:
        return json.loads(self.body)


class Client:
    """One connection, kept open for as long as the server allows."""

    def __init__(self, port: int, headers: Mapping[str, str]) -> None:
        self._port = port
        self._headers = {"Host": LOOPBACK, "Content-Type": "application/json", **headers}
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def call(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        expect: tuple[int, ...] = (200,),
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        content = b"" if body is None else json.dumps(body).encode()
        fields = {**self._headers, **(headers or {}), "Content-Length": len(content)}
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        request = f"{method} {path} HTTP/1.1\r\n{lines}\r\n".encode() + content
        began = time.perf_counter()
        try:
            status, answer = await self._exchange(request)
        except (OSError, asyncio.IncompleteReadError) as error:
            self.close()
            raise Failure(f"{method} {path} got no reply: {error!r}") from error
        seconds = time.perf_counter() - began
        if status not in expect:
            raise Failure(f"{method} {path} answered {status}: {answer[:500].decode('latin-1')}")
        return Reply(status, answer, seconds)

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
            self._streams = None

    async def _exchange(self, request: bytes) -> tuple[int, bytes]:
        if self._streams is None or self._streams[0].at_eof():
            self.close()
            self._streams = await asyncio.open_connection(LOOPBACK, self._port)
        reader, writer = self._streams
        writer.write(request)
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().lower().split("\r\n")
        fields = dict(line.split(": ", 1) for line in lines if line)
        if "transfer-encoding" in fields:
            raise Failure("a reply came in chunks, which this client does not read")
        body = await reader.readexactly(int(fields.get("content-length", 0)))
        if fields.get("connection") == "close":
            self.close()
        return int(first.split()[1]), body
