from typing import Literal, cast

LoginMode = Literal["directory", "keys", "off"]


def check_login_mode(value: str) -> LoginMode:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(LoginMode, value)
