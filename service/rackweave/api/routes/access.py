import asyncio
from typing import Annotated

from fastapi import Path

from rackweave.api import routing
from rackweave.api.call import Caller, OfOwner, Paging, PostCaller, errors
from rackweave.control.identity import admin_token, revocation, tokens
from rackweave.domain.errors import Code
from rackweave.domain.identity.tokens import (
    ConfirmedTokens,
    IssuedToken,
    RevokedToken,
    Token,
    TokenPage,
    TokenSpec,
)

router = routing.router("access")

TokenRef = Annotated[str, Path(description="A token's name or id.", examples=["vision-ci"])]


@router.post(
    "/tokens",
    status_code=201,
    openapi_extra=errors(
        Code.NOT_FOUND, Code.AMBIGUOUS_NAME, Code.NAME_TAKEN, Code.WRONG_STATE, Code.IN_USE
    ),
)
async def create_token(spec: TokenSpec, call: PostCaller) -> IssuedToken:
    """Issue a token. For admins, and for a person who wants one of their own.

    Only a hash is stored, so this reply alone has the secret.
    """
    return await call.once(IssuedToken, tokens.create, spec)


@router.get("/tokens", openapi_extra=errors(Code.NOT_FOUND))
async def list_tokens(call: Caller, paging: Paging, user: OfOwner = None) -> TokenPage:
    """List tokens, revoked ones too, without their secrets. Members see their own."""
    await asyncio.to_thread(call.service.last_use.save)
    return await call.read(tokens.page, paging, user)


@router.delete("/tokens/{token}", openapi_extra=errors(Code.AMBIGUOUS_NAME))
async def revoke_token(token: TokenRef, call: Caller) -> RevokedToken:
    """Revoke a token, from its next request on. For admins, and for the person whose it is.

    What a service token has queued is cancelled. What it already holds is left as it is, and
    listed; repeat the request by id to list it again.
    """
    revoked = await call.write(revocation.revoke, token)
    service = call.service
    await asyncio.to_thread(admin_token.note_if_revoked, service.database, service.settings)
    return revoked


@router.post("/tokens/confirm")
async def confirm_all_tokens(call: PostCaller) -> ConfirmedTokens:
    """Confirm every token and every person that a restore suspended. For admins.

    First revoke the tokens, and disable the people, whose access ended after the backup was made.
    """
    return await call.once(ConfirmedTokens, tokens.confirm_all)


@router.post("/tokens/{token}/confirm", openapi_extra=errors(Code.AMBIGUOUS_NAME, Code.WRONG_STATE))
async def confirm_token(token: TokenRef, call: PostCaller) -> Token:
    """Let a token that a restore suspended work again. For admins."""
    return await call.once(Token, tokens.confirm, token)


@router.get("/whoami")
async def get_own_token(call: Caller) -> Token:
    """Describe the token that made this request. For every role."""
    return await call.read(tokens.own)
