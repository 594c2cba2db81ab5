from typing import Literal, cast

DeliveryState = Literal["failed", "pending", "sent", "withdrawn"]


def check_delivery_state(value: str) -> DeliveryState:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(DeliveryState, value)
