"""The HTTP client that the CLI, the agent and the Slurm programs use to call the server.

Every CLI command imports this module, so it loads pydantic (through `domain.errors`) only to
report an error. That is why the API's error codes are written here as plain strings.
"""

import copy
import json
import re
import secrets
import ssl
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import httpx

from rackweave.common import backoff, environment, outbound, saved_login

Json = dict[str, Any]

_REPLY_SECONDS = 60
_NAME_MISMATCH = (62, 64)  # OpenSSL's X509_V_ERR_HOSTNAME_MISMATCH and _IP_ADDRESS_MISMATCH.
OUTAGE_CODES = ("unavailable", "rate_limited")
PROXY_FAILURES = (502, 503, 504)
_NOT_CONNECTED = httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError


class RemoteError(Exception):
    """The server refused a request or was unreachable. A newer server may send an unknown code."""

    def __init__(self, problem: Json, *, outage: bool = False) -> None:
        super().__init__(problem["detail"])
        self.outage = outage
        """True if the server exists but cannot answer now; false for a wrong address."""
        self.problem = problem
        self.code: str = problem["code"]

    @property
    def passing(self) -> bool:
        """Whether the same request may work later."""
        return self.code in (*OUTAGE_CODES, "internal_error")


class Remote:
    def __init__(
        self,
        url: str,
        token: str | None,
        ca_cert: Path | None = None,
        *,
        reply_seconds: float = _REPLY_SECONDS,
        outage_seconds: float = 0,
    ) -> None:
        """During an outage, each call is retried for up to `outage_seconds`."""
        self._reply_seconds = reply_seconds
        self._outage_seconds = outage_seconds
        self._token = token
        self._was_reached = False
        self.url = url = _base_of(url)
        self.is_local = _is_local(url)
        self._proxy = outbound.proxy_for(url)
        self._route = f"{url} through the proxy {self._proxy.url}" if self._proxy else url
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            verify=_tls_context(url, ca_cert),
            proxy=self._proxy,
            trust_env=False,
        )

    @classmethod
    def from_environment(cls, **seconds: float) -> Self:
        url, token = find_server()
        return cls(url, token, _ca_cert(), **seconds)

    @classmethod
    def without_token(cls, url: str, outage_seconds: float = 0) -> Self:
        return cls(url, None, _ca_cert(), outage_seconds=outage_seconds)

    def with_reply_seconds(self, seconds: float) -> Self:
        """Return a client that shares this one's connections, but has another time-out."""
        other = copy.copy(self)
        other._reply_seconds = seconds
        return other

    def call(self, method: str, *path: str, body: Json | bytes | None = None, **query: Any) -> Json:
        """Call `/v1/<path>`. A `bytes` body is sent as a file; None query values are left out."""
        # A long poll is not retried here, because its caller repeats it in a loop of its own.
        if not self._outage_seconds or query.get("wait"):
            return self._call(method, path, body, query)
        key = secrets.token_hex(16) if method == "POST" else None
        failures: list[BaseException] = []

        def is_outage(error: BaseException) -> bool:
            failures.append(error)
            return isinstance(error, RemoteError) and error.outage

        send = partial(self._call, method, path, body, query, key)
        try:
            return backoff.retry(send, is_outage, self._outage_seconds)
        except RemoteError as error:
            if len(failures) > 1 and method == "DELETE" and error.code == "not_found":
                detail = f"{error}; an earlier try, which got no reply, may have removed it"
                raise RemoteError({**error.problem, "detail": detail}) from None
            raise

    def _call(
        self,
        method: str,
        path: Sequence[str],
        body: Json | bytes | Iterable[bytes] | None,
        query: Json,
        key: str | None = None,
    ) -> Json:
        with self._open(method, path, body, query, key) as reply:
            reply.read()
        try:
            document: Json = reply.json() if reply.status_code != 204 else {}
        except ValueError:
            raise self._refusal(reply) from None
        return document

    def text(self, *path: str, **query: Any) -> Iterator[str]:
        """GET a reply that is not JSON, and yield its text as it arrives."""
        with self._open("GET", path, None, query) as reply:
            yield from reply.iter_text()

    def download(self, *path: str, **query: Any) -> Iterator[bytes]:
        """GET a file, and yield its bytes as they arrive."""
        with self._open("GET", path, None, query) as reply:
            yield from reply.iter_bytes()

    def upload(self, *path: str, content: Iterable[bytes], **query: Any) -> Json:
        """POST a file without holding it in memory. It is not retried, as `content` is used up."""
        return self._call("POST", path, content, query)

    @contextmanager
    def _open(
        self,
        method: str,
        path: Sequence[str],
        body: Json | bytes | Iterable[bytes] | None,
        query: Json,
        key: str | None = None,
    ) -> Iterator[httpx.Response]:
        headers = {} if body is None else {"Content-Type": "application/octet-stream"}
        if isinstance(body, dict):
            # httpx's `json=` raises on a NaN. Send it, so that the server names the field.
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        steps: list[str] = []
        try:
            with self._http.stream(
                method,
                path[0] if path[0].startswith("/") else api_path(path),  # Such as /metrics.
                content=body,
                headers={**headers, "Idempotency-Key": key} if key else headers,
                params={name: value for name, value in query.items() if value is not None},
                timeout=httpx.Timeout(self._reply_seconds + (query.get("wait") or 0), connect=10),
                extensions={"trace": lambda step, _: steps.append(step)},
            ) as reply:
                self._was_reached = True
                if not reply.is_success:
                    reply.read()
                    raise self._refusal(reply)
                yield reply
        except httpx.RequestError as error:
            self._was_reached |= not isinstance(error, _NOT_CONNECTED)
            raise _unreachable(self._explain(error, steps), outage=self._was_reached) from error

    def _explain(self, error: httpx.RequestError, steps: list[str]) -> str:
        """The message for a failed connection. `steps` are the request's httpcore trace events."""
        why = str(error) or type(error).__name__
        cause = _certificate_error(error)
        if cause and cause.verify_code in _NAME_MISMATCH:
            why += ". Set RACKWEAVE_URL to a name that it has, and RACKWEAVE_TOKEN"
        elif cause:
            why += outbound.missing_certificates()
        # With a proxy, the only TCP connection that we open is the one to the proxy.
        elif self._proxy and "connection.connect_tcp.failed" in steps:
            return (
                f"cannot reach the proxy {self._proxy.url}, which the environment names: {why}. "
                f"To reach {self.url} directly, add {self._http.base_url.host} to NO_PROXY"
            )
        return f"cannot reach {self._route}: {why}"

    def _refusal(self, reply: httpx.Response) -> RemoteError:
        try:
            document = reply.json()
        except ValueError:
            document = None
        if isinstance(document, dict) and {"code", "detail"} <= document.keys():
            if document["code"] == "unauthenticated":
                document["detail"] += f" (at {self.url})"
                if saved_login.load() == (self.url, self._token):
                    document["detail"] += ". To sign in again: rackweave login"
            return RemoteError(document, outage=document["code"] in OUTAGE_CODES)
        detail = f"{self._route} answered HTTP {reply.status_code}, and not as Rackweave"
        return _unreachable(detail, outage=reply.status_code in PROXY_FAILURES)

    def items(self, *path: str, **query: Any) -> Iterator[Json]:
        """Yield the items of a paged list, from the start or from `cursor`."""
        cursor = query.get("cursor")
        while True:
            page = self.call("GET", *path, **{"limit": 1000, **query, "cursor": cursor})
            yield from page["items"]
            if (cursor := page["next_cursor"]) is None:
                return


