from typing import Literal, cast

RouteState = Literal["disabled", "failing", "ok"]


def check_route_state(value: str) -> RouteState:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(RouteState, value)
