"""One HTTP connection, with the limits that uvicorn's own lacks: on a request's head, and on time.

These must be kept here, since the application sees nothing until the head is complete.
"""

import asyncio
from typing import ClassVar

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from rackweave.api import problems
from rackweave.domain.errors import Code, Refusal

LARGEST_HEAD = 32 * 2**10


def protocol(timeout_seconds: float) -> type[asyncio.Protocol]:
    """For uvicorn's `http` option."""
    return type("Connection", (_Connection,), {"timeout_seconds": timeout_seconds})


class _Connection(HttpToolsProtocol):
    timeout_seconds: ClassVar[float]

    _timer: asyncio.TimerHandle | None = None
    _in_head = False
    _head_size = 0
    _held_back = 0
    """Bytes that the parser may be hoarding: it tells of a header only at its end."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._held_back += len(data)
        super().data_received(data)
        if self._held_back > LARGEST_HEAD:
            self._refuse(_too_large())
        elif self._timer is None and not self._is_our_turn():
            self._start_timer()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._stop_timer()
        self._in_head = True

    def on_headers_complete(self) -> None:
        self._held_back = 0
        self._head_size = len(self.url) + sum(len(k) + len(v) + 4 for k, v in self.headers)
        if self._head_size > LARGEST_HEAD:
            raise _too_large()  # It stops the parser, which leads to `send_400_response`.
        super().on_headers_complete()
        self._in_head = False

    def on_body(self, body: bytes) -> None:
        self._held_back = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._held_back = 0
        self._stop_timer()
        super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        too_large = self._head_size > LARGEST_HEAD
        self._refuse(_too_large() if too_large else Refusal(Code.MALFORMED_REQUEST, "not HTTP/1.1"))

    def _is_our_turn(self) -> bool:
        """A whole request is being answered, which may take as long as it likes."""
        cycle = self.cycle
        return bool(cycle) and not (self._in_head or cycle.more_body or cycle.response_complete)

    def _start_timer(self) -> None:
        self._timer = self.loop.call_later(self.timeout_seconds, self._time_is_up)

    def _stop_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _time_is_up(self) -> None:
        if self.flow.read_paused:  # It is we who are slow.
            self._start_timer()
        elif self._in_head or (self.cycle and self.cycle.more_body):
            detail = f"a request must arrive whole within {self.timeout_seconds:g} s"
            self._refuse(Refusal(Code.REQUEST_TIMEOUT, detail))
        else:
            self.transport.close()

    def _refuse(self, refusal: Refusal) -> None:
        """Hang up, and say why unless that would be taken for another reply, or for part of one."""
        if self.transport.is_closing():
            return
        cycle, may_speak = self.cycle, True
        if cycle:
            cycle.disconnected = True
            may_speak = cycle.response_complete if self._in_head else not cycle.response_started
        if may_speak and not self.pipeline:
            reply = problems.respond(refusal, {"Connection": "close"})
            head = b"".join(b"%s: %s\r\n" % header for header in reply.raw_headers)
            self.transport.write(STATUS_LINE[reply.status_code] + head + b"\r\n" + reply.body)
        self.transport.close()


def _too_large() -> Refusal:
    detail = f"the URL and the headers may be at most {LARGEST_HEAD >> 10} KiB together"
    return Refusal(Code.HEADERS_TOO_LARGE, detail)
