"""The calls to an OpenID provider, for the authorization code flow with PKCE.

Nothing is cached: each sign-in reads the provider's configuration and keys again. So a key rotation
needs no handling, and a provider that is down affects only those who try to sign in through it.
"""

import hashlib
import hmac
import ssl
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

import httpx
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwk, jws, jwt
from joserfc.errors import JoseError
from pydantic import AfterValidator, BaseModel, RootModel, ValidationError

from rackweave.common import outbound
from rackweave.control.signin import claims
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.signin import Identity
from rackweave.settings import ServerSettings, require_https

_TIMEOUT_SECONDS = 10
_CLOCK_SKEW_SECONDS = 120
_USUAL_SCOPES = ["openid", "email", "profile"]
# Only signatures by a public key: never `none`, nor an HMAC.
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]

Reply = TypeVar("Reply", bound=BaseModel)
_Endpoint = Annotated[str, AfterValidator(require_https)]
_Document = RootModel[dict[str, Any]]


class _Configuration(BaseModel):
    issuer: str
    authorization_endpoint: _Endpoint
    token_endpoint: _Endpoint
    jwks_uri: _Endpoint
    userinfo_endpoint: _Endpoint | None = None
    scopes_supported: list[str] = []
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


class _Tokens(BaseModel):
    id_token: str
    access_token: str


