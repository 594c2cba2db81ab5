from typing import Annotated

from fastapi import Path

from rackweave.api import gate
from rackweave.api.call import Caller, Paging, Poster, errors
from rackweave.control import access
from rackweave.domain.access import (
    IssuedToken,
    Token,
    TokenPage,
    TokenSpec,
)
from rackweave.domain.errors import Code

router = gate.router("access")


@router.post(
    "/tokens",
    status_code=201,
    openapi_extra=errors(Code.NOT_FOUND, Code.AMBIGUOUS_NAME, Code.NAME_TAKEN),
)
async def create_token(spec: TokenSpec, call: Poster) -> IssuedToken:
    """Issue a token. For admins. Only a hash is stored, so this reply alone has the secret."""
    return await call.once(IssuedToken, access.create_token, spec)


@router.get("/tokens")
async def list_tokens(call: Caller, paging: Paging) -> TokenPage:
    """List tokens, revoked ones too, without their secrets. For admins."""
    return await call.read(access.token_page, paging)


@router.delete("/tokens/{token}")
async def revoke_token(
    token: Annotated[str, Path(description="A token's name or id.", examples=["vision-ci"])],
    call: Caller,
) -> Token:
    """Revoke a token, from its next request on. For admins."""
    return await call.write(access.revoke_token, token)


@router.get("/whoami")
async def get_own_token(call: Caller) -> Token:
    """Describe the token that made this request. For every role."""
    return await call.read(access.own_token)
