from typing import Literal, cast

AttachmentState = Literal[
    "attached", "attaching", "detached", "detaching", "failed", "fencing", "filling"
]


def check_attachment_state(value: str) -> AttachmentState:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(AttachmentState, value)
