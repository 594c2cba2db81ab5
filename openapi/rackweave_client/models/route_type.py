from typing import Literal, cast

RouteType = Literal["email", "slack", "webhook"]


def check_route_type(value: str) -> RouteType:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(RouteType, value)
