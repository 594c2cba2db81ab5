"""Reporting that the server has refused a user's file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rackweave.cli.errors.exits import FileRefused
from rackweave.cli.errors.flags import fields_to_flags
from rackweave.documents import Document
from rackweave.documents.conversion import Place
from rackweave.documents.sending import locate
from rackweave.remote import Json, RemoteError


@contextmanager
def with_error_location(
    file: Document[Any] | None, sent: Json, under: Place = (), otherwise: str = "body"
) -> Iterator[None]:
    """Rewrite the server's field errors, raised in this block, to name lines of `file`."""
    try:
        yield
    except RemoteError as error:
        if file is None or not (errors := locate(file, sent, error.problem, under, otherwise)):
            raise
        lines = [
            text.replace("force=true", "--force") if is_in_file else fields_to_flags(text)
            for text, is_in_file in errors
        ]
        raise FileRefused(error.problem | {"detail": "\n".join(lines)}) from None
