"""Keeping routes' URLs and signing secrets out of the database in readable form.

A value is stored as a reference, like a fabric's credentials, or encrypted with a key that only
the servers have.
"""

import base64
import hashlib
import secrets
from typing import TYPE_CHECKING

from rackweave.common import durable
from rackweave.control.reconciler.credentials import Credentials
from rackweave.drivers import DriverError, SecretRef
from rackweave.settings import ServerSettings

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

_ENCRYPTED = "encrypted:"
_SIGNING_PREFIX = "whsec_"


def is_reference(value: str) -> bool:
    return value.startswith(("env:", "file:"))


def new_signing_secret() -> str:
    return _SIGNING_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signing_key(secret: str) -> bytes:
    """Decode a secret of the form that Standard Webhooks sets. Raises ValueError for another."""
    try:
        key = base64.b64decode(secret.removeprefix(_SIGNING_PREFIX), validate=True)
    except ValueError:
        key = b""
    if not 24 <= len(key) <= 64:
        raise ValueError(f"must be {_SIGNING_PREFIX} and then 24 to 64 random bytes in base64")
    return key


class RouteSecrets:
    """Its methods raise ValueError, with a message that holds no secret."""

    def __init__(self, settings: ServerSettings, is_the_only_server: bool) -> None:
        self._settings = settings
        self._is_the_only_server = is_the_only_server
        self._key_file = settings.data_dir / "secret-key"

    def protect(self, given: str) -> str:
        """Turn what an admin gave into what is stored."""
        if is_reference(given):
            return given
        if not (self._settings.secret_key or self._key_file.exists()):
            self._make_key()
        return _ENCRYPTED + self._cipher().encrypt(given.encode()).decode()

    def look_up(self, given: str) -> str:
        """The value itself, or what it refers to."""
        if not is_reference(given):
            return given
        try:
            return Credentials(self._settings).resolve(SecretRef(given)).strip()
        except DriverError as error:
            raise ValueError(str(error)) from None
        except ValueError:
            raise ValueError("a reference must look like env:NAME or file:/PATH") from None

    def reveal(self, stored: str) -> str:
        from cryptography.fernet import InvalidToken

        if not stored.startswith(_ENCRYPTED):
            return self.look_up(stored)
        try:
            return self._cipher().decrypt(stored.removeprefix(_ENCRYPTED)).decode()
        except (InvalidToken, OSError):
            raise ValueError(
                "this server lacks the key that the route was encrypted with; give it that "
                "RACKWEAVE_SECRET_KEY, or set the route's URL and secret again"
            ) from None

    def _make_key(self) -> None:
        if not self._is_the_only_server:
            raise ValueError(
                "is stored encrypted, so on PostgreSQL every server needs the same "
                "RACKWEAVE_SECRET_KEY; set that, or give a reference, env:NAME or file:/PATH"
            )
        with durable.replacing(self._key_file) as file:
            file.write(secrets.token_hex(32).encode() + b"\n")

    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet  # Slow to import, and most sites never need it.

        setting = self._settings.secret_key
        key = setting.get_secret_value() if setting else self._key_file.read_text()
        return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.strip().encode()).digest()))
