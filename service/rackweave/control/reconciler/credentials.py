"""Resolving a fabric's references to secrets, within what the server's settings allow.

Without the allow-lists, an admin's token would be a way to read any file of the server's.
"""

import os
from pathlib import Path

from pydantic import BaseModel

from rackweave.domain.errors import Refusal
from rackweave.drivers import DriverError, FabricUnavailable, SecretRef
from rackweave.settings import ServerSettings

_LARGEST_SECRET = 2**20


class Credentials:
    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        self.given_out: set[str] = set()

    def resolve(self, reference: SecretRef) -> str:
        """Read a secret's value. Nothing is cached, so a secret can be rotated with no restart."""
        source, _, name = reference.root.partition(":")
        value = (self._from_env(name) if source == "env" else self._from_file(name)).strip("\r\n")
        if not value:
            raise FabricUnavailable(f"{reference.root} is empty or not set on the server")
        self.given_out.add(value)
        return value

    def check(self, config: BaseModel) -> None:
        for field, value in config:
            if isinstance(value, SecretRef):
                try:
                    self.resolve(value)
                except DriverError as error:
                    raise Refusal.of_field(f"config.{field}", str(error)) from None

    def redact(self, text: str) -> str:
        """Replace each secret in the text with `[secret]`. A manager's error may quote one."""
        for secret in self.given_out:
            text = text.replace(secret, "[secret]")
        return text

    def _from_env(self, name: str) -> str:
        if name not in self._settings.secret_env:
            raise FabricUnavailable(f"the server's RACKWEAVE_SECRET_ENV does not list {name}")
        return os.environ.get(name, "")

    def _from_file(self, name: str) -> str:
        try:
            path = Path(name).resolve()
            if not any(
                path.is_relative_to(folder.resolve()) for folder in self._settings.secret_dirs
            ):
                raise FabricUnavailable(f"{name} is not under the server's RACKWEAVE_SECRET_DIRS")
            if not path.is_file() or path.stat().st_size > _LARGEST_SECRET:
                raise FabricUnavailable(f"{name} is not a file of up to 1 MiB on the server")
            return path.read_text("utf-8-sig")
        except (OSError, UnicodeError, RuntimeError) as error:
            raise FabricUnavailable(f"cannot read {name}: {type(error).__name__}") from None
