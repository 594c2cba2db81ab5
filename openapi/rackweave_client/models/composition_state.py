from typing import Literal, cast

CompositionState = Literal[
    "composing", "degraded", "failed", "queued", "ready", "released", "releasing", "reserved"
]


def check_composition_state(value: str) -> CompositionState:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(CompositionState, value)
