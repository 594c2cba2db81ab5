from typing import Literal, cast

LoginObstacle = Literal[
    "logins_off", "no_directory_account", "no_key", "not_admitted", "not_ready", "not_shared"
]


def check_login_obstacle(value: str) -> LoginObstacle:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(LoginObstacle, value)
