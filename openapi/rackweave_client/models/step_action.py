from typing import Literal, cast

StepAction = Literal[
    "add_route",
    "attach_volume",
    "compose",
    "configure_fabric",
    "configure_host",
    "create_profile",
    "create_project",
    "detach_volume",
    "map_group",
    "register_fabric",
    "release",
    "remove_route",
    "renew",
    "replace_profile",
    "resize",
    "set_price",
    "unmap_group",
    "update",
    "update_project",
    "update_route",
    "wait",
]


def check_step_action(value: str) -> StepAction:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(StepAction, value)
