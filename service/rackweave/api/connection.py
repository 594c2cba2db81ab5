"""Limits on an HTTP connection that uvicorn has no option for.

They are the size of a request's head, the time that a request may take to arrive, and the memory
held by replies that clients do not read. Middleware cannot enforce them, because it sees a request
only once the head is complete, and cannot close a connection. So an ordinary asyncio protocol
checks the bytes, and passes them on to uvicorn's.
"""

import asyncio
from contextlib import suppress
from http import HTTPStatus
from typing import Any, cast

import httptools
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.auto import AutoHTTPProtocol

from rackweave.api import problems
from rackweave.domain.errors import Code, Refusal

LARGEST_HEAD = 32 * 2**10
_MOST_UNREAD_BYTES = 128 * 2**20


class UnreadReplies:
    """Counts the bytes that wait in one server's memory for clients that are slow to read."""

    def __init__(self) -> None:
        self._sizes: dict[asyncio.Transport, int] = {}
        self._total = 0

    def add(self, transport: asyncio.Transport) -> None:
        """Past the limit, drop the other connections that have been stalled the longest."""
        self.discard(transport)
        self._sizes[transport] = transport.get_write_buffer_size()
        self._total += self._sizes[transport]
        while self._total > _MOST_UNREAD_BYTES and len(self._sizes) > 1:
            self.discard(oldest := next(iter(self._sizes)))
            oldest.abort()

    def discard(self, transport: asyncio.Transport) -> None:
        self._total -= self._sizes.pop(transport, 0)


class LimitedConnection(asyncio.Protocol):
    """For uvicorn's `http` option. The application must be wrapped in `counting_replies`."""

    def __init__(
        self, timeout: float, unread: UnreadReplies, app_state: dict[str, Any], **options: Any
    ) -> None:
        self._timeout, self._unread = timeout, unread
        state = app_state | {"connection": self}
        self._uvicorn = AutoHTTPProtocol(app_state=state, **options)  # type: ignore[call-arg]
        self._parser = httptools.HttpRequestParser(self)
        self._parser.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn does.
        self._timer: asyncio.TimerHandle | None = None
        self._is_receiving = False
        self._url, self._head_size = b"", 0
        self._unparsed_size = 0  # The parser buffers a header, and reports it only when it ends.
        self._requests_received = self.replies_begun = self.replies_ended = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._uvicorn.connection_made(transport)
        self._start_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        self._unread.discard(self._transport)
        self._uvicorn.connection_lost(exc)
        del self._uvicorn, self._parser  # Both refer to us, and a cycle is freed only much later.

    def pause_writing(self) -> None:
        self._uvicorn.pause_writing()
        self._unread.add(self._transport)

    def resume_writing(self) -> None:
        self._unread.discard(self._transport)
        self._uvicorn.resume_writing()

    def data_received(self, data: bytes) -> None:
        self._unparsed_size += len(data)
        try:
            with suppress(httptools.HttpParserUpgrade):
                self._parser.feed_data(data)
        except httptools.HttpParserError:
            self._refuse(Code.MALFORMED_REQUEST, "not HTTP/1.1")
            return
        if max(self._head_size, self._unparsed_size) > LARGEST_HEAD:
            detail = f"the URL and the headers may be at most {LARGEST_HEAD >> 10} KiB together"
            self._refuse(Code.HEADERS_TOO_LARGE, detail)
            return
        self._uvicorn.data_received(data)
        is_answering = self.replies_ended < self._requests_received
        if self._timer is None and (self._is_receiving or not is_answering):
            self._start_timer()

    # The parser calls the `on_` methods.

    def on_message_begin(self) -> None:
        self._stop_timer()
        self._is_receiving, self._url = True, b""
        if self._head_size <= LARGEST_HEAD:  # A pipelined request must not hide the one before it.
            self._head_size = 0

    def on_url(self, part: bytes) -> None:
        self._url += part
        self._head_size += len(part)

    def on_header(self, name: bytes, value: bytes) -> None:
        self._head_size += len(name) + len(value) + len(b": \r\n")

    def on_headers_complete(self) -> None:
        self._unparsed_size = 0
        if self._head_size <= LARGEST_HEAD:  # Raises for a URL that uvicorn would refuse in text.
            httptools.parse_url(self._url).path.decode("ascii")

    def on_body(self, part: bytes) -> None:
        self._unparsed_size = 0

    def on_message_complete(self) -> None:
        self._stop_timer()
        self._is_receiving, self._unparsed_size = False, 0
        self._requests_received += self._head_size <= LARGEST_HEAD

    def allow_more_time(self) -> None:
        """Start the request's time again. A route calls this for each piece of a large file."""
        if self._is_receiving and self._timer is not None:
            self._stop_timer()
            self._start_timer()

    def _start_timer(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(self._timeout, self._time_out)

    def _stop_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _time_out(self) -> None:
        if not self._is_receiving:
            self._transport.close()
        elif self._transport.is_reading():
            detail = f"a request must arrive whole within {self._timeout:g} s"
            self._refuse(Code.REQUEST_TIMEOUT, detail)
        else:  # The server has paused reading, so the delay is not the client's fault.
            self._start_timer()

    def _refuse(self, code: Code, detail: str) -> None:
        """Close the connection. Say why, unless that could be mistaken for another reply."""
        is_next_reply = self.replies_begun == self.replies_ended == self._requests_received
        if is_next_reply and not self._transport.is_closing():
            reply = problems.respond(Refusal(code, detail), {"Connection": "close"})
            status = f"HTTP/1.1 {reply.status_code} {HTTPStatus(reply.status_code).phrase}\r\n"
            headers = b"".join(b"%s: %s\r\n" % header for header in reply.raw_headers)
            self._transport.write(status.encode() + headers + b"\r\n" + reply.body)
        self._transport.close()


def counting_replies(app: ASGIApp) -> ASGIApp:
    """Middleware that tells a request's `LimitedConnection` when the reply begins and ends."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        connection: LimitedConnection = scope["state"]["connection"]

        async def send_and_count(message: Message) -> None:
            connection.replies_begun += message["type"] == "http.response.start"
            await send(message)

        try:
            await app(scope, receive, send_and_count)
        finally:
            connection.replies_ended += 1

    return middleware