def api_path(parts: Sequence[str]) -> str:
    # Dots are escaped too, so that a name such as ".." is not read as the parent path.
    return "/v1/" + "/".join(quote(part, safe="").replace(".", "%2E") for part in parts)


def find_server() -> tuple[str, str]:
    """RACKWEAVE_URL and RACKWEAVE_TOKEN, else the saved login, else a local server's."""
    url = default_url()
    return _base_of(url), _token_for(url)


def default_url() -> str:
    """The server to use when a command names none."""
    if url := environment.setting("URL"):
        return url
    saved, local = saved_login.load(), _read_data_file(environment.URL_FILE)
    # A token that is given without a URL is for the server that runs on this machine, if one does.
    if saved and not (local and environment.setting("TOKEN")):
        return saved.url
    return local or f"http://127.0.0.1:{environment.DEFAULT_PORT}"


def _base_of(url: str) -> str:
    """People paste the address from a browser, with /docs or /v1 at its end."""
    return re.sub(r"(/docs|/v1)?/*$", "", url, count=1)


def _ca_cert() -> Path | None:
    return Path(ca_cert) if (ca_cert := environment.setting("CA_CERT")) else None


def _unreachable(detail: str, *, outage: bool) -> RemoteError:
    return RemoteError({"code": "unavailable", "detail": detail}, outage=outage)


def _certificate_error(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    """The failed certificate check in this error's chain of causes, if there is one."""
    if error is None or isinstance(error, ssl.SSLCertVerificationError):
        return error
    return _certificate_error(error.__cause__ or error.__context__)


def _is_local(url: str) -> bool:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.userinfo:
        raise _bad_setting(
            "RACKWEAVE_URL must start with http:// or https://, and hold no password"
        )
    return outbound.is_loopback(parsed.host)


def _token_for(url: str) -> str:
    token = environment.setting("TOKEN")
    if token == "":
        # This is probably `$(cat wrong-path)`, which must not fall back to the admin's token.
        raise _bad_setting("RACKWEAVE_TOKEN is set, but empty", "unauthenticated")
    if token:
        try:
            return environment.clean_token(token)
        except ValueError as error:
            raise _bad_setting(f"RACKWEAVE_TOKEN: {error}") from None
    # Neither a login's token nor this machine's admin token is ever sent to another server.
    if (saved := saved_login.load()) and saved.url == _base_of(url):
        return saved.token
    local = _is_local(url) or url == _read_data_file(environment.URL_FILE)
    if local and (token := _read_data_file(environment.ADMIN_TOKEN_FILE)):
        return token
    hint = " (a sandbox prints it), or start a server with `rackweave serve`" if local else ""
    way_out = f"run `rackweave login URL`, or set RACKWEAVE_TOKEN{hint}"
    raise _bad_setting(f"no token for {url}: {way_out}", "unauthenticated")


def _tls_context(url: str, ca_cert: Path | None) -> ssl.SSLContext:
    if ca_cert is None and httpx.URL(url).scheme == "http":
        # Loading the host's certificates is slow, and plain HTTP needs none.
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return outbound.tls_context(ca_cert)
    except OSError as error:
        raise _bad_setting(f"RACKWEAVE_CA_CERT: {ca_cert}: {error}") from error


def _read_data_file(name: str) -> str | None:
    try:
        return (environment.data_dir() / name).read_text().strip()
    except OSError:
        return None


def _bad_setting(detail: str, code: str = "invalid_request") -> Exception:
    from rackweave.domain.errors import Code, Refusal

    return Refusal(Code(code), detail)
