"""Outlasting a server that is away."""

import logging
import random
import time
from collections.abc import Callable
from typing import TypeVar

from rackweave.remote import RemoteError

log = logging.getLogger(__name__)

REPLY_SECONDS = 10
"""A replica that is frozen must be given up before the others count the agent as lost."""

_LONGEST_RETRY_SECONDS = 5
_QUIET_SECONDS = 300

R = TypeVar("R")


def persist(call: Callable[[], R]) -> R:
    delay, quiet_until = 0.25, 0.0
    while True:
        try:
            return call()
        except RemoteError as error:
            if not error.passing:
                raise
            if time.monotonic() >= quiet_until:
                log.warning("%s; trying again until it works", error)
                quiet_until = time.monotonic() + _QUIET_SECONDS
        # Unevenly, or all the agents of a dead replica would fall on the next one together.
        time.sleep(delay * random.uniform(0.5, 1))
        delay = min(delay * 2, _LONGEST_RETRY_SECONDS)
