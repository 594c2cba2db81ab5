"""Serving the API over HTTP or HTTPS."""

import asyncio
import fcntl
import logging
import socket
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address

import uvicorn

from rackweave.api import connection
from rackweave.api.app import create_app
from rackweave.control.service import Service
from rackweave.domain.errors import Code, Refusal
from rackweave.settings import ServerSettings

log = logging.getLogger(__name__)


class Server(uvicorn.Server):
    """Listens from the moment it is made, so that a busy port fails before anything starts."""

    def __init__(self, settings: ServerSettings, host: str, port: int) -> None:
        _check_tls(settings)
        self.service = Service(settings)
        self._socket = _listen(host, port)
        address, port = self._socket.getsockname()[:2]
        if not ip_address(address).is_loopback and settings.tls_cert is None:
            log.warning("listening on %s without TLS: tokens cross the network unencrypted", host)
        if ip_address(address).is_unspecified:
            host = "localhost"
        scheme = "https" if settings.tls_cert else "http"
        self.url = f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"
        config = uvicorn.Config(
            create_app(self.service),
            http=connection.protocol(settings.request_timeout_seconds),
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
            log_config=None,
            log_level=logging.WARNING,
            access_log=False,
            proxy_headers=bool(settings.trusted_proxies),
            forwarded_allow_ips=[str(network) for network in settings.trusted_proxies],
            timeout_keep_alive=30,
            timeout_graceful_shutdown=10,
        )
        super().__init__(config)

    async def _serve(self, sockets: list[socket.socket] | None = None) -> None:
        # Here, and not around `run`: after a signal, uvicorn raises it again as it returns.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(24, "request"))
        with self._socket, self.service.running(), self._advertised():
            log.info("serving on %s; the API is described at %s/docs", self.url, self.url)
            await super()._serve([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.service.signals.close()  # Or every waiting request would hold up the exit.
        await super().shutdown(sockets)

    @contextmanager
    def _advertised(self) -> Iterator[None]:
        """The first server on a data directory is the one that the local CLI finds."""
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
    # Inherited by each connection. Without it a reply's body waits for its headers' ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _check_tls(settings: ServerSettings) -> None:
    if settings.tls_cert is None:
        if settings.tls_key is not None:
            raise Refusal(Code.INVALID_REQUEST, "a TLS key needs its certificate: add --tls-cert")
        return
    try:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password=lambda: "")
    except OSError as error:
        detail = f"cannot use {settings.tls_cert} and its key (unencrypted PEM) for TLS: {error}"
        raise Refusal(Code.INVALID_REQUEST, detail) from error
