"""Serving the API and the console over HTTP or HTTPS."""

import asyncio
import fcntl
import logging
import socket
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from ipaddress import ip_address

import uvicorn
import uvloop
from starlette.types import Receive, Scope, Send

from rackweave.api import connection, problems
from rackweave.api.app import create_app
from rackweave.api.prefix import path_without_prefix, under_prefix
from rackweave.api.request_log import logging_requests
from rackweave.console import manual
from rackweave.console.app import Console, path_roots
from rackweave.control.common import outages
from rackweave.control.service import Service
from rackweave.domain.errors import Code, Refusal
from rackweave.settings import ServerSettings
from rackweave.store.failures import WrongSettings

log = logging.getLogger(__name__)

# Fewer than the database connections, so that some are always left for renewing fabric leases.
_REQUEST_THREADS = 14
_API_ROOTS = {"v1", "docs", "openapi.json", "healthz", "readyz", "metrics", "sign-ins"}


class Server:
    """Runs the service under uvicorn. It binds its port first, so that a busy one fails early."""

    def __init__(self, settings: ServerSettings, host: str, port: int) -> None:
        _check_tls(settings)
        _check_prefix(settings.path_prefix)
        self.service = Service(settings)
        self._socket = _listen(host, port)
        address, port = self._socket.getsockname()[:2]
        if not ip_address(address).is_loopback and settings.tls_cert is None:
            log.warning("listening on %s without TLS: tokens cross the network unencrypted", host)
        if ip_address(address).is_unspecified:
            host = "localhost"
        scheme = "https" if settings.tls_cert else "http"
        self.url = f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"
        self._api = create_app(self.service)
        self._console = Console(self._api)
        self._cleanup = ExitStack()
        self._is_running = False
        self._database_error = ""
        app = connection.counting_replies(logging_requests(self._route, self._api.state.metrics))
        protocol = partial(
            connection.LimitedConnection,
            settings.request_timeout_seconds,
            connection.UnreadReplies(),
        )
        config = uvicorn.Config(
            under_prefix(app, settings.path_prefix) if settings.path_prefix else app,
            http=protocol,  # type: ignore[arg-type]
            ws="none",
            lifespan="off",
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
            log_config=None,
            log_level=logging.WARNING,
            access_log=False,
            proxy_headers=bool(settings.trusted_proxies),
            forwarded_allow_ips=[str(network) for network in settings.trusted_proxies],
            timeout_keep_alive=30,
            timeout_lame_duck=settings.drain_seconds,  # type: ignore[arg-type]
            timeout_graceful_shutdown=10,
            callback_notify=self._retry_start,
            timeout_notify=0,  # As often as uvicorn allows, which is once a second.
        )
        self.uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until SIGINT or SIGTERM, or until `uvicorn.should_exit` is set."""
        uvloop.run(self._serve())

    async def _serve(self) -> None:
        threads = ThreadPoolExecutor(_REQUEST_THREADS, "request")
        asyncio.get_running_loop().set_default_executor(threads)
        # uvicorn raises a signal again as it returns. Capturing it out here too delays that until
        # the service has stopped.
        with self.uvicorn.capture_signals(), self._socket, outages.summarised(), self._cleanup:
            self._start_service()
            self._cleanup.callback(asyncio.create_task(self._end_waits_after_drain()).cancel)
            self._cleanup.callback(asyncio.create_task(self._watch_for_stalls()).cancel)
            await self.uvicorn.serve([self._socket])

    def _start_service(self) -> None:
        """Start the service. If the database is down, note why and leave it to `_retry_start`."""
        try:
            self._cleanup.enter_context(self.service.running())
        except Refusal as error:
            if error.code is not Code.UNAVAILABLE or isinstance(error, WrongSettings):
                raise
            log.error("%s", error)
            self._database_error = error.detail
        else:
            self._cleanup.enter_context(self._url_file())
            self._is_running = True
            log.info(
                "serving on %s: the console is there, and the API is described at %s/docs",
                self.url,
                self.url,
            )

    async def _retry_start(self) -> None:
        if not (self._is_running or self.uvicorn.should_exit):
            await asyncio.to_thread(self._start_service)

    async def _watch_for_stalls(self) -> None:
        while not self._is_running:
            await asyncio.sleep(0.1)
        await self.service.listening.keep_probing(self.service.check_ready)

    async def _end_waits_after_drain(self) -> None:
        """End long polls and event streams, which would otherwise delay the exit."""
        while not self.uvicorn.should_exit:
            await asyncio.sleep(0.1)
        await asyncio.sleep(self.service.settings.drain_seconds)
        self.service.signals.close()

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = path_without_prefix(scope)
        if reason := self._why_unavailable(path):
            await problems.respond(Refusal(Code.UNAVAILABLE, reason))(scope, receive, send)
        elif self._console.serves(path):
            await self._console(scope, receive, send)
        else:
            await self._api(scope, receive, send)

    def _why_unavailable(self, path: str) -> str | None:
        if self.uvicorn.should_exit and path == "/readyz":
            return "the server is stopping"
        # Even if the database is back, it must not be used until the service has migrated it.
        if not self._is_running and not path.startswith(("/healthz", manual.PATH)):
            return f"the server is waiting for its database: {self._database_error}"
        return None

    @contextmanager
    def _url_file(self) -> Iterator[None]:
        """Publish our URL for the local CLI, unless another server on this directory has."""
        path = self.service.settings.url_file
        with path.with_suffix(".lock").open("w") as lock, ExitStack() as stack:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                log.warning("another server uses this data directory too; the CLI finds that one")
            else:
                draft = path.with_suffix(".new")
                draft.write_text(self.url + "\n")
                stack.callback(draft.replace(path).unlink, missing_ok=True)
            yield


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Refusal(
            Code.IN_USE, f"cannot listen on {host}:{port}: {error.strerror}; see --port"
        ) from error
    # Connections inherit these options. Without the first, a reply's body waits for the ACK of its
    # headers. Without the second, the kernel queues megabytes for a client that does not read.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(OSError):  # Some sandboxed kernels lack it.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 128 * 2**10)
    return listener


def _check_prefix(prefix: str) -> None:
    """Refuse a prefix like one of our paths: we could not tell if a proxy had stripped it."""
    if prefix and (first := prefix.split("/")[1]) in path_roots() | _API_ROOTS:
        why = f"its path begins with /{first}, which Rackweave itself serves; choose another"
        raise Refusal.of_field("RACKWEAVE_PUBLIC_URL", why)


def _check_tls(settings: ServerSettings) -> None:
    if settings.tls_cert is None:
        if settings.tls_key is not None:
            raise Refusal(Code.INVALID_REQUEST, "a TLS key needs its certificate: add --tls-cert")
        return
    try:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password=lambda: "")
    except OSError as error:
        detail = f"cannot use {settings.tls_cert} and its key (unencrypted PEM) for TLS: {error}"
        raise Refusal(Code.INVALID_REQUEST, detail) from error
