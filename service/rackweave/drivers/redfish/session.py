"""Logs in and sends requests. Our credentials go to the configured origin and no other."""

import base64
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import httpx

from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import DriverError, FabricUnavailable
from rackweave.drivers.http import open_client, send
from rackweave.drivers.redfish.config import RedfishConfig
from rackweave.drivers.redfish.resource import parse, resolve, uri_of

_HEADERS = {"Accept": "application/json", "OData-Version": "4.0"}
# Refusals which show that the resource is there.
_FOUND = (401, 409, 412, 428)
_MAX_REDIRECTS = 5
_LOG_OUT_SECONDS = 5


class Session:
    def __init__(self, config: RedfishConfig, context: DriverContext) -> None:
        self._config = config
        self._context = context
        self._client = open_client(config, context)
        self._threads = ThreadPoolExecutor(config.parallel_requests, "redfish")
        self._credentials: dict[str, str] | None = None
        self._location: httpx.URL | None = None
        self._secrets: set[str] = set()
        self._origin = httpx.URL(config.url)
        prefix = uri_of(self._origin).removesuffix("/redfish/v1").removesuffix("/redfish")
        self.root = f"{prefix.rstrip('/')}/redfish/v1"

    def request(
        self, method: str, uri: str, body: object = None, etag: str | None = None
    ) -> httpx.Response:
        for _ in range(2):
            credentials = self._logged_in()
            if method != "GET":
                # Check the fabric lease after the login, which can take long enough to lose it.
                self._context.pause()
            headers = credentials | ({"If-Match": etag} if etag else {})
            reply = self._ask(method, uri, headers, body)
            if reply.status_code != 401:
                return reply
            self._log_out()
        raise self._login_error()

    def get_all(self, requests: Sequence[tuple[str, str | None]]) -> list[httpx.Response]:
        """Get several URIs at once. Each comes with the ETag of our copy, if we have one."""
        replies: dict[int, httpx.Response] = {}
        for _ in range(2):
            waiting = [n for n in range(len(requests)) if n not in replies]
            if not waiting:
                break
            # Only this thread logs in, since a driver's context is not made for several.
            get = partial(self._get, self._logged_in())
            each = self._threads.map if len(waiting) > 1 else map
            answers = zip(waiting, each(get, [requests[n] for n in waiting]), strict=True)
            replies |= {n: reply for n, reply in answers if reply.status_code != 401}
            if len(replies) < len(requests):
                self._log_out()
        if len(replies) < len(requests):
            raise self._login_error()
        return [replies[n] for n in range(len(requests))]

    def redact(self, text: str) -> str:
        """Some services quote the request in an error, and users read our errors."""
        for secret in sorted(filter(None, self._secrets), key=len, reverse=True):
            text = text.replace(secret, "***")
        return text

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        try:
            self._log_out()
        finally:
            self._client.close()

    def _logged_in(self) -> dict[str, str]:
        if self._credentials is None:
            self._credentials = self._log_in()
        return self._credentials

    def _get(self, credentials: dict[str, str], request: tuple[str, str | None]) -> httpx.Response:
        uri, etag = request
        return self._ask("GET", uri, credentials | ({"If-None-Match": etag} if etag else {}))

    def _log_in(self) -> dict[str, str]:
        """Return the headers that authenticate later requests."""
        if self._config.password is None:
            return {}
        username, password = self._config.username, self._context.secret(self._config.password)
        pair = base64.b64encode(f"{username}:{password}".encode()).decode()
        basic = {"Authorization": f"Basic {pair}"}
        self._secrets |= {password, pair}
        sessions = self._find_sessions(basic)
        if sessions is None:
            return basic
        reply = self._ask("POST", sessions, {}, {"UserName": username, "Password": password})
        if reply.status_code in (404, 405, 501):
            return basic
        if reply.status_code in (401, 403):
            raise self._login_error()
        token = reply.headers.get("X-Auth-Token")
        if not (reply.is_success and token and token.isascii() and token.isprintable()):
            raise FabricUnavailable(f"logging in gave status {reply.status_code} and no token")
        self._secrets.add(token)
        # A session that claims to live at another origin is left to expire.
        with suppress(DriverError):
            created = parse(reply)
            location = reply.headers.get("Location") or (created and created.link("@odata.id"))
            self._location = resolve(reply.url, location) if location else None
        return {"X-Auth-Token": token}

    def _find_sessions(self, basic: dict[str, str]) -> str | None:
        reply = self._ask("GET", self.root, {})
        if reply.status_code == 401:
            reply = self._ask("GET", self.root, basic)
        if reply.status_code == 401:
            raise self._login_error()
        root = parse(reply) if reply.is_success else None
        if root is None:
            raise FabricUnavailable(f"{self.root} is no service root (status {reply.status_code})")
        # The session service cannot be asked for its collection before the login.
        service = root.link("SessionService")
        return root.link("Links", "Sessions") or (service and f"{service}/Sessions")

    def _log_out(self) -> None:
        """A service has few session slots, and frees an abandoned one only after a long time."""
        location, credentials = self._location, self._credentials
        self._location = self._credentials = None
        if location and credentials:
            with suppress(DriverError):
                self._send("DELETE", location, credentials, timeout=_LOG_OUT_SECONDS)

    def _login_error(self) -> FabricUnavailable:
        if self._config.username is None:
            return FabricUnavailable("the service wants a login: set username and password")
        return FabricUnavailable(f"the service refuses the login of {self._config.username}")

    def _ask(
        self, method: str, uri: str, headers: dict[str, str], body: object = None
    ) -> httpx.Response:
        """We drop a URI's trailing slash, but some services know a resource only with it."""
        reply = self._follow(method, uri, headers, body)
        path, mark, query = uri.partition("?")
        if reply.status_code != 404:
            return reply
        second = self._follow(method, f"{path}/{mark}{query}", headers, body)
        return second if second.status_code < 400 or second.status_code in _FOUND else reply

    def _follow(
        self, method: str, uri: str, headers: dict[str, str], body: object = None
    ) -> httpx.Response:
        url = resolve(self._origin, uri)
        for _ in range(_MAX_REDIRECTS):
            reply = self._send(method, url, headers, json=body)
            # After a 303 the write has been made, and must not be sent again.
            if not reply.has_redirect_location or (method != "GET" and reply.status_code == 303):
                return reply
            url = resolve(url, reply.headers["Location"])
        raise FabricUnavailable(f"{method} {uri} is redirected without end")

    def _send(
        self, method: str, url: httpx.URL, headers: dict[str, str], **options: Any
    ) -> httpx.Response:
        try:
            return send(self._client, method, url, headers=_HEADERS | headers, **options)
        except (httpx.InvalidURL, ValueError):
            # httpx raises these for a Location or another header that it cannot read.
            raise FabricUnavailable(f"the reply to {method} {uri_of(url)} is malformed") from None
