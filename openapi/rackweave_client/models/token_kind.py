from typing import Literal, cast

TokenKind = Literal["console", "login", "personal", "service"]


def check_token_kind(value: str) -> TokenKind:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(TokenKind, value)