class ProviderSignIn:
    """One sign-in. Its state, nonce and PKCE verifier are all derived from `secret`.

    The browser keeps that secret in a cookie, so any server can finish what another has started.
    """

    def __init__(self, settings: ServerSettings, secret: str) -> None:
        if settings.oidc_issuer is None or settings.oidc_client_id is None:
            raise Refusal(Code.NOT_FOUND, "this site has no identity provider")
        self._settings = settings
        self._issuer, self._client_id = settings.oidc_issuer.rstrip("/"), settings.oidc_client_id
        self._redirect_uri = f"{settings.public_base}/sign-in/callback"
        self._secret = secret
        self.state = self._derive("state")

    def _derive(self, purpose: str) -> str:
        return hmac.new(self._secret.encode(), purpose.encode(), hashlib.sha256).hexdigest()

    async def authorization_url(self) -> str:
        """The address at the provider to which the browser is sent."""
        configuration = await self._configuration()
        # Dex sends groups only for this scope, while providers that lack it refuse it.
        offered = ["groups"] if "groups" in configuration.scopes_supported else []
        scopes = self._settings.oidc_scopes or [*_USUAL_SCOPES, *offered]
        query = {
            "response_type": "code",
            "client_id": self._client_id,
            "redirect_uri": self._redirect_uri,
            "scope": " ".join(dict.fromkeys(["openid", *scopes])),
            "state": self.state,
            "nonce": self._derive("nonce"),
            "code_challenge": create_s256_code_challenge(self._derive("verifier")),
            "code_challenge_method": "S256",
        }
        return str(httpx.URL(configuration.authorization_endpoint).copy_merge_params(query))

    async def identify(self, code: str) -> Identity:
        """Trade the code that the browser came back with for a checked identity."""
        configuration = await self._configuration()
        tokens = await self._redeem(configuration, code)
        found = await self._verify(configuration, tokens)
        groups_claim, userinfo = self._settings.oidc_groups_claim, {}
        if configuration.userinfo_endpoint and not claims.are_complete(found, groups_claim):
            bearer = {"Authorization": f"Bearer {tokens.access_token}"}
            reply = await self._call(_Document, configuration.userinfo_endpoint, headers=bearer)
            userinfo = reply.root
        return claims.to_identity(found, userinfo, groups_claim)

    async def _configuration(self) -> _Configuration:
        url = f"{self._issuer}/.well-known/openid-configuration"
        configuration = await self._call(_Configuration, url)
        if configuration.issuer.rstrip("/") != self._issuer:
            why = f"calls itself {configuration.issuer}, but RACKWEAVE_OIDC_ISSUER is"
            raise _unusable(f"{why} {self._issuer}")
        return configuration

    async def _redeem(self, configuration: _Configuration, code: str) -> _Tokens:
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "redirect_uri": self._redirect_uri,
            "code_verifier": self._derive("verifier"),
        }
        secret, auth = self._settings.oidc_client_secret, None
        if secret is None:
            form |= {"client_id": self._client_id}
        elif "client_secret_basic" in configuration.token_endpoint_auth_methods_supported:
            # RFC 6749, section 2.3.1, has both parts escaped before they are joined.
            auth = quote(self._client_id, safe=""), quote(secret.get_secret_value(), safe="")
        else:
            form |= {"client_id": self._client_id, "client_secret": secret.get_secret_value()}
        return await self._call(_Tokens, configuration.token_endpoint, "POST", data=form, auth=auth)

    async def _verify(self, configuration: _Configuration, tokens: _Tokens) -> dict[str, Any]:
        """Check the ID token's signature, issuer, audience, times and nonce. Returns its claims."""
        keys: Any = (await self._call(_Document, configuration.jwks_uri)).root
        registry = jws.JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
        expected = {
            "client_id": self._client_id,
            "nonce": self._derive("nonce"),
            "access_token": tokens.access_token,
        }
        try:
            token = jwt.decode(tokens.id_token, jwk.KeySet.import_key_set(keys), registry=registry)
            options: Any = {"iss": {"value": configuration.issuer}, "sub": {"essential": True}}
            checked = CodeIDToken(token.claims, token.header, options, expected)
            checked.validate(leeway=_CLOCK_SKEW_SECONDS)
        except (JoseError, KeyError, ValueError) as error:
            detail = f"the identity provider's ID token is not valid: {error}"
            raise Refusal(Code.FORBIDDEN, detail) from error
        return token.claims

    async def _call(self, shape: type[Reply], url: str, method: str = "GET", **sent: Any) -> Reply:
        proxy, tls = outbound.proxy_for(url), _tls_context(self._settings.ca_cert)
        route = f"{url} through the proxy {proxy.url}" if proxy else url
        try:
            async with httpx.AsyncClient(
                verify=tls, proxy=proxy, trust_env=False, timeout=_TIMEOUT_SECONDS
            ) as http:
                reply = await http.request(method, url, **sent)
        except httpx.HTTPError as error:
            why = str(error) or type(error).__name__
            raise _unusable(f"cannot be reached at {route}: {why}") from error
        if not reply.is_success:
            raise _refusal_of(reply, route)
        try:
            return shape.model_validate_json(reply.content)
        except ValidationError as error:
            why = Refusal.of_validation(error.errors()).detail
            raise _unusable(f"gave an unusable answer at {route}: {why}") from None


@cache
def _tls_context(ca_cert: Path | None) -> ssl.SSLContext:
    """Trust the site's own CA beside the host's, since the provider may be outside the site."""
    context = outbound.tls_context()
    if ca_cert:
        try:
            context.load_verify_locations(ca_cert)
        except OSError as error:
            raise Refusal(Code.UNAVAILABLE, f"RACKWEAVE_CA_CERT: {ca_cert}: {error}") from error
    return context


def _refusal_of(reply: httpx.Response, route: str) -> Refusal:
    """Report only the OAuth error's code, because its description may quote our secrets."""
    try:
        error = _Document.model_validate_json(reply.content).root.get("error")
    except ValidationError:
        error = None
    if error == "invalid_grant":
        return Refusal(Code.FORBIDDEN, "this sign-in was already used or has expired; try again")
    if error == "invalid_client":
        return _unusable("does not accept RACKWEAVE_OIDC_CLIENT_ID and _CLIENT_SECRET")
    named = f" ({error[:60]})" if isinstance(error, str) else ""
    return _unusable(f"answered HTTP {reply.status_code}{named} at {route}")


def _unusable(why: str) -> Refusal:
    return Refusal(Code.UNAVAILABLE, f"the identity provider {why}")
