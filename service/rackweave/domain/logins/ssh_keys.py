"""A person's SSH public keys."""

import base64
import hashlib
from contextlib import suppress
from datetime import datetime
from typing import Annotated, NamedTuple

from pydantic import Field

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Input, Line, View
from rackweave.domain.logins import names

MOST_KEYS = 20
LONGEST_KEY_FILE = 16_384

_TYPES = (
    "ssh-ed25519",
    "ssh-rsa",
    "ecdsa-sha2-nistp256",
    "ecdsa-sha2-nistp384",
    "ecdsa-sha2-nistp521",
    "sk-ssh-ed25519@openssh.com",
    "sk-ecdsa-sha2-nistp256@openssh.com",
)
_FEWEST_RSA_BITS = 2048
_PRIVATE_KEY_MARKS = ("PRIVATE KEY-----", "PRIVATE KEY ----", "PuTTY-User-Key-File")

PublicKey = Annotated[str, Field(pattern=names.PUBLIC_KEY, max_length=4096)]


class SshKeySpec(Input):
    """A public key to add."""

    public_key: str = Field(
        max_length=LONGEST_KEY_FILE, description="The contents of a file such as `id_ed25519.pub`."
    )
    name: Line | None = Field(default=None, description="Default: the key's comment.")


class SshKey(View):
    """A public key with which a person logs in to nodes."""

    id: str
    name: str
    public_key: str
    fingerprint: str = Field(description="As `ssh-keygen -l` prints it.")
    created_at: datetime


class SshKeyPage(Page[SshKey]):
    """A person's keys. They always fit on one page."""


class ParsedKey(NamedTuple):
    public_key: str
    comment: str


def parse(text: str) -> ParsedKey:
    """Read one OpenSSH public key. Raises a ValueError that never quotes the text."""
    if any(mark in text for mark in _PRIVATE_KEY_MARKS):
        raise ValueError(
            "this is a private key, which must stay on your machine; give the file ending in .pub"
        )
    if "BEGIN SSH2 PUBLIC KEY" in text:
        raise ValueError("this is not OpenSSH's format; convert it with `ssh-keygen -i -f FILE`")
    lines = [line.strip() for line in text.removeprefix("\ufeff").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    if len(lines) != 1:
        raise ValueError("must be one key, on one line")
    kind, encoded, comment = [*lines[0].split(maxsplit=2), "", ""][:3]
    if kind not in _TYPES:
        raise ValueError(f"must have no options, and begin with one of {', '.join(_TYPES)}")
    return ParsedKey(f"{kind} {_checked(kind, encoded)}", comment)


def _checked(kind: str, encoded: str) -> str:
    """Return the key's base64 text in its standard form, if it is a sound key of this type."""
    # Imported here because it is slow to load, and only a new key needs it.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
    from cryptography.hazmat.primitives.serialization import load_ssh_public_key

    key = None
    with suppress(ValueError, UnsupportedAlgorithm, NotImplementedError):
        encoded = base64.b64encode(base64.b64decode(encoded, validate=True)).decode()
        key = load_ssh_public_key(f"{kind} {encoded}".encode())
    if key is None or len(encoded) > 4000:
        raise ValueError(f"is not a valid {kind} key; it may have been cut short")
    if isinstance(key, RSAPublicKey) and key.key_size < _FEWEST_RSA_BITS:
        raise ValueError(
            f"an RSA key needs {_FEWEST_RSA_BITS} bits; make a new key with `ssh-keygen -t ed25519`"
        )
    return encoded


def fingerprint(public_key: str) -> str:
    digest = hashlib.sha256(base64.b64decode(public_key.split()[1])).digest()
    return f"SHA256:{base64.b64encode(digest).decode().rstrip('=')}"
