"""The simulated director's HTTP server.

It uses the standard library's server, because a fault must be able to hang up without a reply.
"""

import base64
import hmac
import json
import ssl
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote

from pydantic import ValidationError

from rackweave.common.director import Refused
from rackweave.documents import LARGEST_FILE
from rackweave.domain.errors import Refusal
from rackweave.simulator.faults import Effect, next_effect
from rackweave.simulator.scenario import Scenario
from rackweave.simulator.wire import routes
from rackweave.simulator.wire.fabric import Accepted, NotFound, ServedFabric

BASE = "/liqid/api/v2/"
_CONTROL = "/simulator/"
_CALL_LOG_LENGTH = 10_000
_REDIRECT = 302

Reply = tuple[int, Any]


class SimulatorServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(
        self,
        scenario: Scenario,
        address: tuple[str, int],
        credentials: str | None = None,
        tls: ssl.SSLContext | None = None,
        state: Path | None = None,
    ) -> None:
        """`credentials` is `USER:PASSWORD`. Without it, no request needs to log in."""
        self.fabric = ServedFabric(scenario, state)
        super().__init__(address, _Handler)
        if tls:
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        self.url = f"{'https' if tls else 'http'}://{address[0]}:{self.server_address[1]}"
        self.basic = credentials and f"Basic {base64.b64encode(credentials.encode()).decode()}"
        self.calls: deque[str] = deque(maxlen=_CALL_LOG_LENGTH)


def _success(data: list[Any], status: int = 200) -> Reply:
    return status, {"response": {"code": 0, "data": data, "errors": None}}


def _failure(status: int, message: str) -> Reply:
    error = {"code": 1, "message": message, "type": "error"}
    return status, {"response": {"code": 1, "data": [], "errors": [error]}}


class _Handler(BaseHTTPRequestHandler):
    server: SimulatorServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120

    def handle(self) -> None:
        try:
            super().handle()
        except OSError:
            self.close_connection = True  # The client went away, or rejected our certificate.

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _serve(self) -> None:
        path, _, query = self.path.partition("?")
        reply = self._answer(unquote(path), dict(parse_qsl(query)))
        if reply is None:
            self.close_connection = True
            return
        content = json.dumps(reply[1]).encode()
        self.send_response(reply[0])
        if reply[0] == _REDIRECT:
            self.send_header("Location", f"{self.server.fabric.scenario.redirect_to}{self.path}")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _answer(self, path: str, query: dict[str, str]) -> Reply | None:
        length = self.headers.get("Content-Length", "0")
        if (
            not length.isdecimal()
            or int(length) > LARGEST_FILE
            or "Transfer-Encoding" in self.headers
        ):
            self.close_connection = True
            return _failure(413, f"a body needs a Content-Length of at most {LARGEST_FILE}")
        raw = self.rfile.read(int(length))
        if not self._is_authorized(path):
            return _failure(401, "wrong or missing credentials")
        try:
            request = routes.Request(query, json.loads(raw) if raw.strip() else None)
            if path.startswith(_CONTROL):
                with self.server.fabric.locked():
                    return self._control(path.removeprefix(_CONTROL), request)
            time.sleep(self.server.fabric.scenario.delay_seconds)
            with self.server.fabric.locked(read_only=self.command == "GET"):
                return self._call(path, request)
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            return _failure(400, f"the request lacks a field, or has a wrong one: {error}")

    def _is_authorized(self, path: str) -> bool:
        def same(header: str, secret: str) -> bool:
            return hmac.compare_digest(self.headers.get(header, "").encode(), secret.encode())

        if not self.server.basic or same("Authorization", self.server.basic):
            return True
        issuing = self.command == "POST" and path.startswith(f"{BASE}digest/")
        keys = list(self.server.fabric.keys.values())
        return not issuing and any(same("X-API-Key", key) for key in keys)

    def _call(self, path: str, request: routes.Request) -> Reply | None:
        fabric, name = self.server.fabric, path.removeprefix(BASE).rstrip("/")
        self.server.calls.append(f"{self.command} {name}")
        if fabric.scenario.redirect_to:
            return _REDIRECT, None
        route = routes.find(self.command, name) if path.startswith(BASE) else None
        if route is None:
            return _failure(404, f"there is no call {self.command} {path}")
        call, handler, parts = route
        effect = next_effect(fabric.scenario.faults, fabric.wiring.calls, call)
        if effect is Effect.UNAVAILABLE:
            return _failure(503, "service unavailable (injected fault)")
        if effect is Effect.RESTART:
            fabric.restart()
        try:
            if effect is Effect.REFUSE:
                raise Refused(f"{call} failed (injected fault)")
            data = handler(fabric, request, *parts)
        except Refused as error:
            reply = _failure(404 if isinstance(error, NotFound) else 200, str(error))
        else:
            reply = self._accepted(data) if isinstance(data, Accepted) else _success(data)
        return None if effect is Effect.LOSE_REPLY else reply

    def _accepted(self, accepted: Accepted) -> Reply:
        origin = f"{self.server.url.partition(':')[0]}://{self.headers.get('Host')}"
        return _success(
            [{"links": [{"rel": "self", "href": f"{origin}{BASE}task/{accepted.task}"}]}], 202
        )

    def _control(self, name: str, request: routes.Request) -> Reply:
        """The simulator's own calls, which no real director has."""
        fabric = self.server.fabric
        if (self.command, name) == ("GET", "drives"):
            return 200, fabric.drives()
        if (self.command, name) == ("PATCH", "settings"):
            try:
                fabric.configure(Scenario.model_validate({**dict(fabric.scenario), **request.body}))
            except ValidationError as error:
                return 422, {"detail": Refusal.of_validation(error.errors()).detail}
        elif (self.command, name) != ("GET", "state"):
            return 404, {"detail": "/simulator/ has GET state, GET drives and PATCH settings"}
        return 200, {
            "wiring": fabric.wiring.model_dump(mode="json"),
            "calls": list(self.server.calls),
        }
