"""What drivers that speak HTTP have in common: their settings, their client and their errors."""

import re
import ssl
import time
from typing import Annotated, Any, Self

import httpx
from pydantic import AfterValidator, Field, model_validator

from rackweave.common import outbound
from rackweave.domain.common.values import Input, Line
from rackweave.domain.errors import FieldProblem
from rackweave.drivers.base import DriverContext
from rackweave.drivers.credentials import SecretRef
from rackweave.drivers.errors import DriverError, FabricTimeout, FabricUnavailable
from rackweave.drivers.recording import Recording

_MAX_REPLY_BYTES = 32 * 2**20


def _check_url(text: str) -> str:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65_535:
        raise ValueError("must look like https://HOST:PORT")
    if url.userinfo or url.query or url.fragment:
        raise ValueError("must hold no user, password or query; see `username` and `password`")
    return text


class HttpConfig(Input):
    url: Annotated[Line, AfterValidator(_check_url)] = Field(
        description="The fabric manager's address, as https://HOST:PORT."
    )
    username: Line | None = None
    password: SecretRef | None = None
    ca_cert: SecretRef | None = None
    timeout_seconds: Annotated[float, Field(gt=0, le=3600)] = 60
    task_seconds: Annotated[float, Field(gt=0, le=86_400)] = 300

    @property
    def address(self) -> str:
        """The URL in a normal form, for finding a fabric manager that is registered twice."""
        url = httpx.URL(self.url)
        prefix = re.sub(r"(/liqid/api/v2|/redfish/v1)?/*$", "", url.path)
        return f"{url.host}:{url.port or url.scheme}{prefix}"

    @model_validator(mode="after")
    def _has_both_or_neither(self) -> Self:
        if (self.username is None) != (self.password is None):
            missing = "username" if self.username is None else "password"
            raise FieldProblem("username and password go together", missing)
        return self


class _Client(httpx.Client):
    recording: Recording | None = None


def open_client(config: HttpConfig, context: DriverContext) -> httpx.Client:
    """Open a client with no redirects or proxy, so that credentials go to no other host."""
    verify: ssl.SSLContext | bool = False
    if httpx.URL(config.url).scheme == "https":
        try:
            pem = context.secret(config.ca_cert) if config.ca_cert else None
            verify = outbound.tls_context(cadata=pem)
        except (ssl.SSLError, ValueError, TypeError):
            raise FabricUnavailable("ca_cert does not hold a PEM certificate") from None
    timeout = httpx.Timeout(config.timeout_seconds, connect=min(config.timeout_seconds, 10))
    # The server's contexts have a recording, and that of a replay has a transport.
    transport = getattr(context, "transport", None)
    client = _Client(verify=verify, timeout=timeout, trust_env=False, transport=transport)
    client.recording = getattr(context, "recording", None)
    return client


def send(client: httpx.Client, method: str, url: httpx.URL | str, **options: Any) -> httpx.Response:
    """Send one request and return its reply, whatever the status. Raise if no reply comes."""
    what = f"{method} {httpx.URL(url).path}"
    recording, began = getattr(client, "recording", None), time.monotonic()
    try:
        reply = _fetch(client, method, url, what, options)
    except (httpx.RequestError, httpx.InvalidURL) as error:
        if recording is not None and isinstance(error, httpx.RequestError):
            recording.add(error.request, error, began)
        raise _as_driver_error(error, httpx.URL(url), what) from None
    if recording is not None:
        recording.add(reply.request, reply, began)
    return reply


def _fetch(
    client: httpx.Client, method: str, url: httpx.URL | str, what: str, options: dict[str, Any]
) -> httpx.Response:
    with client.stream(method, url, **options) as reply:
        body = bytearray()
        for chunk in reply.iter_bytes():
            body += chunk
            if len(body) > _MAX_REPLY_BYTES:
                raise FabricUnavailable(f"the reply to {what} is over {_MAX_REPLY_BYTES >> 20} MiB")
    headers = [(k, v) for k, v in reply.headers.raw if k.lower() != b"content-encoding"]
    return httpx.Response(
        reply.status_code, headers=headers, content=bytes(body), request=reply.request
    )


def _as_driver_error(error: Exception, url: httpx.URL, what: str) -> DriverError:
    if not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        # Name only the error's type, because its message may quote a header with a secret.
        return FabricTimeout(f"no reply to {what} ({type(error).__name__})")
    # httpx wraps httpcore's error, which has the socket's own error as its argument.
    causes = error.__cause__.args if error.__cause__ else ()
    is_untrusted = any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes)
    hint = outbound.missing_certificates() if is_untrusted else ""
    return FabricUnavailable(f"cannot connect to {url.netloc.decode()}: {error}{hint}")
