"""Sends requests to a director: paces them, unwraps the replies, and waits for long tasks."""

import base64
from typing import Any

import httpx

from rackweave.common.director import Refused, ReplyLost, Unavailable
from rackweave.drivers import http
from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import FabricTimeout, FabricUnavailable
from rackweave.drivers.liqid import values
from rackweave.drivers.liqid.config import LiqidConfig
from rackweave.drivers.liqid.values import Item
from rackweave.drivers.polling import PollTimeout, poll

_BASE = "/liqid/api/v2"
_MOST_REDIRECTS = 5


class NotFound(Refused):
    """HTTP 404."""


class Forbidden(Unavailable):
    """HTTP 401 or 403."""


class Session:
    def __init__(self, config: LiqidConfig, context: DriverContext) -> None:
        self._config = config
        self._context = context
        self._base = httpx.URL(config.url.rstrip("/").removesuffix(_BASE) + _BASE + "/")
        self._auth: dict[str, Any] = {}
        self._encoded: str | None = None
        if config.api_key:
            self._auth["headers"] = {"X-API-Key": context.secret(config.api_key)}
        elif config.password:
            pair = f"{config.username}:{context.secret(config.password)}"
            self._encoded = base64.b64encode(pair.encode()).decode()
            self._auth["headers"] = {"Authorization": f"Basic {self._encoded}"}
        self._clients = {self._base.scheme: http.open_client(config, context)}

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def read(self, path: str, **query: Any) -> list[Any]:
        return self._request("GET", httpx.URL(f"{self._base}{path}", params=query or None))[1]

    def items(self, path: str, **query: Any) -> list[Item]:
        """Read a list. A refusal is `Unavailable`, since `Refused` would roll back the change."""
        try:
            found = [item for item in self.read(path, **query) if item is not None]
        except Refused as error:
            raise Unavailable(str(error)) from error
        if not all(isinstance(item, dict) for item in found):
            raise Unavailable(f"GET {path} did not list objects")
        return found

    def change(self, method: str, path: str, body: Item | None = None) -> list[Any]:
        """Send a change and return when it is done, even if the director runs it as a task."""
        # Directors have been seen to crash when changes follow each other too closely.
        self._context.pause(self._config.pace_seconds)
        status, data = self._request(method, httpx.URL(f"{self._base}{path}"), body)
        if status == 202:
            self._await_task(data, f"{method} {path}")
        return data

    def _await_task(self, data: list[Any], what: str) -> None:
        try:
            link = self._base.join(data[0]["links"][0]["href"])
        except (LookupError, TypeError, httpx.InvalidURL):
            raise ReplyLost(f"{what} began a task, but gave no link to it") from None
        # Use only the link's path, so that our credentials go to the configured host alone.
        url = self._base.copy_with(raw_path=link.raw_path)
        seconds = self._config.task_seconds
        try:
            state = poll(
                self._context,
                lambda: task_state(self._request("GET", url)[1]),
                until=lambda state: state in ("success", "failure"),
                seconds=seconds,
                awaited=what,
                min_pause=lambda _: self._config.pace_seconds,
            )
        except NotFound:
            return  # The director forgets a task once it ends. The next observation shows how.
        except Refused as error:
            raise ReplyLost(f"lost track of {what}: {error}") from error
        except PollTimeout:
            raise ReplyLost(f"{what} did not end in {seconds:g} s") from None
        if state == "failure":
            raise Refused(f"the director's task for {what} failed")

    def _send(self, method: str, url: httpx.URL, body: Item | None) -> httpx.Response:
        """Send a request, and follow its redirects on the same host, but none down to http."""
        for _ in range(_MOST_REDIRECTS + 1):
            if url.scheme not in self._clients:  # The client for http checks no certificate.
                config = self._config.model_copy(update={"url": str(url)})
                self._clients[url.scheme] = http.open_client(config, self._context)
            reply = http.send(self._clients[url.scheme], method, url, json=body, **self._auth)
            if not reply.has_redirect_location:
                return reply
            target = url.join(reply.headers["location"])
            if target.host != url.host or target.scheme not in (url.scheme, "https"):
                raise Unavailable(
                    f"a redirect to {target.scheme}://{target.netloc.decode()} is not followed, "
                    "since it could give our credentials away; if you trust it, make it the `url`"
                )
            # After a 301 or 302 the vendor's client turns a POST into a GET, which drops a change.
            if reply.status_code == 303:
                method, body = "GET", None
            url = target
        raise Unavailable(f"the director sent too many redirects, the last to {url.path}")

    def _request(
        self, method: str, url: httpx.URL, body: Item | None = None
    ) -> tuple[int, list[Any]]:
        what = f"{method} {url.path.removeprefix(self._base.path)}"
        try:
            reply = self._send(method, url, body)
        except FabricTimeout as error:
            raise ReplyLost(str(error)) from error
        except FabricUnavailable as error:
            raise Unavailable(str(error)) from error
        status = reply.status_code
        if status in (401, 403):
            raise Forbidden(f"the director does not accept our credentials (HTTP {status})")
        if status == 404:
            raise NotFound(f"{what}: HTTP 404; is this a Liqid director?")
        try:
            envelope = reply.json()["response"]
            code, errors, data = envelope.get("code"), envelope.get("errors"), envelope.get("data")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Unavailable(f"{what}: HTTP {status}, and not a director's reply") from None
        # A failure may come inside a 200.
        if errors or (values.number(code) or 0) > 0 or not reply.is_success:
            listed = errors if isinstance(errors, list) else [errors] if errors else []
            said = "; ".join(str(e.get("message") if isinstance(e, dict) else e) for e in listed)
            if self._encoded:  # The server redacts the password, but not its base64 form.
                said = said.replace(self._encoded, "[secret]")
            failure = Unavailable if status >= 500 or status in (408, 429) else Refused
            raise failure(f"{what}: {said or f'code {code}, HTTP {status}'}")
        return status, data if isinstance(data, list) else [] if data is None else [data]


def task_state(data: list[Any]) -> str:
    known = data and isinstance(data[0], dict)
    return str(data[0].get("command_execution_state")).lower() if known else "pending"
