"""Telling whoever names an unknown person that people are added first."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from rackweave.remote import RemoteError


@contextmanager
def suggesting_user_add(name: str) -> Iterator[None]:
    try:
        yield
    except RemoteError as error:
        if error.code != "not_found" or "there is no user" not in str(error):
            raise
        way_out = f"An admin adds a new person first, with: rackweave user add {shlex.quote(name)}"
        raise RemoteError(error.problem | {"detail": f"{error}\n{way_out}"}) from None
