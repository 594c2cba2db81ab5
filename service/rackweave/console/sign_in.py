"""The pages that need no session: signing in with a token, a link or the identity provider."""

import asyncio
import hmac
import logging
import re
import secrets
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from rackweave.api.routing import address_of
from rackweave.console import cookies, filters
from rackweave.console.fields import Fields
from rackweave.console.page_context import PageContext, bare_page, go_to
from rackweave.console.section import Section, rate_limited, read_form
from rackweave.control.identity import sessions
from rackweave.control.service import Service
from rackweave.control.signin import codes, identities
from rackweave.domain.errors import Code, Refusal

if TYPE_CHECKING:
    from rackweave.control.signin.provider import ProviderSignIn

log = logging.getLogger(__name__)

# `//host` and `/\host` lead to another site, even with a tab after the first slash.
_OWN_ADDRESS = re.compile(r"/(?!/)[!-\[\]-~]*")
_ATTEMPT_SECONDS = 900
_LONGEST_NEXT = 1000  # It has to fit in a cookie.

Handler = Callable[[Request, Service], Awaitable[Response]]

section = Section()


def _open_route(method: str, path: str, page: str = "sign_in.html") -> Callable[[Handler], Handler]:
    """Register a handler that needs no session. If it is refused, `page` is shown with why."""

    def register(handler: Handler) -> Handler:
        async def endpoint(request: Request) -> Response:
            try:
                return await handler(request, request.app.state.service)
            except Refusal as refusal:
                if refusal.code is Code.UNAVAILABLE:
                    log.warning("a sign-in failed: %s", refusal.detail)
                return _page(request, page, refusal)

        section.routes.append(Route(path, endpoint, methods=[method]))
        return handler

    return register


def _page(request: Request, template: str, refusal: Refusal | None = None) -> Response:
    settings, provider_url = request.app.state.service.settings, None
    if settings.oidc_issuer:
        # The provider sends the browser back to the public address, so the cookie is set there.
        query = urlencode({"next": _own_address(request.query_params.get("next"))})
        provider_url = f"{settings.public_base}/sign-in/provider?{query}"
    has_ended = bool(cookies.session_of(request))
    return bare_page(request, template, refusal, provider_url=provider_url, has_ended=has_ended)


def _own_address(address: str | None) -> str:
    """The page to go on to: this address if it is the console's, and otherwise the first page."""
    if address and _OWN_ADDRESS.fullmatch(address) and address.startswith(filters.url()):
        leads_up = ".." in unquote(address.partition("?")[0]).split("/")
        return filters.url() if leads_up else address
    return filters.url()


@_open_route("GET", "/sign-in")
async def show_ways_in(request: Request, service: Service) -> Response:
    return _page(request, "sign_in.html")


@_open_route("POST", "/sign-in")
async def sign_in_with_token(request: Request, service: Service) -> Response:
    seconds = service.settings.session_seconds
    if (token := (await read_form(request)).text("token")) is None:
        raise Refusal(Code.UNAUTHENTICATED, "paste a token")
    with rate_limited(request, token):
        secret = await asyncio.to_thread(service.database.write, sessions.begin, token, seconds)
    response = RedirectResponse(_own_address(request.query_params.get("next")), 303)
    cookies.set_session(request, response, secret, seconds)
    return response


@_open_route("GET", "/invitation")
async def show_invitation(request: Request, service: Service) -> Response:
    """This uses nothing up, so a mail scanner may follow the link."""
    return _page(request, "signin/invitation.html")


@_open_route("POST", "/invitation", "signin/invitation.html")
async def accept_invitation(request: Request, service: Service) -> Response:
    request.app.state.rate_limit.charge_sign_in(address_of(request))
    form = await read_form(request)
    secret = (form.text("link") or "").rpartition("#")[2]
    if form.flag("with_provider"):
        await asyncio.to_thread(service.database.read, codes.is_waiting, secret)  # Or is refused.
        return await _go_to_provider(request, service, invitation=secret)
    write = service.database.write
    session = await asyncio.to_thread(write, codes.trade_for_session, secret, service.settings)
    response = go_to()
    cookies.set_session(request, response, *session)
    return response


@_open_route("GET", "/sign-in/provider")
async def start_with_provider(request: Request, service: Service) -> Response:
    request.app.state.rate_limit.charge_sign_in(address_of(request))
    wanted = _own_address(request.query_params.get("next"))
    return await _go_to_provider(request, service, next=wanted[:_LONGEST_NEXT])


async def _go_to_provider(request: Request, service: Service, **remembered: str) -> Response:
    secret = secrets.token_urlsafe(32)
    provider = _provider(service, secret)
    url = await provider.authorization_url()
    if request.method == "POST":
        # The content security policy stops a form from redirecting to another site.
        response = bare_page(request, "signin/to_provider.html", None, provider_url=url)
        response.headers["refresh"] = f"0; url={url}"
    else:
        response = RedirectResponse(url, 303)
    value = urlencode({"secret": secret, **remembered})
    cookies.for_attempt(request, provider.state).set(response, value, _ATTEMPT_SECONDS)
    return response


@_open_route("GET", "/sign-in/callback")
async def finish_with_provider(request: Request, service: Service) -> Response:
    request.app.state.rate_limit.charge_sign_in(address_of(request))
    answer = Fields.parse(request.scope["query_string"])
    state = answer.text("state") or ""
    cookie = cookies.for_attempt(request, state)
    remembered = Fields.parse((cookie.value or "").encode())
    secret = remembered.text("secret")
    provider = _provider(service, secret or "")
    if not secret or not hmac.compare_digest(provider.state.encode(), state.encode()):
        detail = "this sign-in was not started in this browser, or took too long; try again"
        raise Refusal(Code.FORBIDDEN, detail)
    if (code := answer.text("code")) is None:
        why = ": ".join(answer.pick("error", "error_description").values())[:300]
        raise Refusal(Code.FORBIDDEN, f"the identity provider did not sign you in ({why})")
    identity, invitation = await provider.identify(code), remembered.text("invitation")
    session = await asyncio.to_thread(
        service.database.write, identities.sign_in, identity, invitation, service.settings
    )
    response = RedirectResponse(_own_address(remembered.text("next")), 303)
    cookie.clear(response)
    cookies.set_session(request, response, *session, https=cookie.is_secure)
    return response


def _provider(service: Service, secret: str) -> "ProviderSignIn":
    from rackweave.control.signin.provider import ProviderSignIn  # It is slow to import.

    return ProviderSignIn(service.settings, secret)


@section.post("/sign-out")
async def sign_out(ctx: PageContext) -> Response:
    await ctx.write(sessions.end)
    response = go_to("sign-in")
    cookies.clear_session(ctx.request, response)
    return response
