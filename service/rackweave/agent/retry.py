"""Outlasting a server that is away."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from rackweave.remote import RemoteError

log = logging.getLogger(__name__)

_LONGEST_RETRY_SECONDS = 5

R = TypeVar("R")


def persist(call: Callable[[], R]) -> R:
    delay = 0.25
    while True:
        try:
            return call()
        except RemoteError as error:
            if not error.passing:
                raise
            log.warning("%s; trying again in %g s", error, delay)
        time.sleep(delay)
        delay = min(delay * 2, _LONGEST_RETRY_SECONDS)
