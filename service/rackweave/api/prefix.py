"""Serving under the path of RACKWEAVE_PUBLIC_URL, whether or not the proxy strips that path."""

from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send


def path_without_prefix(scope: Scope) -> str:
    path: str = scope["path"]
    return path.removeprefix(scope["root_path"])


def public_base(request: Request) -> str:
    """The address to give to people: RACKWEAVE_PUBLIC_URL, or else the one that was asked."""
    return request.app.state.service.settings.public_base or str(request.base_url).rstrip("/")


def under_prefix(app: ASGIApp, prefix: str) -> ASGIApp:
    """Middleware that sets `root_path`, and makes `path` begin with it, as ASGI requires."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        scope["root_path"] = prefix
        if scope["path"] == prefix:
            scope["path"], scope["raw_path"] = f"{prefix}/", f"{prefix}/".encode()
        elif not scope["path"].startswith(f"{prefix}/"):
            scope["path"] = prefix + scope["path"]
            scope["raw_path"] = prefix.encode() + scope["raw_path"]

        async def send_without_host(message: Message) -> None:
            # Starlette redirects to the Host header, which a proxy may have set to our inner name.
            if message["type"] == "http.response.start" and message["status"] == 307:
                headers = MutableHeaders(scope=message)
                target = urlsplit(headers["location"])
                headers["location"] = target._replace(scheme="", netloc="").geturl()
            await send(message)

        await app(scope, receive, send_without_host)

    return middleware
