"""The console's cookies, and protection against cross-site request forgery (CSRF)."""

import hashlib
import hmac
from datetime import UTC, tzinfo
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from rackweave.domain.common import zones
from rackweave.domain.errors import Code, Refusal

_SESSION = "rackweave_session"


class Cookie:
    """A cookie that scripts cannot read.

    Over HTTPS its name has the prefix `__Host-`, which stops other hosts from setting it but
    requires the path `/`. Under a path we use `__Secure-`, so that the host's other
    applications do not get it.
    """

    def __init__(self, request: Request, name: str, is_secure: bool) -> None:
        prefix: str = request.scope["root_path"]
        name += prefix.replace("/", "_")
        self._name = f"__{'Secure' if prefix else 'Host'}-{name}" if is_secure else name
        self._path = prefix or "/"
        self.is_secure = is_secure
        self.value = request.cookies.get(self._name)

    def set(self, response: Response, value: str, seconds: float) -> None:
        response.set_cookie(
            self._name,
            value,
            int(seconds),
            path=self._path,
            secure=self.is_secure,
            httponly=True,
            samesite="lax",
        )

    def clear(self, response: Response) -> None:
        if self.value is not None:
            response.delete_cookie(self._name, self._path, secure=self.is_secure, httponly=True)


def session_of(request: Request) -> str | None:
    plain = None if _is_secure(request) else Cookie(request, _SESSION, False).value
    return Cookie(request, _SESSION, True).value or plain


def _is_secure(request: Request) -> bool:
    """Whether the browser uses HTTPS. Headers are trusted: faking one harms only the sender."""
    said = (request.headers.get(name, "") for name in ("origin", "x-forwarded-proto"))
    return any(word.startswith("https") for word in (request.scope["scheme"], *said))


def set_session(
    request: Request, response: Response, secret: str, seconds: float, https: bool = False
) -> None:
    Cookie(request, _SESSION, https or _is_secure(request)).set(response, secret, seconds)


def clear_session(request: Request, response: Response) -> None:
    for is_secure in (False, True):
        Cookie(request, _SESSION, is_secure).clear(response)


def for_attempt(request: Request, state: str) -> Cookie:
    """The cookie of one sign-in at the provider. Each has its own, so that two tabs do not clash.

    That sign-in always uses the public address, whatever a proxy says of HTTPS.
    """
    public = request.app.state.service.settings.public_base or ""
    return Cookie(request, f"rackweave_sign_in_{state[:8]}", public.startswith("https:"))


def zone_of(request: Request) -> tzinfo:
    """The browser's time zone, which `console.js` reports. UTC if it has not, or is unknown."""
    name = request.cookies.get("rackweave_zone")
    return (zones.named(name) if name else None) or UTC


def csrf_token(session: str) -> str:
    """A token for forms. It can be derived only from the session, and does not reveal it."""
    return signature(session, b"csrf")


def signature(session: str, content: bytes) -> str:
    """Sign with the session's cookie, which no script in a page can read.

    The person who signed in can read it, so a signature must never grant more than they have.
    """
    return hmac.new(session.encode(), content, hashlib.sha256).hexdigest()


def require_csrf_token(session: str, sent: str | None) -> None:
    if not hmac.compare_digest(csrf_token(session).encode(), (sent or "").encode()):
        raise Refusal(Code.FORBIDDEN, "this form is not from this session; load the page again")


def require_own_origin(request: Request) -> None:
    """Refuse a form from another site. This also protects sign-in, which has no CSRF token."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        is_own = site in ("same-origin", "none")
    else:  # Browsers send Sec-Fetch-Site only over HTTPS and to localhost.
        public = request.app.state.service.settings.public_url
        hosts = (
            headers.get("host"),
            headers.get("x-forwarded-host"),
            public and _host_of(str(public)),
        )
        is_own = "origin" not in headers or _host_of(headers["origin"]) in hosts
    if not is_own:
        detail = "this form was sent from another site; behind a proxy, set RACKWEAVE_PUBLIC_URL"
        raise Refusal(Code.FORBIDDEN, detail)


def _host_of(origin: str) -> str:
    try:
        return urlsplit(origin).netloc
    except ValueError:
        return ""
