"""Connecting to a server, and composing for the length of a `with` block. Written by hand."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import httpx

from rackweave import remote
from rackweave.common import backoff, environment, outbound

from .api.compositions import compose, get_composition, release_composition
from .client import AuthenticatedClient
from .models import Composition, CompositionSpec, DeviceRequest, Problem

_OUTAGE_SECONDS = 30
_POLL_SECONDS = 30
_RELEASE_SECONDS = 120
_UNDER_WAY = ("reserved", "queued", "composing")

Reply = TypeVar("Reply")


class ApiError(Exception):
    """The server refused a request. `problem.code` says why."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(f"{problem.code}: {problem.detail}")
        self.problem = problem


class ComposeError(Exception):
    """A composition was accepted, but did not become ready. `composition.reason` says why."""

    def __init__(self, composition: Composition) -> None:
        super().__init__(f"{composition.name} is {composition.state}: {composition.reason}")
        self.composition = composition


class Connection(AuthenticatedClient):
    """What `connect` returns. Every generated function takes it as `client=`."""

    @contextmanager
    def compose(
        self,
        name: str | None = None,
        *,
        gpus: int = 0,
        gpu_model: str | None = None,
        nvme: int = 0,
        nics: int = 0,
        timeout: float | None = None,
        **fields: Any,
    ) -> Iterator[Composition]:
        """Compose, wait until it is ready, and release it when the block ends in any way.

        `fields` are those of a `CompositionSpec`, such as `lease_seconds` or `queue`. The release
        cancels what still runs on it, and erases its drives. Raises `ApiError` if the request is
        refused, `ComposeError` if it fails later, and `TimeoutError` after `timeout` seconds.
        """
        if gpu_model and not gpus:
            raise TypeError("gpu_model needs gpus, which says how many")
        lines = [
            DeviceRequest(kind="gpu", count=gpus, model=gpu_model),
            DeviceRequest(kind="nvme", count=nvme),
            DeviceRequest(kind="nic", count=nics),
        ]
        if devices := [*(line for line in lines if line.count), *fields.pop("devices", ())]:
            fields["devices"] = devices
        fields.setdefault("project", environment.setting("PROJECT") or None)
        spec = CompositionSpec(name=name or f"python-{secrets.token_hex(4)}", **fields)
        composition = self._request(spec)
        try:
            yield self._when_ready(composition, timeout)
        finally:
            self._release(composition)

    def _request(self, spec: CompositionSpec) -> Composition:
        self.get_httpx_client().get("/healthz")  # A wrong address fails now, and is not retried.
        key = secrets.token_hex(16)
        send = partial(compose.sync, client=self, body=spec, idempotency_key=key)
        try:
            return _through_outages(send)
        except (KeyboardInterrupt, SystemExit):
            # The request may have arrived. Repeating it with its key tells us what to release.
            with suppress(ApiError):
                self._release(_through_outages(send))
            raise

    def _when_ready(self, composition: Composition, timeout: float | None) -> Composition:
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while composition.state in _UNDER_WAY:
            if (wait := min(deadline - time.monotonic(), _POLL_SECONDS)) <= 0:
                raise TimeoutError(f"{composition.name} is still {composition.state}")
            if composition.state == "reserved":
                time.sleep(wait)  # The server does not wait for a reservation to start.
                wait = 0
            read = partial(get_composition.sync, composition.id, client=self, wait=wait)
            composition = _through_outages(read)
        if composition.state != "ready":
            raise ComposeError(composition)
        return composition

    def _release(self, composition: Composition) -> None:
        release = partial(release_composition.sync, force=True, wait=_RELEASE_SECONDS)
        _through_outages(partial(release, composition.id, client=self))


def connect(
    url: str | None = None, token: str | None = None, *, ca_cert: str | None = None
) -> Connection:
    """A client whose calls raise `ApiError`, where a plain one would return a `Problem`.

    With no URL and no token, it finds both as the CLI does: in RACKWEAVE_URL and RACKWEAVE_TOKEN,
    then in the login that `rackweave login` saved, then at a server on this machine.
    """
    if url is None and token is None:
        url, token = _as_the_cli_does()
        ca_cert = ca_cert or environment.setting("CA_CERT") or None
    elif url is None or token is None:
        # Filling in only one could send a token to a server that it is not for.
        raise TypeError("give both the URL and the token, or neither")
    settings: dict[str, Any] = {
        "base_url": url,
        "headers": {"Authorization": f"Bearer {token}"},
        "verify": outbound.tls_context(ca_cert),
        "proxy": outbound.proxy_for(url),
        "trust_env": False,
        "timeout": httpx.Timeout(3660, connect=10),  # Longer than the longest `wait`.
    }
    client = Connection(url, token=token)
    client.set_httpx_client(httpx.Client(**settings, event_hooks={"response": [_check]}))
    return client.set_async_httpx_client(
        httpx.AsyncClient(**settings, event_hooks={"response": [_check_async]})
    )


def _as_the_cli_does() -> tuple[str, str]:
    from rackweave.domain.errors import Refusal  # Loads pydantic, so only on this path.

    try:
        return remote.find_server()
    except Refusal as refusal:
        raise ValueError(refusal.detail) from None


def _through_outages(call: Callable[[], Reply | Problem | None]) -> Reply:
    """Make a call that is safe to repeat, and repeat it while the server restarts."""
    reply = backoff.retry(call, _is_outage, _OUTAGE_SECONDS)
    if isinstance(reply, Problem):  # A copy from `with_headers` and the like does not raise.
        raise ApiError(reply)
    if reply is None:
        raise httpx.DecodingError("the server did not answer as Rackweave")
    return reply


def _is_outage(error: BaseException) -> bool:
    if isinstance(error, ApiError):
        return error.problem.code in remote.OUTAGE_CODES
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in remote.PROXY_FAILURES
    return isinstance(error, httpx.TransportError)


def _check(response: httpx.Response) -> None:
    if response.headers.get("content-type") == "application/problem+json":
        response.read()
        raise ApiError(Problem.from_dict(response.json()))
    response.raise_for_status()


async def _check_async(response: httpx.Response) -> None:
    await response.aread()
    _check(response)
